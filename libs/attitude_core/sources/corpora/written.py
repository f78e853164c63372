"""Invented sentences in data/written, which a language model wrote around RuSentiFrames' predicates and labelled.

The grammar's sentences are regular. These are as long and as crowded with bystanders as real news.
"""

import re
from collections.abc import Iterator
from importlib.resources import files
from typing import cast

from attitude_core.morphology.forms import dictionary_forms
from attitude_core.records import EntityType, Label
from attitude_core.sources.corpora.labelled import LabelledDocument, LabelledMention, LabelledSentence, Tone

_TYPES: dict[str, EntityType] = {"{}": "PER", "[]": "LOC", "<>": "ORG"}
_NAME = re.compile(r"([{\[<])([a-z]) ([^{}\[\]<>]+)([}\]>])")
_BEFORE_A_PERSON = re.compile(r"(?<= )[а-яё]+(?= \{)")
_LABEL = re.compile(r"([a-z])([+-])([a-z]?)")


def read_written() -> Iterator[LabelledDocument]:
    for file in sorted(files("attitude_core").joinpath("data/written").iterdir(), key=lambda file: file.name):
        for number, line in enumerate(file.read_text("utf-8").splitlines(), 1):
            if line and not line.startswith("#"):
                yield parse_line(f"{file.name}:{number}", line if number % 3 else _with_title_marked(line))


def _with_title_marked(line: str) -> str:
    """In "блогера Петрова осудили" the tone is the name's. RuSentNE also asks about the title, and calls it neutral."""
    for match in _BEFORE_A_PERSON.finditer(line):
        if any({"NOUN", "anim"} <= form.grammemes for form in dictionary_forms(match[0])[:1]):
            return f"{line[: match.start()]}{{z {match[0]}}}{line[match.end() :]}"
    return line


def parse_line(document_id: str, line: str) -> LabelledDocument:
    """`{a Петров} осудил [b Чили] в <c ООН>. => a-b b-`: a is against b, b is in a bad light, the rest is neutral."""
    marked, _, labels = line.partition(" =>")
    text, mentions, cursor = "", [], 0
    for match in _NAME.finditer(marked):
        opening, entity, name, closing = match.groups()
        if opening + closing not in _TYPES:
            raise ValueError(f"{document_id}: the brackets of {match[0]} differ")
        text += marked[cursor : match.start()]
        mentions.append(LabelledMention(len(text), len(text) + len(name), _TYPES[opening + closing], entity))
        text, cursor = text + name, match.end()
    text += marked[cursor:]
    if not mentions or re.search(r"[{}\[\]<>]", text):
        raise ValueError(f"{document_id}: no name, or a stray bracket")

    attitudes: dict[tuple[str, str], Label] = {}
    sentiments: dict[str, Tone] = {mention.entity: "neu" for mention in mentions}
    for label in labels.split():
        parts = _LABEL.fullmatch(label)
        if not parts or parts[1] == parts[3] or not {parts[1], parts[3]} <= {*sentiments, ""}:
            raise ValueError(f"{document_id}: the label {label!r} does not fit the names")
        sign = cast(Label, "pos" if parts[2] == "+" else "neg")
        if parts[3]:
            attitudes[parts[1], parts[3]] = sign
        else:
            sentiments[parts[1]] = sign
    return LabelledDocument(document_id, [LabelledSentence(text, mentions)], attitudes, sentiments)
