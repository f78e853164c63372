"""A user's alias file: two columns, the alias and the name to show in its place."""

import io
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from attitude_core.entities.joining import name_key
from attitude_core.errors import AttitudesError
from attitude_core.morphology.known import entity_key
from attitude_core.sources.news.columns import fold
from attitude_core.sources.news.delimited import Header, find_header, read_cells, without_comments
from attitude_core.sources.news.records import Fault, FileError
from attitude_core.sources.news.streams import HEAD_BYTES, detect_encoding

_ALIAS_HEADINGS = {"alias", "aliases", "from", "псевдоним", "псевдонимы", "синоним", "синонимы", "вариант", "алиас"}
_NAME_HEADINGS = {"name", "entity", "canonical", "to", "имя", "название", "сущность"}

_FORMAT = "Each row needs an alias and a name, as in: Кремль,Россия"


class Rule(NamedTuple):
    line: int
    alias: str
    name: str

    def __str__(self) -> str:
        return f"line {self.line} ({self.alias} → {self.name})"


@dataclass(frozen=True)
class Aliases:
    """Both maps are by `entity_key`. `spellings` holds the rules whose two sides are one entity, as Россия → РФ."""

    rules: dict[str, Rule] = field(default_factory=dict)
    spellings: dict[str, Rule] = field(default_factory=dict)

    def chain(self, key: str) -> list[Rule]:
        """The rules that lead from an entity to its final name."""
        chain: list[Rule] = []
        while rule := self.rules.get(key):
            if rule in chain:
                circle = ", ".join(map(str, chain[chain.index(rule) :]))
                raise FileError(f"goes round in a circle: {circle}. Remove one of these lines.")
            chain.append(rule)
            key = entity_key(rule.name)
        return chain


def read_aliases(path: Path) -> Aliases:
    if not path.is_file():
        raise AttitudesError(f"There is no alias file at {path}.")
    try:
        return _check(_read_rules(path.read_bytes()))
    except FileError as error:
        raise AttitudesError(f"{path} {error}") from None


def _read_rules(content: bytes) -> list[Rule]:
    text = content.decode(detect_encoding(content[:HEAD_BYTES]), "replace").lstrip("\ufeff")
    if "\0" in text.rstrip("\0"):
        raise FileError("is not a text file. Save the sheet as CSV.")
    if "\ufffd" in text:
        line = text.count("\n", 0, text.index("\ufffd")) + 1
        raise FileError(f"has a letter in line {line} that can't be read. Save the file as UTF-8.")
    text = unicodedata.normalize("NFC", text)  # macOS may save й as two characters
    text = without_comments(text)
    header, alias_column, name_column = _layout(text)
    rules = []
    for row in read_cells(io.StringIO(text, newline=""), header):
        if isinstance(row, Fault):
            raise FileError(f"can't be read at line {row.position}, {row.record.strip()[:80]!r}. {_FORMAT}")
        line, cells, raw = row
        rule = Rule(line, " ".join(cells[alias_column].split()), " ".join(cells[name_column].split()))
        if not name_key(rule.alias) or not name_key(rule.name):
            raise FileError(f"lacks a name in line {line}, {raw.strip()[:80]!r}. {_FORMAT}")
        rules.append(rule)
    return rules


def _layout(text: str) -> tuple[Header, int, int]:
    """The header, and the columns of the alias and the name. With no header they are the only two, in that order."""

    def columns(names: list[str]) -> list[int]:
        places = {fold(name): place for place, name in enumerate(names)}
        found = ([places[name] for name in known if name in places] for known in (_ALIAS_HEADINGS, _NAME_HEADINGS))
        return [min(candidates) for candidates in found if candidates]

    header = find_header(text, lambda names: len(columns(names)))
    if len(places := columns(header.names)) == 2:
        return header, places[0], places[1]
    if places:
        raise FileError(f"has a header in line {header.line} that lacks a column. Name the columns alias and name.")
    first_pair = find_header(text, lambda names: sum(map(bool, names)) == 2)
    return first_pair._replace(line=0, names=["alias", "name"]), 0, 1


def _check(rules: list[Rule]) -> Aliases:
    aliases = Aliases()
    conflicts = []
    for rule in rules:
        key, target = entity_key(rule.alias), entity_key(rule.name)
        if key != target:
            earlier = aliases.rules.setdefault(key, rule)
            agrees = entity_key(earlier.name) == target
        elif rule.alias != rule.name:
            earlier = aliases.spellings.setdefault(key, rule)
            agrees = earlier.name == rule.name
        else:
            continue
        if not agrees:
            conflicts.append(f"{earlier} and {rule}")
    if conflicts:
        raise FileError(f"gives one entity two names: {'; '.join(conflicts[:10])}. Keep one line of each pair.")
    for key in aliases.rules:
        aliases.chain(key)
    return aliases
