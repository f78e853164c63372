"""A collected corpus in other tools' formats: RuAttitudes' text, and OpenNRE's JSON Lines."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise, permutations, product
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from attitude_core.errors import AttitudesError
from attitude_core.io.atomic import atomic_stream
from attitude_core.io.location import Location
from attitude_core.sources.corpora.collected import Corpus
from attitude_core.sources.corpora.ruattitudes import SEPARATOR
from attitude_core.text.cleaning import clean

_WORD = re.compile(r"\d+(?:[.,:]\d+)+|\w+(?:[-'’]\w+)*|\S")
_SUFFIXES = {"ruattitudes": (".txt",), "opennre": (".jsonl", ".txt")}  # OpenNRE's own files end in .txt
NO_RELATION = "NA"

Row = dict[str, Any]


class _Name(NamedTuple):
    first: int  # words of the sentence
    stop: int
    type: str
    entity: str


class _Sentence(NamedTuple):
    words: list[str]
    names: list[_Name]
    word_at: dict[int, int]  # for each offset at which a name or an entry starts or ends


def export_corpus(corpus: str, table: str, to: str | Path) -> int:
    """Returns the articles written for ruattitudes, and the lines for opennre."""
    target = Location.parse(to)
    if not target.name.lower().endswith(_SUFFIXES[table]):
        raise AttitudesError(f"--table {table} needs a name that ends in {' or '.join(_SUFFIXES[table])}, not {to}.")
    rows = Corpus.open(Location.parse(corpus)).rows()
    count = 0
    with atomic_stream(target) as file:
        for record in _ruattitudes(rows) if table == "ruattitudes" else _opennre(rows):
            file.write(record)
            count += 1
        if table == "ruattitudes":
            file.write(f"{SEPARATOR}\n".encode())  # the format's own reader takes an article only once it is closed
    return count


def _ruattitudes(rows: Iterable[Row]) -> Iterator[bytes]:
    groups: dict[str, int] = {}  # the format numbers each entity's group of synonyms
    for number, row in enumerate(rows):
        lines = [SEPARATOR, f"File: {' '.join((row['url'] or row['doc_id']).split())}", f"TextID: {number}"]
        entries = [entry for attitude in row["attitudes"] for entry in attitude["frames"]]
        for at, stored in enumerate(row["sentences"]):
            sentence = _split(stored, [] if at else entries)
            lines += [f"Sentence: {stored['number'] - 1}"] if at else []
            lines += _objects_and_attitudes(sentence, _labels(row), groups)
            lines += [] if at else [_frame_variant(sentence, entry) for entry in entries]
            lines.append(f"{'Text' if at else 'Title'}: {' '.join(sentence.words)}")
        yield "\n".join([*lines, ""]).encode()


def _objects_and_attitudes(
    sentence: _Sentence, labels: dict[tuple[str, str], str], groups: dict[str, int]
) -> Iterator[str]:
    for number, name in enumerate(sentence.names):
        group = groups.setdefault(name.entity, len(groups))
        place = f"b:({name.first},{name.stop - name.first}) oi:[{number}]"
        yield f"Object: '{name.entity.lower()}' {place} si:{{{group}}} d:ner t:[{name.type}] <AUTH>"
    for (subject, target), label in labels.items():
        if ends := _nearest(sentence, subject, target):
            places = f"oi:{[sentence.names.index(end) for end in ends]} si:{{{groups[subject]},{groups[target]}}}"
            yield f"Attitude: '{subject.lower()}'->'{target.lower()}' b:({1 if label == 'pos' else -1}) {places}"


def _frame_variant(title: _Sentence, entry: Row) -> str:
    first, stop = title.word_at[entry["start"]], title.word_at[entry["end"]]
    polarity = "pos" if (entry["polarity"] > 0) != entry["negated"] else "neg"  # the lexicon's, before any "не"
    words = " ".join(title.words[first:stop]).lower()
    return f"FrameVariant: {words} ({first}, {stop - first}) b:[a0->a1[{polarity}]] id:({entry['id']})"


def _opennre(rows: Iterable[Row]) -> Iterator[bytes]:
    for row in rows:
        labels = _labels(row)
        for sentence in map(_split, row["sentences"]):
            for pair in permutations(dict.fromkeys(name.entity for name in sentence.names), 2):
                head, tail = (
                    {"name": " ".join(sentence.words[end.first : end.stop]), "id": end.entity, "pos": end[:2]}
                    for end in _nearest(sentence, *pair)
                )
                relation = labels.get(pair, NO_RELATION)
                record = {"token": sentence.words, "h": head, "t": tail, "relation": relation, "doc_id": row["doc_id"]}
                yield orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)


def _labels(row: Row) -> dict[tuple[str, str], str]:
    return {(attitude["subject"], attitude["object"]): attitude["label"] for attitude in row["attitudes"]}


def _nearest(sentence: _Sentence, subject: str, target: str) -> tuple[_Name, ...]:
    """The closest two mentions of a pair, or none."""
    mentions = ([name for name in sentence.names if name.entity == entity] for entity in (subject, target))
    return min(product(*mentions), key=lambda ends: abs(ends[0].first - ends[1].first), default=())


def _split(sentence: Row, entries: Iterable[Row] = ()) -> _Sentence:
    """Cutting at the marked places first keeps each of them a whole number of words."""
    text = sentence["text"]
    cuts = {0, len(text)} | {place[edge] for place in (*sentence["mentions"], *entries) for edge in ("start", "end")}
    words: list[str] = []
    word_at = {0: 0}
    for start, end in pairwise(sorted(cuts)):
        words += _WORD.findall(clean(text[start:end]).text)
        word_at[end] = len(words)
    names = [_Name(word_at[m["start"]], word_at[m["end"]], m["type"], m["entity"]) for m in sentence["mentions"]]
    return _Sentence(words, names, word_at)
