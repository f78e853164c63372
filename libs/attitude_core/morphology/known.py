"""Countries and major bodies, with their usual aliases. It lists no people."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple, cast

from babel import Locale

from attitude_core.morphology.analyzer import fold
from attitude_core.records import EntityType

# CLDR entries that are codes for software, not places that news names.
_NOT_PLACES = frozenset({"EZ", "QO", "XA", "XB", "ZZ"})
_KEY_PART = re.compile(r"[^\W_]+|[+#]")
_ENDING = re.compile(r"(?:[ое]м|[аеиоуыюяй]+)\b")


class Known(NamedTuple):
    name: str
    type: EntityType
    spelling: str  # of the alias that was looked up
    is_body: bool = False  # a kind of body that many countries have
    country: str | None = None  # that a state body acts for


def name_key(name: str) -> str:
    """Equal for names that differ only in letter case, ё, quotes or hyphens."""
    if name.isalpha():
        return fold(name)
    if name.replace(" ", "").isalpha():
        return " ".join(fold(name).split())
    return " ".join(_KEY_PART.findall(fold(unicodedata.normalize("NFC", name))))


def known_name(name: str) -> str | None:
    known = known_names().get(name_key(name))
    return known.name if known else None


def entity_key(name: str) -> str:
    """One key for a name in any letter case, and for all the built-in aliases of a country or body."""
    return name_key(known_name(name) or name)


def compound_name(name: str) -> str | None:
    """A listed name of two parts that both decline, in any case: "Боснии и Герцеговины"."""
    return _compounds().get(_ENDING.sub("", name_key(name))) if not name.isalpha() else None


@cache
def _compounds() -> dict[str, str]:
    compounds = {key: known for key, known in known_names().items() if re.search(" [и—] ", known.spelling)}
    return {_ENDING.sub("", key): known.name for key, known in compounds.items() if known.type == "LOC"}


def names_one_entity(name: str) -> bool:
    """Such a name is never short for another: САР is not the initials of something else."""
    known = known_names().get(name_key(name))
    return known is not None and not known.is_body


@cache
def known_names() -> dict[str, Known]:
    table = {
        name_key(name): Known(name, "LOC", name)
        for code, name in Locale("ru").territories.items()
        if code.isalpha() and code not in _NOT_PLACES and "о-в" not in name and "(" not in name
    }
    for kind, (name,), aliases, country in read_table("known_names.tsv", 3):
        known = Known(name, cast(EntityType, "ORG" if kind == "BODY" else kind), name, kind == "BODY", *country)
        table |= {name_key(alias): known._replace(spelling=alias) for alias in (name, *aliases)}
    return table


def read_table(name: str, columns: int) -> Iterator[tuple[Any, ...]]:
    """Each row's kind, and then the values in each of its columns."""
    for line in files("attitude_core").joinpath("data", name).read_text("utf-8").splitlines():
        if not line.startswith("#"):
            kind, *cells = line.split("\t") + [""] * columns
            yield kind, *(cell.split("|") if cell else [] for cell in cells[:columns])
