import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

# The networks here are tiny, and threads that wait for each other on a busy machine make them many times slower.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"  # before Spark starts, so that its workers have it too
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"
# Every test in these starts Spark or trains. A slow test elsewhere is marked where it stands.
SLOW_FOLDERS = [Path(__file__).with_name(name) for name in ("spark", "training", "experiments")]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if any(map(item.path.is_relative_to, SLOW_FOLDERS)):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def data_folder():
    folder = Path(os.environ.get("ATTITUDES_DATA", SHARED / "data"))
    if not (folder / "rusentrel").is_dir():
        pytest.skip("needs the corpora and news archives: set ATTITUDES_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def extractor():
    from attitude_core.models.extractor import Extractor

    return Extractor.load()


@pytest.fixture(scope="session")
def extract(extractor):
    from attitude_core.records import Article

    return lambda text="", title="": extractor.extract([Article(title, text)])[0]


@pytest.fixture(scope="session")
def pipeline():
    from attitude_core.models.pipeline import Pipeline

    return Pipeline()


@pytest.fixture(scope="session")
def s3_uri(tmp_path_factory):
    """Makes the URI of a path in a bucket of a MinIO server on loopback."""
    from benchmarks.servers import minio

    if not shutil.which("minio"):
        pytest.skip("needs an S3 server: put `minio` on PATH")
    with minio(tmp_path_factory.mktemp("minio")) as make_uri:
        yield make_uri


@pytest.fixture
def s3_root(s3_uri, tmp_path):
    from attitude_core.io.location import Location

    return Location.parse(s3_uri(tmp_path.name))
