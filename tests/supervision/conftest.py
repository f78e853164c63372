import pytest

from attitude_core.sources.corpora.rusentiframes import Frame
from attitude_core.supervision.labelling import FrameRule
from tests.supervision.invented import ENTRIES


@pytest.fixture(scope="session")
def frames():
    signs = {"pos": 1, "neg": -1, None: 0}
    return [Frame(frame, tuple(variants), signs[sign], 0, 0) for frame, (sign, variants) in ENTRIES.items()]


@pytest.fixture(scope="session")
def read(frames):
    from attitude_core.spark.collect_tasks import analyse_titles

    return lambda title, **options: next(analyse_titles([title], FrameRule.of(frames, **options)))
