"""One HTML file that holds the summary, the chart library and the page's own code."""

import gzip
from base64 import b64encode
from hashlib import sha256
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

import orjson
import pyarrow.compute as pc
from plotly.offline import get_plotlyjs

from attitude_core.report.summary import Summary, counts_for_page, quotes_for_page

MAX_BYTES = 14_500_000
# The files of assets/, which share one scope. The last starts the page.
SCRIPTS = "dom counts quotes charts panel layout graph entity changes tone compare about search page"
# The counts may take this share of the room, and the quotes take the rest.
_COUNTS_SHARE = 0.6
_HEAD_BYTES = 4096


class Page(NamedTuple):
    html: bytes
    pairs: int
    quotes: int


def render(summary: Summary, max_bytes: int = MAX_BYTES) -> Page:
    """Leaves out the topics and quotes of the highest ranks until the page fits."""
    folder = files(__package__) / "assets"
    library = get_plotlyjs()
    script = "\n".join(['"use strict";', *((folder / f"{name}.js").read_text("utf-8") for name in SCRIPTS.split())])
    # The browser runs these two scripts and nothing else, whatever the news holds.
    hashes = " ".join(f"'sha256-{b64encode(sha256(code.encode()).digest()).decode()}'" for code in (library, script))
    template = Template((folder / "page.html").read_text("utf-8"))
    parts = {"style": (folder / "page.css").read_text("utf-8"), "library": library, "script": script, "hashes": hashes}
    parts["title"] = _title_tag(summary.name)
    room = max_bytes - len(template.substitute(parts, counts="", quotes="").encode())

    cells = summary.cells
    while True:
        counts, topics, facets = counts_for_page(summary, cells)
        packed_counts = _pack(counts)
        if len(packed_counts) <= room * _COUNTS_SHARE or not len(cells):
            break
        cells = cells.filter(pc.less(cells["rank"], pc.max(cells["rank"]).as_py() * 3 // 4))

    room -= len(packed_counts)
    quotes = summary.quotes.filter(pc.is_in(summary.quotes["topic"], pc.unique(cells["topic"]))).sort_by("rank")
    while len(packed_quotes := _pack(quotes_for_page(quotes, topics, facets))) > room and len(quotes):
        quotes = quotes.slice(0, max(0, int(len(quotes) * 0.95 * room / len(packed_quotes))))
    pairs = int((counts["topics"]["subject"] != counts["topics"]["object"]).sum())
    return Page(template.substitute(parts, counts=packed_counts, quotes=packed_quotes).encode(), pairs, len(quotes))


def has_title(file: Path, title: str) -> bool:
    """Whether the file is a report of this title."""
    if not file.is_file():
        return False
    with file.open("rb") as page:
        return _title_tag(title).encode() in page.read(_HEAD_BYTES)


def _title_tag(title: str) -> str:
    return f"<title>Attitudes: {escape(title)}</title>"


def _pack(content: dict[str, Any]) -> str:
    """Base64 has no character that HTML gives a meaning to."""
    return b64encode(gzip.compress(orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY), 6, mtime=0)).decode()
