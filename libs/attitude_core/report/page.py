"""One HTML file that holds the summaries and the page's own code."""

import gzip
from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

import orjson
import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.report.summary import Summary, counts_for_page, quotes_for_page

MAX_BYTES = 14_500_000
# The files of assets/, which share one scope. The last starts the page.
SCRIPTS = (
    "dom counts state quotes takeaway charts panel layout graph entity changes tone compare about search filters page"
)
# The counts may take this share of the room, and the quotes take the rest.
_COUNTS_SHARE = 0.6
_TRIAL_QUOTES = 3_000
_HEAD_BYTES = 4096


class Page(NamedTuple):
    html: bytes
    pairs: int
    quotes: int


def render(title: str, summaries: Sequence[Summary], max_bytes: int = MAX_BYTES) -> Page:
    """The page opens on the first summary, whose figures are returned. The other may take up to half of the room."""
    folder = files(__package__) / "assets"
    script = "\n".join(['"use strict";', *((folder / f"{name}.js").read_text("utf-8") for name in SCRIPTS.split())])
    template = Template((folder / "page.html").read_text("utf-8"))
    parts = {"style": (folder / "page.css").read_text("utf-8"), "script": script, "title": _title_tag(title)}
    # The browser runs this script and nothing else, whatever the news holds.
    parts["hash"] = b64encode(sha256(script.encode()).digest()).decode()
    room = max_bytes - len(template.substitute(parts, data="").encode())
    data = b""
    for place, summary in reversed(list(enumerate(summaries, 1))):
        own = _fitted(summary, (room - len(data)) // place)
        data = own.html + data
    return own._replace(html=template.substitute(parts, data=data.decode()).encode())


def _fitted(summary: Summary, room: int) -> Page:
    """A summary's two elements. Topics and quotes of the highest ranks are left out until they fit."""
    level, cells = summary.codebook.view.level, summary.cells
    while True:
        counts, topics, facets = counts_for_page(summary, cells)
        packed_counts = _pack(f"counts-{level}", counts)
        if len(packed_counts) <= room * _COUNTS_SHARE or not len(cells):
            break
        cells = cells.filter(pc.less(cells["rank"], pc.max(cells["rank"]).as_py() * 3 // 4))

    room -= len(packed_counts)
    quotes = summary.quotes.filter(pc.is_in(summary.quotes["topic"], pc.unique(cells["topic"]))).sort_by("rank")

    def pack(chosen: pa.Table) -> bytes:
        return _pack(f"quotes-{level}", quotes_for_page(chosen, topics, facets))

    # Packing is slow, so a few whole documents first tell how many quotes will fit.
    trial = quotes.filter(pc.is_in(quotes["doc_id"], pc.unique(quotes["doc_id"])[:: len(quotes) // _TRIAL_QUOTES + 1]))
    quotes = quotes.slice(0, max(0, len(trial) * room // len(pack(trial))))
    while len(packed := pack(quotes)) > room and len(quotes):
        quotes = quotes.slice(0, max(0, int(len(quotes) * 0.95 * room / len(packed))))
    pairs = int((counts["topics"]["subject"] != counts["topics"]["object"]).sum())
    return Page(packed_counts + packed, pairs, len(quotes))


def has_title(file: Path, title: str) -> bool:
    """Whether the file is a report of this title."""
    if not file.is_file():
        return False
    with file.open("rb") as page:
        return _title_tag(title).encode() in page.read(_HEAD_BYTES)


def _title_tag(title: str) -> str:
    return f"<title>Attitudes: {escape(title)}</title>"


def _pack(name: str, content: dict[str, Any]) -> bytes:
    """Base64 has no character that HTML gives a meaning to."""
    packed = b64encode(gzip.compress(orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY), 5, mtime=0))
    return b'<script id="%b" type="text/plain">%b</script>' % (name.encode(), packed)
