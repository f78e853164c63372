"""The corpora of the second paper's experiments, each with its training and test part."""

from pathlib import Path
from typing import NamedTuple

from attitude_core.errors import AttitudesError
from attitude_core.sources.corpora.aspects import Aspect
from attitude_core.sources.corpora.author_opinions import read_author_opinions
from attitude_core.sources.corpora.cabsar import read_cabsar
from attitude_core.sources.corpora.restaurants import read_restaurants
from attitude_core.sources.corpora.rusentne import TARGET, read_rusentne


class AspectCorpus(NamedTuple):
    train: list[Aspect]
    test: list[Aspect]
    # The mentions in RuSentRel's articles, with the author's opinion. The source names the article and the entity.
    authors: list[Aspect]


def read_aspect_corpus(name: str) -> AspectCorpus:
    if name == "restaurants":
        # The paper's classes are positive, negative and mixed.
        train, test = (
            [aspect._replace(source="") for aspect in aspects if aspect.label != "neu"]
            for aspects in (read_restaurants("train"), read_restaurants("test"))
        )
        return AspectCorpus(train, test, [])
    if name == "rusentne":
        train, test = (
            [Aspect(s.text, *s.mentions[0][:2], d.sentiments[TARGET]) for d in documents for s in d.sentences]
            for documents in (read_rusentne("train"), read_rusentne("validation"))
        )
        return AspectCorpus(train, test, _author_mentions())
    paths = [Path(name) / f"{part}.json" for part in ("train", "test")]
    if not all(path.is_file() for path in paths):
        raise AttitudesError(
            f"corpus: {name!r} is not restaurants, rusentne or a folder with train.json and test.json."
        )
    train, test = map(read_cabsar, paths)
    if not train or not test:
        raise AttitudesError(f"{paths[bool(train)]} has no records.")
    return AspectCorpus(train, test, [])


def _author_mentions() -> list[Aspect]:
    return [
        Aspect(sentence.text, start, end, document.sentiments[entity], f"{document.id} {entity}")
        for document in read_author_opinions()
        for sentence in document.sentences
        for start, end, _, entity in sentence.mentions
        if entity
    ]
