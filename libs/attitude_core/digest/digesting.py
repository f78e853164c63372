"""From a store to a digest."""

import re
from dataclasses import replace
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from attitude_core.digest.news import find_news
from attitude_core.digest.text import as_markdown
from attitude_core.digest.window import Window, find_window
from attitude_core.errors import AttitudesError
from attitude_core.export.selection import Selection
from attitude_core.io.sheets import decode, naming_file
from attitude_core.store import Store
from attitude_core.store.views.aliases import read_aliases
from attitude_core.store.views.names import count_names, entity_columns
from attitude_core.store.views.reading import read_columns


class Digest(NamedTuple):
    markdown: str
    unused_aliases: list[str]


def make_digest(
    store: Store, selection: Selection, timezone: str, aliases: Path | None, watch: Path | None, limit: int, past: int
) -> Digest:
    """It has up to `limit` pairs under each heading, and compares with about `past` documents."""
    if selection.until and not selection.since:
        raise AttitudesError("--until needs --since. Without both, a digest is of the last run.")
    if watch:
        selection = replace(selection, entities=(*selection.entities, *read_watch_list(watch)))
    rules = read_aliases(aliases)
    window, share = find_window(store, Window(timezone, selection.since, selection.until), past)
    named = share if window.is_cut else store
    counts = count_names(read_columns(named, entity_columns(selection.level)), selection.level)
    view, *_, unused, unmatched = selection.resolve(store, counts, rules, timezone, share if window.is_cut else None)
    return Digest(as_markdown(find_news(share, window, view, limit), selection, unmatched), unused)


def days_ago(text: str, timezone: str) -> date | None:
    """The day that "today", "yesterday", "7d" or "2w" stands for."""
    words = text.strip().lower()
    if not (found := re.fullmatch(r"(\d{1,4})([dw])", {"today": "0d", "yesterday": "1d"}.get(words, words))):
        return None
    return datetime.now(ZoneInfo(timezone)).date() - timedelta(days=int(found[1]) * (7 if found[2] == "w" else 1))


def read_watch_list(path: Path) -> list[str]:
    """A name on each line. A spreadsheet that saves one column may add quotes and separators."""
    if not path.is_file():
        raise AttitudesError(f"There is no watch list at {path}.")
    with naming_file(path):
        lines = [" ".join(line.split()).strip(' ",;') for line in decode(path.read_bytes()).splitlines()]
    if not (names := [line for line in lines if line and not line.startswith(("#", "sep="))]):
        raise AttitudesError(f"{path} has no names. Write one on each line.")
    return names
