"""Which column holds what."""

from collections.abc import Iterable
from typing import NamedTuple

from attitude_core.io.delimited import fold_heading
from attitude_core.io.faults import FileError
from attitude_core.sources.options import ReadOptions

# In order of preference. Row numbers (№, index) are not ids: they start again in every file.
USUAL_NAMES = {
    "text": "text, content, body, full text, article text, article body, news text, maintext, article, "
    "текст, полный текст, текст новости, текст статьи, текст сообщения, текст публикации, текст поста, "
    "содержание, содержимое, контент, статья, новость, сообщение",
    "title": "title, headline, heading, header, заголовок, заголовок новости, заголовок статьи, заглавие, название",
    "url": "url, link, permalink, href, uri, article url, web url, ссылка, ссылка на новость, ссылка на статью, "
    "ссылка на публикацию, адрес",
    "date": "published at, published, pub date, publish date, publication date, date published, published date, "
    "date publish, date, datetime, timestamp, created at, created, дата публикации, дата и время публикации, "
    "дата и время, дата время, дата выхода, дата новости, дата, опубликовано, time, время публикации, время",
    "time": "time, время публикации, время",
    "source": "source, source name, outlet, publisher, channel, site, domain, "
    "источник, издание, сми, название сми, канал, сайт",
    "id": "id, doc id, document id, article id, news id, post id, message id, guid, uuid, идентификатор, ид",
}


class Columns(NamedTuple):
    """For each role, a file's columns that can fill it. The first that has a value in a record is used."""

    text: tuple[str, ...]
    title: tuple[str, ...]
    url: tuple[str, ...]
    date: tuple[str, ...]
    time: tuple[str, ...]
    source: tuple[str, ...]
    id: tuple[str, ...]

    def names(self) -> set[str]:
        return {name for role in self for name in role}


_USUAL = {role: [fold_heading(name) for name in names.split(", ")] for role, names in USUAL_NAMES.items()}


def find_columns(names: Iterable[str], options: ReadOptions) -> Columns:
    by_fold: dict[str, list[str]] = {}
    for name in names:
        by_fold.setdefault(fold_heading(name), []).append(name)
    chosen = _chosen(options)
    taken = {fold_heading(name) for name in chosen.values()}

    def find(role: str) -> tuple[str, ...]:
        if role in chosen:
            alike = by_fold.get(fold_heading(chosen[role]), [])
            return tuple([name for name in alike if name == chosen[role]] or alike)
        return tuple(name for usual in _USUAL[role] if usual not in taken for name in by_fold.get(usual, ()))

    return Columns(*map(find, Columns._fields))


def is_news_header(names: Iterable[str], options: ReadOptions) -> bool:
    """One known name alone may be a word of prose."""
    columns = find_columns(names, options)
    return bool(columns.text) and len(columns.names()) > 1


def missing_role(columns: Columns, options: ReadOptions) -> str | None:
    return next((role for role in ("text", *_chosen(options)) if not getattr(columns, role)), None)


def require_columns(names: Iterable[str], options: ReadOptions) -> Columns:
    names = list(names)
    columns = find_columns(names, options)
    if role := missing_role(columns, options):
        chosen = _chosen(options).get(role)
        lacks = f"no column {chosen!r}" if chosen else "no text column"
        raise FileError(f"has {lacks}. Its columns are: {listed(names)}. Name the right one with --{role}-column.")
    return columns


def listed(names: Iterable[str]) -> str:
    return ", ".join(repr(name[:40]) for name in list(names)[:60]) or "none"


def _chosen(options: ReadOptions) -> dict[str, str]:
    return {role: name for role in Columns._fields if (name := getattr(options, f"{role}_column", None))}
