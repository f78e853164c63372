from types import SimpleNamespace

import pyarrow as pa
import pytest
from pyspark import TaskContext
from pyspark.resource import ResourceInformation
from pyspark.sql import functions as F

from attitude_core.errors import AttitudesError
from attitude_core.limits import MAX_DOCUMENT_CHARS
from attitude_core.models.extractor import Extractor
from attitude_core.nn import bundle
from attitude_core.records import Article
from attitude_core.spark.model import ChosenModel, ShippedModel
from attitude_core.spark.udf import extract_udf


def test_the_udf_gives_what_the_extractor_does(spark):
    rows = [(0, "Франция осудила Турцию", "Греция поддержала Кипр."), (1, None, None), (2, None, "я" * 2_000_000)]
    news = spark.createDataFrame(rows, "id int, headline string, body string")
    scored = news.select("id", extract_udf()("body", title="headline").alias("result")).select("id", "result.*")
    found, empty, long = (row.asDict(recursive=True) for row in sorted(scored.collect()))
    [expected] = Extractor.load(bundle.DEFAULT_MODEL).extract([Article(*rows[0][1:])])
    assert found["entities"] == expected["entities"]
    assert found["attitudes"] == [
        attitude | {"confidence": pytest.approx(attitude["confidence"], abs=0.002)}
        for attitude in expected["attitudes"]
    ]
    assert (found["error"], found["model"]) == (None, bundle.model_id(bundle.DEFAULT_MODEL))
    assert empty["entities"] == empty["attitudes"] == empty["sentiments"] == []
    assert f"{MAX_DOCUMENT_CHARS:,}" in long["error"]


def test_a_result_that_is_used_twice_is_computed_once(spark):
    news = spark.createDataFrame([("Франция осудила Турцию.",)], "text string")
    scored = news.withColumn("result", extract_udf()("text")).where(F.size("result.attitudes") > 0)
    query = scored.select(F.size("result.entities"), F.explode("result.attitudes").alias("attitude"))
    plan = query._jdf.queryExecution().executedPlan().toString()
    assert plan.count("ArrowEvalPython") == plan.count("attitudes(") == 1
    assert [row["attitude"]["subject"] for row in query.collect()] == ["Франция"]


def test_a_worker_keeps_its_model_between_tasks(spark):
    extract = extract_udf()

    @F.arrow_udf("string")
    def loaded_copy(results):
        import os

        import pyarrow as pa

        from attitude_core.spark.model import _loaded

        return pa.array([f"{os.getpid()} {[id(model) for model in _loaded.values()]}"] * len(results))

    tasks = spark.range(12, numPartitions=12)
    copies = {row[0] for row in tasks.select(loaded_copy(extract(F.col("id")))).collect()}
    assert len(copies) == len({copy.split()[0] for copy in copies}) < 12


def test_a_task_asks_for_the_gpu_that_it_is_given_and_says_when_torch_lacks_it(spark, monkeypatch):
    task = SimpleNamespace(cpus=lambda: 1, resources=lambda: {"gpu": ResourceInformation("gpu", ["99"])})
    monkeypatch.setattr(TaskContext, "get", lambda: task)
    model = ShippedModel.send(spark.sparkContext.broadcast, ChosenModel.open(None, None))
    with pytest.raises(AttitudesError, match="given cuda:99"):
        model.extract(pa.array([""]), pa.array(["Франция осудила Турцию."]))
