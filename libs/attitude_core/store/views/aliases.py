"""A user's alias file: two columns, the alias and the name to show in its place."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from attitude_core.errors import AttitudesError
from attitude_core.io.faults import FileError
from attitude_core.io.sheets import naming_file, read_list
from attitude_core.morphology.known import entity_key, name_key

_HEADINGS = {
    "alias": {"alias", "aliases", "from", "псевдоним", "псевдонимы", "синоним", "синонимы", "вариант", "алиас"},
    "name": {"name", "entity", "canonical", "to", "имя", "название", "сущность"},
}
_FORMAT = "Each row needs an alias and a name, as in: Кремль,Россия"


class AliasRule(NamedTuple):
    line: int
    alias: str
    name: str

    def __str__(self) -> str:
        return f"line {self.line} ({self.alias} → {self.name})"


@dataclass(frozen=True)
class Aliases:
    """Both maps are by `entity_key`. `spellings` holds the rules whose two sides are one entity, as Россия → РФ.

    `kept` holds the names that are their own aliases, as Орлов → Орлов, and so are joined to no other.
    """

    rules: dict[str, AliasRule] = field(default_factory=dict)
    spellings: dict[str, AliasRule] = field(default_factory=dict)
    kept: set[str] = field(default_factory=set)

    def undo(self, stored: str, joined: str) -> bool:
        """Whether the file says what a stored name is, and so overrules its join with another."""
        key = entity_key(stored)
        is_named = key in self.rules or key in self.spellings or key in self._kept_keys
        return stored in self.kept or (is_named and key != entity_key(joined))

    @cached_property
    def _kept_keys(self) -> set[str]:
        return set(map(entity_key, self.kept))

    def spelled(self, name: str) -> str:
        rule = self.spellings.get(entity_key(name)) if self.spellings else None
        return rule.name if rule else name

    def chain(self, key: str) -> list[AliasRule]:
        """The rules that lead from an entity to its final name."""
        chain: list[AliasRule] = []
        while rule := self.rules.get(key):
            if rule in chain:
                circle = ", ".join(map(str, chain[chain.index(rule) :]))
                raise FileError(f"goes round in a circle: {circle}. Remove one of these lines.")
            chain.append(rule)
            key = entity_key(rule.name)
        return chain


def read_aliases(path: Path | None) -> Aliases:
    if path is None:
        return Aliases()
    if not path.is_file():
        raise AttitudesError(f"There is no alias file at {path}.")
    with naming_file(path):
        return _check(
            [AliasRule(line, *cells) for line, cells in read_list(path.read_bytes(), _HEADINGS, _is_row, _FORMAT)]
        )


def _is_row(cells: Sequence[str]) -> bool:
    return all(map(name_key, cells[:2])) and not any(cells[2:])


def _check(rules: list[AliasRule]) -> Aliases:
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
            aliases.kept.add(rule.name)
            continue
        if not agrees:
            conflicts.append(f"{earlier} and {rule}")
    if conflicts:
        raise FileError(f"gives one entity two names: {'; '.join(conflicts[:10])}. Keep one line of each pair.")
    for key in aliases.rules:
        aliases.chain(key)
    return aliases
