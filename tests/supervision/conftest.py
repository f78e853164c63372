import pytest

from attitude_core.records import Article
from attitude_core.sources.corpora.rusentiframes import Frame
from attitude_core.supervision.guards import GUARDS
from attitude_core.supervision.labelling import read_title
from attitude_core.supervision.titles import polar_matcher
from tests.supervision.invented import ENTRIES


@pytest.fixture(scope="session")
def frames():
    signs = {"pos": 1, "neg": -1, None: 0}
    return [Frame(frame, tuple(variants), signs[sign], 0, 0) for frame, (sign, variants) in ENTRIES.items()]


@pytest.fixture(scope="session")
def analyse():
    from attitude_core.spark.collect_tasks import analyse_articles

    return lambda title, text="": next(analyse_articles([Article(title, text)]))


@pytest.fixture(scope="session")
def read(analyse, frames):
    return lambda title, guards=tuple(GUARDS): read_title(*analyse(title), polar_matcher(frames), guards)
