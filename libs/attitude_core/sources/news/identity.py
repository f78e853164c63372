"""A document's `doc_id`.

Stores keep these ids, so any change here makes every stored document look new. docs/input.md states the rules.
"""

import re
from datetime import datetime
from hashlib import blake2b
from typing import NamedTuple
from urllib.parse import unquote

_URL = re.compile(
    r"(?:https?://[\w.-]+?(?=https?://))?"  # scrapers put the site's address before links that already have it
    r"(?:(?:https?:)?//(?:www\.)?(?P<host>[\w.-]+)|(?:www\.)?(?P<bare_host>(?:[\w-]+\.)+[^\W\d_]{2,}))"
    r"(?P<port>:\d+)?(?P<path>/[^?#]*)?(?:\?(?P<query>[^#]*))?(?:#(?P<fragment>.*))?",
    re.I,
)
_TRACKING = re.compile(r"(utm_\w+|fbclid|gclid|yclid|ysclid)=")
# An escaped delimiter means something else than a plain one, so only other escapes are undone.
_ESCAPED_DELIMITER = re.compile(r"%(2[356bf]|3[df])", re.I)
_CHANNEL_PAGE = re.compile(r"/(?:s/)?(?P<channel>c/\d+|\w+)(?P<post>/.+)?")
ID_SEPARATOR = "~"


class Address(NamedTuple):
    """`page` is None for the front page of a site or channel, which many records may share."""

    source: str
    page: str | None


def parse_url(url: str) -> Address | None:
    parts = _URL.fullmatch(url)
    if parts is None:
        return None
    host = (parts["host"] or parts["bare_host"]).lower()
    page = (parts["path"] or "").rstrip("/")
    if host in ("t.me", "telegram.me") and (telegram := _CHANNEL_PAGE.fullmatch(page)):
        host, page = f"t.me/{telegram['channel'].lower()}", telegram["post"] or ""
    if parts["query"] and (kept := [pair for pair in parts["query"].split("&") if pair and not _TRACKING.match(pair)]):
        page += "?" + "&".join(kept)
    # Live blogs and single-page sites tell their items apart by the fragment alone.
    if parts["fragment"]:
        page += "#" + parts["fragment"]
    if "%" in page:
        page = unquote(_ESCAPED_DELIMITER.sub(lambda escape: "%25" + escape[1].upper(), page), errors="surrogateescape")
    port = "" if parts["port"] in (None, ":80", ":443") else parts["port"]
    return Address(host, host + port + page if page else None)


def id_from_page(page: str) -> str:
    return _digest("url", page)


def id_from_source(source: str, own_id: str) -> str:
    return _digest("id", _squeeze(source).casefold(), own_id)


def id_from_content(title: str, text: str, source: str | None, date: datetime | None) -> str:
    """The same words from another outlet, or on another day, are another publication."""
    day = date.date().isoformat() if date else ""
    return _digest("text", _squeeze(source or "").casefold(), day, _squeeze(title), _squeeze(text))


def further_id(shared: str, version: int) -> str:
    """For a different article under a URL or id that is taken. `version` is that of its first record."""
    return f"{shared}{ID_SEPARATOR}{version % 2**64:016x}"


def shared_id(doc_id: str) -> str:
    return doc_id.partition(ID_SEPARATOR)[0]


def _squeeze(text: str) -> str:
    return " ".join(text.split())


def _digest(kind: str, *parts: str) -> str:
    # No part but the last can hold a line break, so different parts never give one string.
    content = "\n".join(parts).encode(errors="surrogatepass")
    return f"{kind}-{blake2b(content, digest_size=16).hexdigest()}"
