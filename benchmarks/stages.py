"""Where the time of `extract -` goes.

taskset -c 0 python -m benchmarks.stages NEWS
"""

import time
from collections import Counter
from collections.abc import Callable
from itertools import islice
from typing import Any

import orjson
import typer

from attitude_core.cli.extract import answer_all
from attitude_core.entities.tagger import Tagger
from attitude_core.models import pipeline
from attitude_core.models.extractor import Extractor
from attitude_core.models.model import Model
from attitude_core.records import Article
from attitude_core.slovnet.parser import Parser
from attitude_core.sources.news import ReadOptions, read_documents

STAGES = {
    "Cleaning, tokens and sentences": (pipeline, "tokenize_all"),
    "Finding names": (Tagger, "mentions"),
    "Nominatives, identity and countries": (pipeline, "link"),
    "The parser": (Parser, "parse"),
    "The attitude network": (Model, "predict"),
}


def main(news: str, articles: int = 1000) -> None:
    documents = islice(read_documents(news, ReadOptions()), articles)
    lines = [orjson.dumps({"title": document.title, "text": document.text}) for document in documents]
    extractor = Extractor.load()
    extractor.extract([Article(text="Франция осудила Турцию.")])

    seconds: Counter[str] = Counter()

    def timed(stage: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def wrapper(*arguments: Any) -> Any:
            began = time.perf_counter()
            result = function(*arguments)
            seconds[stage] += time.perf_counter() - began  # type: ignore[assignment]
            return result

        return wrapper

    for stage, (owner, name) in STAGES.items():
        setattr(owner, name, timed(stage, getattr(owner, name)))
    began = time.perf_counter()
    answer_all(extractor, lines)
    total = time.perf_counter() - began

    rows = {stage: float(seconds[stage]) for stage in STAGES}
    rows |= {"JSON, evidence and results": total - sum(rows.values()), "All": total}
    for stage, spent in rows.items():
        print(f"| {stage} | {1000 * spent / len(lines):.1f} | {spent / total:.0%} |")


if __name__ == "__main__":
    typer.run(main)
