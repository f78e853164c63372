"""Contexts: a window of a sentence around two mentions. They are kept in files that are mapped, not loaded."""

import io
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import permutations
from typing import IO, Any, NamedTuple

import numpy as np

from attitude_core.nn.terms import NO_ENTITY
from attitude_core.papers.settings import Architecture
from attitude_core.papers.vocabulary import ENTITY, MASKS, token_name
from attitude_core.records import CLASSES

# pymorphy's tags. The first stands for every term that is not a plain word.
PARTS_OF_SPEECH = (
    *("", "NOUN", "ADJF", "ADJS", "COMP", "VERB", "INFN", "PRTF", "PRTS"),
    *("GRND", "NUMR", "ADVB", "NPRO", "PRED", "PREP", "CONJ", "PRCL", "INTJ"),
)
_TAGS = {tag: number for number, tag in enumerate(PARTS_OF_SPEECH)}

TERM = np.dtype([("word", "i4"), ("entity", "i4"), ("tag", "i1"), ("polarity", "i1"), ("frame", "?")])
# `subject` and `object` count terms from `start`.
CONTEXT = np.dtype([("start", "i8"), ("length", "i4"), ("subject", "i4"), ("object", "i4")])
# An ordered pair of entities in one document. Its contexts lie together.
PAIR = np.dtype([("first", "i8"), ("count", "i4"), ("label", "i1")])
RECORDS = (TERM, CONTEXT, PAIR)


class Contexts(NamedTuple):
    terms: np.ndarray
    contexts: np.ndarray
    pairs: np.ndarray
    words: list[str]


class ContextWriter:
    def __init__(self, limits: Architecture, files: Iterable[IO[bytes]] = ()) -> None:
        """`files` are one for each of RECORDS; without them the contexts stay in memory."""
        self._limits = limits
        self._files = list(files) or [io.BytesIO() for _ in RECORDS]
        self._words = {mask: number for number, mask in enumerate(MASKS)}
        self._term_count = self._context_count = self.pair_count = 0

    def add(self, rows: Iterable[Mapping[str, Any]]) -> list[tuple[Any, Any]]:
        """Takes one document's feature rows, and returns its pairs that have a context, in the order written."""
        found = defaultdict(list)
        labels: dict[tuple[Any, Any], int] = {}
        for row in rows:
            mentions = [(m["term"], m["entity"]) for m in row["mentions"] if m["entity"] is not None]
            mentions = [mention for mention in mentions if row["kinds"][mention[0]] == "entity"]
            size = len(row["terms"])
            near = [
                (subject, target)
                for subject, target in permutations(mentions, 2)
                if subject[1] != target[1] and abs(subject[0] - target[0]) <= self._limits.most_apart
            ]
            for (subject_at, subject), (object_at, target) in near:
                length = min(size, self._limits.most_terms)
                start = min(max((subject_at + object_at + 1 - length) // 2, 0), size - length)
                found[subject, target].append((self._term_count + start, length, subject_at - start, object_at - start))
            self._write(TERM, self._terms(row, mentions))
            self._term_count += size
            labels |= {(a["subject"], a["object"]): CLASSES.index(a["label"]) for a in row["attitudes"]}
        pairs = []
        for pair, contexts in found.items():
            pairs.append((self._context_count, len(contexts), labels.get(pair, 0)))
            self._context_count += len(contexts)
        self._write(CONTEXT, [context for contexts in found.values() for context in contexts])
        self._write(PAIR, pairs)
        self.pair_count += len(pairs)
        return list(found)

    def finish(self) -> Contexts:
        terms, contexts, pairs = (_mapped(file, kind) for file, kind in zip(self._files, RECORDS, strict=True))
        return Contexts(terms, contexts, pairs, list(self._words))

    def _terms(self, row: Mapping[str, Any], mentions: list[tuple[int, Any]]) -> list[tuple[int, ...]]:
        numbers = {entity: number for number, (_, entity) in enumerate(mentions)}
        entities = {at: numbers[entity] for at, entity in mentions}
        columns = (row[name] for name in ("terms", "kinds", "lemmas", "parts_of_speech", "polarity"))
        return [
            (
                ENTITY if kind == "entity" else self._words.setdefault(lemma or token_name(term), len(self._words)),
                entities.get(at, NO_ENTITY),
                _TAGS.get(tag, 0) if kind == "word" else 0,
                polarity % len(CLASSES),  # -1 becomes 2, "neg"
                kind == "frame",
            )
            for at, (term, kind, lemma, tag, polarity) in enumerate(zip(*columns, strict=True))
        ]

    def _write(self, kind: np.dtype, records: list[Any]) -> None:
        self._files[RECORDS.index(kind)].write(np.array(records, kind).tobytes())


def _mapped(file: IO[bytes], kind: np.dtype) -> np.ndarray:
    if isinstance(file, io.BytesIO):
        return np.frombuffer(file.getvalue(), kind)
    file.flush()
    return np.asarray(np.memmap(file, kind, "r")) if file.tell() else np.zeros(0, kind)
