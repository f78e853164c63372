"""The two ways to score from Python, as programs that `benchmarks.commands` can time.

python -m benchmarks.calls python|udf FILE
"""

import sys


def python(file: str) -> None:
    import pandas as pd

    import attitude_core

    print(len(attitude_core.extract(pd.read_json(file, lines=True, convert_dates=False)).attitudes))


def udf(file: str) -> None:
    from pyspark.sql import functions as F

    from attitude_core.spark.session import spark_session
    from attitude_core.spark.udf import extract_udf

    with spark_session("benchmark") as spark:
        news = spark.read.json(file, "title string, text string").repartition(spark.sparkContext.defaultParallelism)
        print(
            news.select(extract_udf()("text", title="title").alias("result"))
            .select(F.inline("result.attitudes"))
            .count()
        )


if __name__ == "__main__":
    {"python": python, "udf": udf}[sys.argv[1]](sys.argv[2])
