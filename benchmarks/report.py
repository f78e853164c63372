"""What the report of a large store costs to build and to open, and what the digest of a night costs.

python -m benchmarks.report FOLDER [--documents 1000000] [--reuse-report]

The first call writes a store of invented results in FOLDER, with no model. Later calls reuse it.
"""

import os
import time
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from itertools import accumulate, pairwise, product
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

import pyarrow as pa
import typer

from attitude_core.io.location import Location
from attitude_core.store.format import DOCUMENTS
from attitude_core.store.writer import open_or_create, write_part, writing
from benchmarks.processes import BIN, measure
from benchmarks.synthetic import WORDS

Row = dict[str, Any]

CHUNK, ROW_GROUP, NIGHT = 50_000, 2_000, 1_000
START, DAYS = datetime(2020, 1, 1, tzinfo=UTC), 5 * 365
SOURCES = [f"Выдуманное издание {number}" for number in range(1, 31)]
SYLLABLES = [consonant + vowel for consonant in "бвгдзклмнпрстф" for vowel in "аиоу"]
NAMES = ["".join(parts).capitalize() + "ния" for parts in product(SYLLABLES, repeat=3)]
Random(0).shuffle(NAMES)
# A few names and sources are everywhere and most are rare, as in real news.
NAME_WEIGHTS = list(accumulate(1 / rank**1.1 for rank in range(2, len(NAMES) + 2)))
SOURCE_WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(SOURCES) + 1)))
REPRINT_SHARE = 0.05
_TIME_CLICK = """async (element) => {
    const started = performance.now();
    element.click();
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return Math.round(performance.now() - started);
}"""


def scored_document(doc_id: str, attitudes: Iterable[tuple[Any, ...]], types: dict[str, str], **fields: Any) -> Row:
    """An attitude is (subject, object, label, confidence, words between them), and is also the object's sentiment."""
    text, mentions, found, sentiments = "", {name: [] for name in types}, [], {}  # type: ignore[var-annotated]

    def add(words: str) -> Row:
        nonlocal text
        text += words
        return {"field": "text", "start": len(text) - len(words), "end": len(text), "text": words}

    for subject, target, label, confidence, words in attitudes:
        start = len(text)
        mentions[subject].append(add(subject))
        add(f" {words} ")
        mentions[target].append(add(target))
        add(". ")
        evidence = [{"field": "text", "start": start, "end": len(text) - 1, "text": text[start:-1]}]
        finding = {"label": label, "confidence": confidence, "evidence": evidence}
        found.append({"subject": subject, "object": target, **finding})
        sentiments[target] = {"entity": target, **finding}
    for name in (name for name in types if not mentions[name]):
        mentions[name].append(add(name))
        add(" молчит. ")
    entities = [{"name": name, "type": types[name], "mentions": spans} for name, spans in mentions.items()]
    result = {"entities": entities, "attitudes": found, "sentiments": list(sentiments.values())}
    marks = {"story": doc_id, "reprint": False, "model": "invented"}
    return {"doc_id": doc_id, "url": f"https://news.example/{doc_id}", "text": text, **marks, **result, **fields}


def add_chunk(store: Path, groups: Iterable[list[Row]]) -> None:
    with writing(open_or_create(Location.parse(store)), "invented") as writer:
        chunk = writer.new_chunk("invented")
        tables = (pa.Table.from_pylist([row | {"chunk": chunk.number} for row in group], DOCUMENTS) for group in groups)
        chunk.parts.append(write_part(writer.scratch, "documents", tables))
        chunk.models = chunk.models | {"invented": chunk.models.get("invented", 0) + chunk.parts[0].rows}
        writer.publish(chunk)


def invented(numbers: range, total: int) -> list[Row]:
    """Documents of up to ten entities and three attitudes."""
    rng, documents = Random(numbers.start), []  # type: ignore[var-annotated]
    for number in numbers:
        place = {
            "date": START + timedelta(days=DAYS * number / total),
            "source": rng.choices(SOURCES, cum_weights=SOURCE_WEIGHTS)[0],
        }
        if documents and rng.random() < REPRINT_SHARE:
            documents.append(rng.choice(documents) | place | {"doc_id": str(number), "reprint": True})
            continue
        names = list(dict.fromkeys(rng.choices(NAMES, cum_weights=NAME_WEIGHTS, k=10)))
        attitudes = []
        for subject, target in pairwise(names[:4]):
            are_friends = (ord(subject[0]) + ord(target[0])) % 2 != (rng.random() < 0.1)
            words = " ".join(rng.choices(WORDS, k=18))
            attitudes.append((subject, target, "pos" if are_friends else "neg", rng.uniform(0.45, 1), words))
        types = {name: ("PER", "ORG", "LOC")[ord(name[2]) % 3] for name in names}
        documents.append(scored_document(str(number), attitudes, types, title=" ".join(rng.sample(WORDS, 8)), **place))
    return documents


def time_page(file: Path) -> None:
    from benchmarks.browser import launched, opened

    openings = []
    for _ in range(3):
        with launched() as browser:
            started = time.monotonic()
            with opened(browser, file) as page:
                page.wait_for_selector(".quote")
                openings.append(time.monotonic() - started)
                targets = [f"nav button:nth-child({place})" for place in (2, 3, 4, 5, 1)]
                clicks = [
                    page.eval_on_selector(own, _TIME_CLICK) for own in [*targets, ".pairs .row + .row", ".types input"]
                ]
    each = ", ".join(f"{seconds:.2f}" for seconds in openings)
    print(f"Opened, with graph and sentences, in {median(openings):.2f} s ({each}), load {os.getloadavg()[0]:.1f}")
    print(f"Milliseconds for Entity, Changes, Tone, Compare, Graph, a row and a filter: {clicks}")


def main(folder: Path, documents: int = 1_000_000, reuse_report: bool = False) -> None:
    store, file = folder / "store", folder / "report.html"
    for start in range(sum(open_or_create(Location.parse(store)).models.values()), documents, CHUNK):
        starts = range(start, min(start + CHUNK, documents), ROW_GROUP)
        add_chunk(store, (invented(range(first, min(first + ROW_GROUP, documents)), documents) for first in starts))
        print(f"Stored {min(start + CHUNK, documents):,} documents", flush=True)
    if sum(open_or_create(Location.parse(store)).models.values()) == documents:
        add_chunk(store, [invented(range(documents, documents + NIGHT), documents)])
    seconds = [measure([BIN / "attitudes", "digest", store]).seconds for _ in range(3)]
    print(
        f"Digest of the last {NIGHT:,} documents in {median(seconds):.1f} s, load {os.getloadavg()[0]:.1f}", flush=True
    )
    if not reuse_report:
        built = measure([BIN / "attitudes", "report", store, "--to", file])
        print(built.output.strip())
        print(f"Built in {built.seconds:.0f} s, peak MB {built.peak_mb}, load {os.getloadavg()[0]:.1f}", flush=True)
    time_page(file)


if __name__ == "__main__":
    typer.run(main)
