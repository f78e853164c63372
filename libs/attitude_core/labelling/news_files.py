"""Between a corpus of labelled news and the two files that a reader works with: the texts and the labels."""

import os
from pathlib import Path

import orjson

from attitude_core.errors import AttitudesError
from attitude_core.io.atomic import atomic_file
from attitude_core.labelling import notation
from attitude_core.records import Article, Split
from attitude_core.sources.corpora.folder import read_text
from attitude_core.sources.corpora.news import (
    MANIFEST,
    SPLITS,
    NewsCorpus,
    NewsLabels,
    NewsManifest,
    read_archive,
    text_hash,
)
from attitude_core.sources.lines import parse_request


def read_articles(news: Path) -> dict[str, Article]:
    """By their ids, with the rules of `extract -`."""
    articles: dict[str, Article] = {}
    for number, line in enumerate(news.read_bytes().splitlines(), 1):
        if line.strip():
            request = parse_request(line)
            name = str(orjson.loads(request.id)).strip()
            if request.error or request.id == "null" or name in articles:
                raise AttitudesError(f"{news}, line {number}: {request.error or 'each line needs an id of its own'}.")
            articles[name] = request.article
    return articles


def import_labels(news: Path, labels: Path, out: Path, split: Split) -> list[NewsLabels]:
    """New labels of a document replace its earlier ones in the same split."""
    if out.exists() and not (out / MANIFEST).is_file() and (out.is_file() or any(out.iterdir())):
        raise AttitudesError(f"{out} holds something other than a corpus of labelled news. Give a new folder.")
    corpus = NewsCorpus.open(out) if (out / MANIFEST).is_file() else NewsCorpus(out.resolve(), NewsManifest())
    source, place = news.name.partition(".")[0], os.path.relpath(news.resolve(), out.resolve())
    if corpus.manifest.sources.setdefault(source, place) != place:
        raise AttitudesError(f"{out} already has another file as its source {source}. Rename {news}.")
    lines, articles = read_text(labels).split("\n"), read_articles(news)
    try:
        added = notation.parse(lines, articles, source)
    except AttitudesError as error:
        raise AttitudesError(f"{labels}, {error}") from error
    if not added:
        raise AttitudesError(
            f"{labels} labels no document. Each begins with a line such as: # {next(iter(articles), 1)}"
        )

    digests = {own.hash for own in added}
    for other in (other for other in SPLITS if other != split):
        if shared := [own.name for own in corpus.labels(other) if own.hash in digests]:
            raise AttitudesError(f"{shared[0]} is already in {corpus.file(other)}, and a document has one split.")
    lost = digests - {text_hash(article) for article in read_archive(news)}
    if name := next((name for name, article in articles.items() if text_hash(article) in lost), None):
        raise AttitudesError(f"`score` would reject the document {name} of {news}. Take its block out of {labels}.")
    corpus.write(split, {own.hash: own for own in (*corpus.labels(split), *added)}.values())
    return added


def export_labels(folder: Path | None, split: Split, to: Path) -> int:
    corpus, texts, labels = NewsCorpus.open(folder), to / f"{split}.jsonl", to / f"{split}.gold"
    if taken := [file for file in (texts, labels) if file.exists()]:
        raise AttitudesError(f"{taken[0]} is already there. Give another folder.")
    documents = corpus.read(split)
    with atomic_file(texts) as text_file, atomic_file(labels) as label_file:
        text_file.write_bytes(
            b"".join(orjson.dumps({"id": own.id, **own.article._asdict()}) + b"\n" for own in documents)
        )
        label_file.write_text("".join("\n".join([*notation.write(own), "\n"]) for own in documents), "utf-8")
    return len(documents)
