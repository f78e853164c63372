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
_END = re.compile(r"</(?:rss|feed|rdf:RDF)>")
# Russian outlets give the whole article in tags that Yandex and Rambler ask for. feedparser knows `fullitem`.
_FULL_TEXT = re.compile(r"(</?)(?:(?:\w+:)?full-?text|turbo:content)(?=[\s/>])")
# It would take a picture's caption for the item's text.
_CAPTION = re.compile(r"(</?)media:(?:description|title)(?=[\s/>])")


def recognize(probe: Probe) -> ReadRows | None:
    return partial(probe.read_markup, MAX_FEED_BYTES, _read_feed) if _START.match(probe.head) else None


def _read_feed(text: str) -> Iterator[Row | Fault]:
    import feedparser

    text = _CAPTION.sub(r"\1caption", _FULL_TEXT.sub(r"\1fullitem", text.strip()))
    feed = feedparser.parse(
        io.BytesIO(text.encode()),  # it would take a string for an address to fetch
        response_headers={"content-type": "application/xml; charset=utf-8"},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    last = max(text.rfind("<item"), text.rfind("<entry"), 0)
    is_whole = _END.search(text, last) is not None
    for position, entry in enumerate(feed.entries if is_whole else feed.entries[:-1], 1):
        yield Row(position, _fields(entry, feed.feed), fixed=True)
    if not is_whole:
        raise FileError("is a feed that is cut short. Download it again.")


def _fields(entry: Any, feed: Any) -> dict[str, Any]:
    texts = [*(part.value for part in entry.get("content", ())), entry.get("summary")]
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
