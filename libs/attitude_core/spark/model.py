"""The model on the workers."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from attitude_core.garbage import gc_frozen
from attitude_core.io.batching import batched_by_size
from attitude_core.nn import bundle
from attitude_core.records import Article
from attitude_core.store.format import RESULT, WEAK
from attitude_core.supervision.pair_files import read_pairs
from attitude_core.supervision.pairs import Pair, match_key
from attitude_core.tracking.registry import resolve_model

if TYPE_CHECKING:
    from pyspark import Broadcast

    from attitude_core.models.extractor import Extractor

OUTCOME = pa.schema([*RESULT, ("error", pa.string()), ("model", pa.string())])
# Results are far larger as Python objects than in Arrow, so few are held at once.
BATCH_ROWS = 512
BATCH_CHARS = 1_000_000  # three of the extractor's batches
# Two, so that a query which compares two models does not load each again for every batch.
MODELS_KEPT = 2

# Spark reuses its Python workers, so this outlives a task.
_loaded: dict[tuple[str, int, str], "Extractor"] = {}


@dataclass(frozen=True)
class ChosenModel:
    """Background changes the results, so it is part of the id."""

    id: str
    folder: Path
    background: list[Pair]

    @classmethod
    def open(cls, model: str | Path | None, background: str | Path | None) -> "ChosenModel":
        folder = resolve_model(None if model is None else str(model))
        if background is None:
            return cls(bundle.model_id(folder), folder, [])
        bundle.check_takes_background(folder)
        _, pairs = read_pairs(Path(background))
        listed = sorted({(match_key(pair.subject), match_key(pair.object), pair.label) for pair in pairs})
        return cls(f"{bundle.model_id(folder)}+{sha256(json.dumps(listed).encode()).hexdigest()[:8]}", folder, pairs)


@dataclass(frozen=True)
class ShippedModel:
    """A model whose files travel with the job, since executors can't see the driver's folders."""

    id: str
    files: "Broadcast[dict[str, bytes]]"
    background: "Broadcast[list[Pair]]"

    @classmethod
    def send(cls, share: Callable[[Any], Any], model: ChosenModel) -> "ShippedModel":
        files = {name: (model.folder / name).read_bytes() for name in bundle.FILES if (model.folder / name).is_file()}
        return cls(model.id, share(files), share(model.background))

    def extract(self, titles: pa.Array, texts: pa.Array, weak: bool = False) -> pa.Table:
        """A row of OUTCOME for each article. With `weak` it has the columns of WEAK too."""
        schema = pa.schema([*OUTCOME, *WEAK]) if weak else OUTCOME
        batches = []
        given = map(Article, titles.fill_null("").to_pylist(), texts.fill_null("").to_pylist())
        for articles in batched_by_size(given, lambda article: sum(map(len, article)), BATCH_CHARS, BATCH_ROWS):
            with gc_frozen():
                batches.append(self._outcomes(articles, weak, schema))
        return pa.Table.from_batches(batches, schema)

    @gc_frozen()
    def load(self) -> None:
        self._extractor().extract([Article(text="Франция осудила Турцию.")])  # the dictionaries load on first use

    def _outcomes(self, articles: list[Article], weak: bool, schema: pa.Schema) -> pa.RecordBatch:
        results = self._extractor().extract(articles, weak=weak)
        return pa.RecordBatch.from_pylist([{**result, "model": self.id} for result in results], schema)

    def _extractor(self) -> "Extractor":
        from attitude_core.models.extractor import Extractor

        pyspark = sys.modules.get("pyspark")  # a local process does without it
        task = pyspark.TaskContext.get() if pyspark else None
        threads = max(1, int(task.cpus())) if task else 1
        gpus = task.resources().get("gpu") if task else None
        device = f"cuda:{gpus.addresses[0]}" if gpus else "cpu"
        key = self.id, threads, device
        if key not in _loaded:
            if len(_loaded) >= MODELS_KEPT:
                del _loaded[next(iter(_loaded))]
            with TemporaryDirectory() as folder:
                for name, content in self.files.value.items():
                    Path(folder, name).write_bytes(content)
                _loaded[key] = Extractor.load(Path(folder), threads, device, self.background.value)
        return _loaded[key]
