"""A saved web page, which is one article among menus and advertisements."""

import re
import warnings
from collections.abc import Iterator
from functools import partial

from attitude_core.io.encodings import HEAD_BYTES
from attitude_core.io.faults import Fault, FileError
from attitude_core.limits import MAX_RECORD_BYTES
from attitude_core.sources.news.columns import is_news_header
from attitude_core.sources.news.identity import parse_url
from attitude_core.sources.news.probe import Probe, ReadRows
from attitude_core.sources.news.records import Row
from attitude_core.sources.options import ReadOptions

_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml")
# A page under one of these names is a download that failed, or a table.
_OTHER_SUFFIXES = (".csv", ".tsv", ".xls", ".xlsx", ".xml", ".rss", ".atom", ".txt", ".zip", ".tar")
_START = re.compile(r"\s*<(!doctype html|html)", re.I)
_SAVED_FROM = re.compile(r"(?:<!-- saved from url=\(\d+\)|saved with SingleFile\s+url: )(http\S+)")
_FIRST_ROW = re.compile(r"<tr\b.{,5000}?</tr>", re.I | re.S)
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
        return partial(probe.read_markup, MAX_RECORD_BYTES, partial(_read_page, options=probe.options))
    return None


def _read_page(html: str, options: ReadOptions) -> Iterator[Row | Fault]:
    warnings.filterwarnings("ignore", "SOCKS support")  # trafilatura can download too, which is not used here
    from trafilatura import bare_extraction

    head = html[:HEAD_BYTES]
    if _TELEGRAM_EXPORT.search(head):
        raise FileError("is a Telegram export in HTML. Make it again with JSON as the format.")
    row = None if re.search(r"<p[\s>]", html, re.I) else _FIRST_ROW.search(head)
    if row and is_news_header(re.findall(r">([^<>]+)<", row[0]), options):
        raise FileError("is a table of news, and a page is read as one article. Save the table as CSV or .xlsx.")
    if _START.match(html) and html.rpartition(">")[2].strip(" \t\r\n\0\x1a") and "</html" not in html.lower():
        raise FileError("is a page that is cut short. Save it again.")
    page = bare_extraction(html, with_metadata=True, include_comments=False, date_extraction_params=dict(_DATE_SEARCH))
    # Of an error page, or one that scripts fill in, only the menu is found.
    if page is None or isinstance(page, dict) or not re.search(r"[.!?…]|.{100}", page.text or ""):
        yield Fault(1, "empty", "no article was found in the page", head)
        return
    # Some sites declare their front page as the address of every article.
    urls = [url for url in (page.url, *_SAVED_FROM.findall(head)) if url]
    url = max(urls, key=lambda url: bool((address := parse_url(url)) and address.page), default=None)
    text = (page.text or "").removeprefix(f"{page.title}\n")
    yield Row(1, {"title": page.title, "text": text, "url": url, "date": page.date}, fixed=True)
