import pytest

from attitude_core.experiments.grid import load_grid
from attitude_core.experiments.runner import run_grid
from tests.experiments import invented


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ATTITUDES_DATA", str(folder / "data"))
        invented.write_data(folder / "data")
        invented.write_features(folder / "features")
    return folder


@pytest.fixture(autouse=True)
def invented_data(tiny, monkeypatch):
    monkeypatch.setenv("ATTITUDES_DATA", str(tiny / "data"))


@pytest.fixture(scope="session")
def trained(tiny):
    """A finished grid, whose config is `tiny / "grid.yaml"`."""
    tables = {
        "main": {"encoder": ["bilstm", "att-blstm"], "mode": ["sl", "ds"], "split": ["test"]},
        "folds": {"split": ["fold1", "fold2", "fold3"], "encoder": ["att-pcnn"], "scale": [2]},
    }
    config = invented.write_grid(tiny / "grid.yaml", tables, epochs=5, check_every=5, **invented.SMALL)
    invented.write(config, f"features: {tiny / 'features'}\n{config.read_text()}")
    grid = load_grid(config)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ATTITUDES_DATA", str(tiny / "data"))
        list(run_grid(grid))
    return grid
