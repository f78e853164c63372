from types import SimpleNamespace

import pytest

from attitude_core.spark import score, workers
from attitude_core.spark.model import ChosenModel, ShippedModel
from attitude_core.spark.session import spark_session


@pytest.fixture(scope="session")
def spark():
    with spark_session("tests", "local[2]") as session:
        yield session


@pytest.fixture(params=["executors", "processes"])
def either_workers(request, monkeypatch):
    """`score` runs on Spark, with several buckets as a large archive has, and then in two local processes."""
    if request.param == "executors":
        request.getfixturevalue("spark")
        monkeypatch.setattr(score, "MIN_BUCKET_RECORDS", 1)
    else:  # forked workers inherit the loaded model
        ShippedModel.send(lambda value: SimpleNamespace(value=value), ChosenModel.open(None, None)).load()
    monkeypatch.setattr(workers, "local_slots", lambda master: 2 * (request.param == "processes"))
