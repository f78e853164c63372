"""What is kept of a record besides its article, without the personal details that archives carry along."""

import re
from collections.abc import Collection
from typing import Any

MAX_COLUMNS = 30
MAX_VALUE_CHARS = 300
LIST_SEPARATOR = "; "

_PRIVATE_NAME = (
    r"\w*(?:phone|e_?mail|passw|passport|secret|token|cookie|session|credential|signature|api_?key|access_?(?:key|hash)"
    r"|latitude|longitude|location|coordinat|address|vcard|place_name|телефон|почта|парол|паспорт|токен|координат"
    r"|широта|долгота|адрес|геолок|местополож)\w*"
    r"|(?:\w+_)?(?:tel|mobile|contact|key|pwd|auth|authorization|ip|geo|gps|lat|lon|lng|long|place|тел)(?:_\w+)?"
)
_PRIVATE_COLUMN = re.compile(_PRIVATE_NAME, re.I)
_PRIVATE_FIELD = re.compile(rf'("(?:{_PRIVATE_NAME})"\s*:\s*)(?:"(?:[^"\\]|\\.)*"?|-?[\d.]+|\[[-\d.,\s]*\]?)', re.I)
_PRIVATE_VALUE = re.compile(
    r"(?<![\w/.-])(?:\+\d{1,3}|[78])[ (-]{0,2}\d{2,3}[ )-]{0,2}\d{3}[ -]?\d\d[ -]?\d\d(?!\d)"  # a phone number
    r"|(?<![\d.])-?\d{1,2}\.\d{4,}[,; ]+-?\d{1,3}\.\d{4,}"  # a point on the map
    r"|(?<![\w.+-])[\w.+-]{1,64}@[\w-]+\.[\w.]+"  # an e-mail address, or a password in a URL
    r"|(?<=[?&])[\w-]*(?:token|sig|signature|key|secret|password)=[^&\s\"]+",
    re.I,
)


def is_private_column(name: str) -> bool:
    return _PRIVATE_COLUMN.fullmatch(re.sub(r"\W+|(?<=[a-z])(?=[A-Z])", "_", name)) is not None


def other_columns(fields: dict[str, Any], names: Collection[str]) -> dict[str, str]:
    """The short values among these columns, as text."""
    kept = {}
    for name in names:
        value = fields[name]
        items = value[:MAX_VALUE_CHARS] if isinstance(value, list) else [value]
        text = LIST_SEPARATOR.join(filter(None, map(_as_text, items)))
        if 0 < len(text) <= MAX_VALUE_CHARS and not _PRIVATE_VALUE.search(text):
            kept[name] = text.encode(errors="replace").decode()
            if len(kept) == MAX_COLUMNS:
                break
    return kept


def without_personal_details(record: str) -> str:
    """A rejected record may be broken anywhere, so it is searched as text."""
    return _PRIVATE_VALUE.sub("…", _PRIVATE_FIELD.sub(r'\1"…"', record))


def _as_text(value: Any) -> str:
    if isinstance(value, dict):
        value = value.get("name") or value.get("title") or value.get("term")
    if isinstance(value, float):  # pandas writes whole numbers so; fractions are no use as labels
        return str(int(value)) if value.is_integer() else ""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).strip() if isinstance(value, str | int) else ""
