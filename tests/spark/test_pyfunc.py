import pandas as pd
from pyspark.sql import functions as F

from attitude_core.nn import bundle
from attitude_core.tracking.client import tracking
from attitude_core.tracking.registry import log_model


def test_a_logged_model_works_in_plain_mlflow(spark, extract, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path}/mlflow.db")
    uri, text = log_model(bundle.DEFAULT_MODEL), "Норвегия раскритиковала Колумбию."
    no_span = dict.fromkeys(("field", "start", "end", "text"))
    expected = [
        attitude | {name: attitude[name] or no_span for name in ("cue", "subject_words", "object_words")}
        for attitude in extract(text)["attitudes"]
    ]
    assert expected and not list(tmp_path.rglob("*.pkl"))
    with tracking() as mlflow:
        loaded = mlflow.pyfunc.load_model(uri)
        udf = mlflow.pyfunc.spark_udf(spark, uri, env_manager="local")
    assert loaded.predict(pd.DataFrame({"text": [text]}))["attitudes"].tolist() == [expected]

    news = spark.createDataFrame([(None, text), ("Погода", None)], "title string, text string").coalesce(1)
    rows = news.select(udf(F.struct("title", "text")).alias("result")).select("result.attitudes").collect()
    assert [row.asDict(recursive=True)["attitudes"] for row in rows] == [expected, []]
