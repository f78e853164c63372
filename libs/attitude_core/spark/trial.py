"""Trying a new model on a sample of a store, before its results replace the stored ones."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.errors import AttitudesError
from attitude_core.io.location import Location
from attitude_core.spark.model import ShippedModel
from attitude_core.spark.workers import Workers, shares
from attitude_core.store import Store
from attitude_core.store.store import row_groups

SAMPLE_DOCUMENTS = 300
SAMPLE_FILES = 30
FEWEST_FINDINGS = 5
_KINDS = ("attitudes", "sentiments")

Files = Sequence[tuple[Location, pa.Array]]


def try_model(workers: Workers, model: ShippedModel, store: Store, outdated: pc.Expression) -> None:
    """Fails if most of the sample's attitudes, or of its sentiments, would vanish."""
    files = [
        (file, replaced)
        for file, replaced in store.document_files()
        if any(_current(group, outdated, replaced) for group in row_groups(file, ["doc_id", "day", "model"]))
    ]
    files = files[:: 1 + len(files) // SAMPLE_FILES]
    work = partial(_count_findings, model, outdated, SAMPLE_DOCUMENTS // max(1, len(files)))
    before, after = Counter[str](), Counter[str]()
    for kind, stored, found in chain.from_iterable(workers.map(work, shares(files, workers.slots))):
        before[kind] += stored
        after[kind] += found
    for kind in _KINDS:
        if before[kind] >= FEWEST_FINDINGS and after[kind] < before[kind] / 2:
            raise AttitudesError(
                f"In a sample of the store, {model.id} finds {after[kind]:,} {kind} where there are {before[kind]:,}, "
                "so nothing was rescored. Check the model, or add --force to rescore all the same."
            )


def _current(rows: pa.Table, outdated: pc.Expression, replaced: pa.Array) -> pa.Table:
    return rows.filter(outdated & ~pc.field("doc_id").isin(replaced))


def _count_findings(
    model: ShippedModel, outdated: pc.Expression, size: int, files: Files
) -> list[tuple[str, int, int]]:
    counts = []
    for file, replaced in files:
        groups = row_groups(file, ["doc_id", "day", "model", "title", "text", *_KINDS])
        rows = next(filter(len, (_current(group, outdated, replaced) for group in groups)))
        sample = rows.take(list(range(0, len(rows), 1 + len(rows) // size)))
        outcome = model.extract(sample["title"], sample["text"])
        counts += [(kind, _stated(sample[kind]), _stated(outcome[kind])) for kind in _KINDS]
    return counts


def _stated(findings: pa.ChunkedArray) -> int:
    return sum(finding.get("basis") != "background" for finding in pc.list_flatten(findings).to_pylist())
