"""A saved web page, which is one article among menus and advertisements."""

import re
import warnings
from collections.abc import Iterator
from functools import partial

from attitude_core.io.faults import Fault, FileError
from attitude_core.limits import MAX_RECORD_BYTES
from attitude_core.sources.news.probe import Probe, ReadRows
from attitude_core.sources.news.records import Row

_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml")
# A page under one of these names is a download that failed, or a table.
_OTHER_SUFFIXES = (".csv", ".tsv", ".xls", ".xlsx", ".xml", ".rss", ".atom", ".txt", ".zip", ".tar")
_START = re.compile(r"\s*<(!doctype html|html)", re.I)
_SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)(http\S+)")
_TELEGRAM_EXPORT = re.compile(r'class="page_wrap".*class="page_header"', re.S)
# An extensive search would take the year of the copyright for the date.
_DATE_SEARCH = {
    "max_date": None,
    "original_date": True,
    "extensive_search": False,
    "outputformat": "%Y-%m-%dT%H:%M:%S%z",
}


def recognize(probe: Probe) -> ReadRows | None:
    if probe.suffix in _SUFFIXES or (probe.suffix not in _OTHER_SUFFIXES and _START.match(probe.head)):
        return partial(_read_page, probe)
    return None


def _read_page(probe: Probe) -> Iterator[Row | Fault]:
    warnings.filterwarnings("ignore", "SOCKS support")  # trafilatura can download too, which is not used here
    from trafilatura import bare_extraction

    if _TELEGRAM_EXPORT.search(probe.head):
        raise FileError("is a Telegram export in HTML. Make it again with JSON as the format.")
    page = bare_extraction(
        probe.read_markup(MAX_RECORD_BYTES),
        with_metadata=True,
        include_comments=False,
        date_extraction_params=dict(_DATE_SEARCH),
    )
    if page is None or isinstance(page, dict):
        yield Fault(1, "empty", "no article was found in the page", probe.head)
        return
    saved_from = _SAVED_FROM.search(probe.head)
    url = page.url or (saved_from[1] if saved_from else None)
    text = (page.text or "").removeprefix(f"{page.title}\n")
    yield Row(1, {"title": page.title, "text": text, "url": url, "date": page.date}, fixed=True)
