"""RuSentRel: analytical articles with entities, synonyms and the attitudes of each article."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import cast

from attitude_core.errors import AttitudesError
from attitude_core.morphology.analyzer import lemma
from attitude_core.records import EntityType, Label
from attitude_core.sources.corpora.folder import corpus_file, read_text
from attitude_core.sources.corpora.labelled import LabelledDocument, LabelledMention, LabelledSentence
from attitude_core.splits import RUSENTREL_DOCUMENTS, RUSENTREL_SPLITS

_LINE = re.compile(r"^(?:\{Author, Unknown\})?[ \t]*([^\r\n]*)", re.MULTILINE)
_MENTION = re.compile(r"T\d+\t(PER|ORG|LOC|GEOPOLIT) (\d+) (\d+)\t(.*)")


class Synonyms:
    """The corpus's synonym groups. A group goes by one of its names."""

    def __init__(self) -> None:
        lines = [line.split(",") for line in read_text(corpus_file("rusentrel", "synonyms.txt")).splitlines()]
        # A name on several lines belongs to the last of them.
        members = {_lemmas(name): (group, name.strip()) for group, names in enumerate(lines) for name in names}
        members.pop("", None)
        group_names = dict(reversed(members.values()))
        self._entities = {key: group_names[group] for key, (group, _) in members.items()}

    def entity(self, name: str) -> str | None:
        return self._entities.get(_lemmas(name))


def read_rusentrel() -> Iterator[LabelledDocument]:
    synonyms = Synonyms()
    for number in RUSENTREL_DOCUMENTS:
        texts, answers = ("test", "etalon") if number in RUSENTREL_SPLITS["test"] else ("train", "train")
        text = read_text(corpus_file("rusentrel", f"{texts}/art{number}.txt"))
        mentions = sorted(_mentions(corpus_file("rusentrel", f"{texts}/art{number}.ann"), text, synonyms))
        sentences = []
        for line in _LINE.finditer(text):
            start, end = line.span(1)
            inside = [m._replace(start=m.start - start, end=m.end - start) for m in mentions if start <= m.start < end]
            if line[1].strip():
                sentences.append(LabelledSentence(line[1], inside))
        attitudes = _attitudes(corpus_file("rusentrel", f"{answers}/art{number}.opin.txt"), synonyms)
        yield LabelledDocument(str(number), sentences, attitudes, {})


def _mentions(path: Path, text: str, synonyms: Synonyms) -> Iterator[LabelledMention]:
    for number, line in enumerate(read_text(path).splitlines(), 1):
        match = _MENTION.fullmatch(line)
        if match and text[int(match[2]) : int(match[3])] == match[4]:
            entity_type = cast(EntityType, match[1].replace("GEOPOLIT", "LOC"))
            # The protocol ignores names outside the synonym list, so they are masked but make no pairs.
            yield LabelledMention(int(match[2]), int(match[3]), entity_type, synonyms.entity(match[4]) or "")
        elif line.strip():
            raise AttitudesError(
                f"{path}, line {number}: {line!r} marks no such name in the text. "
                "Offsets count \\r\\n as two characters, so the text's line ends must be as published."
            )


def _attitudes(path: Path, synonyms: Synonyms) -> dict[tuple[str, str], Label]:
    found: dict[tuple[str, str], Label] = {}
    for line in read_text(path).splitlines():
        cells = [cell.strip() for cell in line.split(",")]
        if len(cells) > 2 and cells[2] in ("pos", "neg"):
            subject, target = synonyms.entity(cells[0]), synonyms.entity(cells[1])
            if subject and target and subject != target:
                found.setdefault((subject, target), cast(Label, cells[2]))
    return found


def _lemmas(name: str) -> str:
    return " ".join(map(lemma, re.findall(r"\w+", name.lower())))
