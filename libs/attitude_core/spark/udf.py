"""The model as a column function for any DataFrame."""

from pathlib import Path
from typing import Protocol

import pyarrow as pa
from pyspark.sql import Column, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from attitude_core.spark.model import OUTCOME, ChosenModel, ShippedModel


class Extract(Protocol):
    def __call__(self, text: Column | str, title: Column | str | None = None) -> Column: ...


def extract_udf(model: str | Path | None = None, background: str | Path | None = None) -> Extract:
    """A function of a text column and an optional title column, for the active session.

    It gives a struct of `entities`, `attitudes`, `sentiments`, `error` and `model`. A null counts as empty text.
    `model` is a folder or an MLflow URI, and is resolved here, once. The default is the model in the package.
    `background` is a CSV file of known pairs.
    """
    shipped = ShippedModel.send(SparkSession.active().sparkContext.broadcast, ChosenModel.open(model, background))

    def attitudes(titles: pa.Array, texts: pa.Array) -> pa.Array:
        return shipped.extract(titles, texts).to_struct_array().combine_chunks()

    # Spark's optimizer copies a deterministic function into every filter and column that uses its result.
    udf = F.arrow_udf(attitudes, from_arrow_schema(OUTCOME)).asNondeterministic()  # type: ignore[call-overload]

    def extract(text: Column | str, title: Column | str | None = None) -> Column:
        columns = (F.lit(None) if title is None else title, text)
        return udf(*((F.col(column) if isinstance(column, str) else column).cast("string") for column in columns))

    return extract
