"""A saved RSS or Atom feed."""

import io
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from attitude_core.io.faults import Fault, FileError
from attitude_core.limits import MAX_FEED_BYTES
from attitude_core.sources.news.probe import Probe, ReadRows
from attitude_core.sources.news.records import Row

_START = re.compile(r"\s*(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE[^>]*>\s*)*+<(?:rss|feed|rdf:RDF)[\s>]", re.S)
_END = re.compile(rb"</(?:rss|feed|rdf:RDF)>\s*(?:<!--.*-->)?[\s\0\x1a]*$", re.S)
# Russian outlets give the whole article in tags that Yandex and Rambler ask for.
_FULL_TEXTS = ("yandex_full-text", "full-text", "rambler_fulltext", "rbc_news_full-text", "turbo_content")


def recognize(probe: Probe) -> ReadRows | None:
    return partial(_read_feed, probe) if _START.match(probe.head) else None


def _read_feed(probe: Probe) -> Iterator[Row | Fault]:
    import feedparser

    content, headers = probe.read_markup(MAX_FEED_BYTES), {}
    if isinstance(content, str):
        content, headers = content.encode(), {"content-type": "application/xml; charset=utf-8"}
    # It is given a stream, since it would take a string for an address to fetch.
    feed = feedparser.parse(
        io.BytesIO(content.strip()), response_headers=headers, sanitize_html=False, resolve_relative_uris=False
    )
    is_whole = _END.search(content[-2000:]) is not None
    for position, entry in enumerate(feed.entries if is_whole else feed.entries[:-1], 1):
        yield Row(position, _fields(entry, feed.feed), fixed=True)
    if not is_whole:
        raise FileError("is a feed that is cut short. Download it again.")


def _fields(entry: Any, feed: Any) -> dict[str, Any]:
    texts = [*map(entry.get, _FULL_TEXTS), *(part.value for part in entry.get("content", ())), entry.get("summary")]
    link = entry.get("link", "")
    has_site = link.startswith("http")
    return {
        "title": entry.get("title"),
        "text": max((text for text in texts if isinstance(text, str)), key=len, default=""),
        "url": link if has_site else None,
        "date": entry.get("published") or entry.get("updated"),
        "source": None if has_site else feed.get("title"),
        "id": entry.get("id"),
        "tags": [tag.term for tag in entry.get("tags", ())],
    }
