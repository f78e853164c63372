import pytest
import yaml

from attitude_core.sources.corpora.news import LabelledArticle
from tests.invented import TINY, marked, story, write_features

LINES = [
    "[a Норвегия] осудила [b Колумбию]. => a-b b-",
    "[a Норвегия] поддержала [b Колумбию]. => a+b b+",
    "[a Норвегия] посетила [b Колумбию].",
]


@pytest.fixture(scope="session")
def features(tmp_path_factory, pipeline):
    """The articles of `rusentrel` are numbered like RuSentRel's, held-out ones and twins included."""
    return write_features(
        tmp_path_factory.mktemp("features"),
        pipeline,
        train=map(story, range(24)),
        dev=map(story, range(24, 36)),
        raw=(LabelledArticle(*story(number)[:2]) for number in range(36, 60)),
        sentences=(marked(str(number), LINES[number % 3]) for number in range(24)),
        rusentrel=(marked(str(number), LINES[number % 3]) for number in (1, 2, *range(15, 21), 23, 46, 62)),
    )


@pytest.fixture
def config(features, tmp_path):
    def write(name="tiny", network=TINY, schedule=None, corpora=None, **changes):
        schedule = {"epochs": 25, "learning_rate": 0.01, "batch_size": 60, "word_dropout": 0} | (schedule or {})
        member = {"network": network, "schedule": schedule, "corpora": corpora or {"train": {}}}
        settings = {"name": name, "features": str(features), "out": str(tmp_path / name), "members": [member]}
        (tmp_path / f"{name}.yaml").write_text(yaml.safe_dump(settings | changes))
        return tmp_path / f"{name}.yaml"

    return write
