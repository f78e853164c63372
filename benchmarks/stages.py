"""Where the time of `extract -` goes, and how much of the core's matrix throughput it uses.

taskset -c 0 python -m benchmarks.stages NEWS
"""

import time
from collections import Counter
from collections.abc import Callable
from itertools import islice
from typing import Any

import orjson
import torch
import typer

from attitude_core.cli.extract import answer_all
from attitude_core.entities import tagger
from attitude_core.models import pipeline as reader
from attitude_core.models import scorer
from attitude_core.models.extractor import Extractor
from attitude_core.records import Article
from attitude_core.slovnet import dense
from attitude_core.sources.news import ReadOptions, read_documents

STAGES = {
    "Cleaning, tokens and sentences": (reader, "tokenize_all"),
    "The name tagger's network": (tagger.Tagger, "tag"),
    "Repairing mentions": (tagger, "repair"),
    "Nominatives and identity": (reader, "_analysis"),
    "The attitude network": (scorer.OnePassScorer, "predict"),
}
MATRICES = "In matrix products"
_SIDE = 1536


def main(news: str, articles: int = 1000) -> None:
    documents = islice(read_documents(news, ReadOptions()), articles)
    lines = [orjson.dumps({"title": document.title, "text": document.text}) for document in documents]
    extractor = Extractor.load()
    extractor.extract([Article(text="Франция осудила Турцию.")])
    peak = _peak_operations()

    seconds: Counter[str] = Counter()
    operations = []

    def timed(stage: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def wrapper(*arguments: Any) -> Any:
            began = time.perf_counter()
            result = function(*arguments)
            seconds[stage] += time.perf_counter() - began  # type: ignore[assignment]
            if stage == MATRICES:
                operations.append(2 * arguments[1].numel() * result.shape[1])
            return result

        return wrapper

    products = [(MATRICES, (kind, "_multiply")) for kind in (dense.Dense, dense.ByteDense)]
    for stage, (owner, name) in [*STAGES.items(), *products]:
        setattr(owner, name, timed(stage, getattr(owner, name)))
    began = time.perf_counter()
    answer_all(extractor, lines)
    total = time.perf_counter() - began

    rows = {stage: float(seconds[stage]) for stage in STAGES}
    rows |= {"JSON, evidence and results": total - sum(rows.values()), "All": total, MATRICES: seconds[MATRICES]}
    for stage, spent in rows.items():
        print(f"| {stage} | {1000 * spent / len(lines):.1f} | {spent / total:.0%} |")
    done = sum(operations)
    print(f"{done / len(lines) / 1e9:.2f} billion operations an article. Peak: {peak / 1e9:.0f} billion a second.")
    print(f"Of the peak: {done / seconds[MATRICES] / peak:.0%} within the products, {done / total / peak:.0%} overall.")


def _peak_operations() -> float:
    """A second, in one large product in the arithmetic that scoring uses."""
    layer = dense.bounded_dense(torch.randn(_SIDE, _SIDE), torch.zeros(_SIDE), torch.ones(_SIDE))
    inputs, times = layer.cast(torch.rand(_SIDE, _SIDE)), []
    for _ in range(20):
        began = time.perf_counter()
        layer._multiply(inputs)
        times.append(time.perf_counter() - began)
    return 2 * _SIDE**3 / min(times)


if __name__ == "__main__":
    typer.run(main)
