"""Scoring with the attitude model on a GPU, as in a Spark task that is given one, against one core.

python -m benchmarks.gpu NEWS [--model FOLDER]
"""

import time
from itertools import islice
from pathlib import Path

import typer

from attitude_core.models.extractor import Extractor
from attitude_core.nn.bundle import DEFAULT_MODEL
from attitude_core.records import Article, Result
from attitude_core.sources.news import ReadOptions, read_documents


def main(news: str, model: Path = DEFAULT_MODEL, articles: int = 500, gpu: str = "cuda:0") -> None:
    documents = islice(read_documents(news, ReadOptions()), articles)
    texts = [Article(document.title, document.text) for document in documents]
    findings = []
    for device in (gpu, "cpu"):
        extractor = Extractor.load(model, device=device)
        extractor.extract(texts)  # the caches of names are shared, so both devices are timed with them full
        began = time.perf_counter()
        results = extractor.extract(texts)
        print(f"{device}: {len(texts) / (time.perf_counter() - began):.2f} articles a second", flush=True)
        findings.append(_findings(results))
    on_gpu, on_cpu = findings
    print(f"Findings: {len(on_gpu):,} on the GPU, {len(on_cpu):,} on the core, {len(on_gpu & on_cpu):,} on both.")


def _findings(results: list[Result]) -> set[tuple[object, ...]]:
    attitudes = {(n, a["subject"], a["object"], a["label"]) for n, r in enumerate(results) for a in r["attitudes"]}
    return {*attitudes, *((n, s["entity"], s["label"]) for n, r in enumerate(results) for s in r["sentiments"])}


if __name__ == "__main__":
    typer.run(main)
