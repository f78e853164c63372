"""RuAttitudes' text format, v1.1 and v2.0: titles and sentences labelled by distant supervision."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path

from attitude_core.errors import AttitudesError
from attitude_core.records import EntityType, Label
from attitude_core.sources.corpora.folder import corpus_file
from attitude_core.sources.corpora.labelled import LabelledDocument, LabelledMention, LabelledSentence

SEPARATOR = "-----------"
_OBJECT = re.compile(
    r"'(.*)' b:\((\d+),([1-9]\d*)\) oi:\[(\d+)\] si:\{(-?\d+)\}(?: d:\w+)?(?: t:\[(\w*)\])?\s*(<AUTH>)?"
)
_ATTITUDE = re.compile(r".* b:\((-?1)\) oi:\[(\d+), ?(\d+)\].*")
# v2.0 also marks dates, nationalities and the like, which are not entities here.
_TYPES: dict[str, EntityType] = {"PER": "PER", "PERSON": "PER", "ORG": "ORG", "LOC": "LOC", "GPE": "LOC"}
_SEPARATOR = re.compile(r"-{8,}")
# Versions differ in the keys that they add, such as `SentencesCount`, so any other `Key: value` is passed over.
_OTHER_LINE = re.compile(r"(?!Object:|Attitude:)[A-Z][A-Za-z]+:|\s*$")


def read_ruattitudes(path: Path | None = None) -> Iterator[LabelledDocument]:
    """`path` is a text file or a zip of one; by default, the published collection."""
    path = path or corpus_file("ruattitudes", "collection.zip")
    try:
        if path.suffix.lower() == ".zip":
            with (
                zipfile.ZipFile(path) as archive,
                archive.open(max(archive.infolist(), key=lambda m: m.file_size)) as file,
            ):
                yield from _documents(io.TextIOWrapper(file, "utf-8-sig", newline="\n"))
        else:
            with path.open(encoding="utf-8-sig", newline="\n") as lines:
                yield from _documents(lines)
    except (ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise AttitudesError(f"{path} is not a UTF-8 file in RuAttitudes' format: {error}") from error


def _documents(lines: Iterable[str]) -> Iterator[LabelledDocument]:
    document = LabelledDocument("0", [], {}, {})
    objects: list[re.Match[str]] = []
    attitudes: list[re.Match[str]] = []
    for number, line in enumerate(lines, 1):
        key, _, value = (part.strip() for part in line.partition(":"))
        if _SEPARATOR.fullmatch(key):
            if document.sentences:
                yield document
                document = LabelledDocument(str(int(document.id) + 1), [], {}, {})
        elif key == "Object" and (match := _OBJECT.fullmatch(value)):
            objects.append(match)
        elif key == "Attitude" and (match := _ATTITUDE.fullmatch(value)):
            attitudes.append(match)
        elif key in ("Title", "Text"):
            try:
                # Single spaces part the words, some of which are or hold other white space.
                _add_sentence(document, line.rstrip("\r\n").partition(": ")[2].split(" "), objects, attitudes)
            except LookupError as error:
                raise ValueError(f"line {number}: an object or an attitude points outside the sentence") from error
            objects, attitudes = [], []
        elif not _OTHER_LINE.match(line):
            raise ValueError(f"line {number}: {line.strip()[:80]!r}")
    if objects or attitudes:
        raise ValueError("it is cut short, since its last objects have no sentence")
    if document.sentences:
        yield document


def _add_sentence(
    document: LabelledDocument, words: list[str], objects: list[re.Match[str]], attitudes: list[re.Match[str]]
) -> None:
    starts = [0, *accumulate(len(word) + 1 for word in words)]
    entities = {match[4]: match[1] if match[5] == "-1" else f"#{match[5]}" for match in objects}
    ends = {end for attitude in attitudes for end in attitude.groups()[1:]}
    mentions = []
    for match in objects:
        first, stop = int(match[2]), int(match[2]) + int(match[3])
        # The corpus's tagger also took some verbs and page furniture for names.
        if match[4] in ends or (match[6] in _TYPES and not words[first].islower()):
            mentions.append(
                LabelledMention(starts[first], starts[stop] - 1, _TYPES.get(match[6], "LOC"), entities[match[4]])
            )
    document.sentences.append(LabelledSentence(" ".join(words), mentions))
    for attitude in attitudes:
        label: Label = "pos" if attitude[1] == "1" else "neg"
        if entities[attitude[2]] != entities[attitude[3]]:
            document.attitudes.setdefault((entities[attitude[2]], entities[attitude[3]]), label)
