"""Trying a new model on a sample of a store, before its results replace the stored ones."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import SparkSession

from attitude_core.errors import AttitudesError
from attitude_core.io.location import Location
from attitude_core.spark.tasks import map_tasks, task_slots
from attitude_core.spark.udf import ShippedModel
from attitude_core.store import Store
from attitude_core.store.store import row_groups

SAMPLE_DOCUMENTS = 300
SAMPLE_FILES = 30
FEWEST_FINDINGS = 5
_KINDS = ("attitudes", "sentiments")
_COUNTS = pa.schema({"kind": pa.string(), "before": pa.int64(), "after": pa.int64()})

Files = list[tuple[Location, pa.Array]]


def try_model(spark: SparkSession, model: ShippedModel, store: Store, outdated: pc.Expression) -> None:
    """Fails if most of the sample's attitudes, or of its sentiments, would vanish."""
    files = [
        (file, replaced)
        for file, replaced in store.document_files()
        if any(_current(group, outdated, replaced) for group in row_groups(file, ["doc_id", "day", "model"]))
    ]
    files = files[:: 1 + len(files) // SAMPLE_FILES]
    count = min(len(files), task_slots(spark))
    work = partial(_count_findings, model, outdated, SAMPLE_DOCUMENTS // max(1, len(files)))
    before, after = Counter[str](), Counter[str]()
    for row in map_tasks(spark, [files[n::count] for n in range(count)], work, _COUNTS).collect():
        before[row["kind"]] += row["before"]
        after[row["kind"]] += row["after"]
    for kind in _KINDS:
        if before[kind] >= FEWEST_FINDINGS and after[kind] < before[kind] / 2:
            raise AttitudesError(
                f"In a sample of the store, {model.id} finds {after[kind]:,} {kind} where there are {before[kind]:,}, "
                "so nothing was rescored. Check the model, or add --force to rescore all the same."
            )


def _current(rows: pa.Table, outdated: pc.Expression, replaced: pa.Array) -> pa.Table:
    return rows.filter(outdated & ~pc.field("doc_id").isin(replaced))


def _count_findings(model: ShippedModel, outdated: pc.Expression, size: int, files: Files) -> Iterator[pa.Table]:
    for file, replaced in files:
        groups = row_groups(file, ["doc_id", "day", "model", "title", "text", *_KINDS])
        rows = next(filter(len, (_current(group, outdated, replaced) for group in groups)))
        sample = rows.take(list(range(0, len(rows), 1 + len(rows) // size)))
        outcome = model.extract(sample["title"], sample["text"])
        counts = [{"kind": kind, "before": _stated(sample[kind]), "after": _stated(outcome[kind])} for kind in _KINDS]
        yield pa.Table.from_pylist(counts, _COUNTS)


def _stated(findings: pa.ChunkedArray) -> int:
    return sum(finding.get("basis") != "background" for finding in pc.list_flatten(findings).to_pylist())
