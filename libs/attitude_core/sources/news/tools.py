"""What common tools call their fields."""

from collections.abc import Mapping, Set
from contextlib import suppress
from string import Formatter
from typing import Any, NamedTuple

from attitude_core.io.faults import Fault
from attitude_core.sources.news.records import NOT_A_POST, PRIVATE_CHAT, Row
from attitude_core.sources.options import ReadOptions


class Tool(NamedTuple):
    """A record with all the `marks` is this tool's. Values are `str.format` templates over the record.

    `channel` is a lasting id of the source. A tool that saves `posts` also saves those that are only a picture.
    """

    marks: Set[str]
    fields: Mapping[str, str]
    channel: str = ""
    posts: bool = False
    dropped: Set[str] = frozenset()


TOOLS = {
    "Telethon": Tool(
        {"_", "peer_id", "id"},
        {"text": "{message}", "source": "t.me/c/{peer_id[channel_id]}"},
        channel="telegram:{peer_id[channel_id]}",
        posts=True,
        dropped={"message"},
    ),
    "VK": Tool(
        {"owner_id", "from_id", "id", "text"},
        {"source": "vk.com/wall{owner_id}", "url": "https://vk.com/wall{owner_id}_{id}"},
        posts=True,
    ),
    "trafilatura": Tool(
        {"source", "hostname", "source-hostname"}, {"url": "{source}", "source": "{hostname}"}, dropped={"source"}
    ),
    # A record's own `id` is preferred to a `uuid`, as it lasts when the record is saved again.
    "mongoexport": Tool({"_id"}, {"uuid": "{_id[$oid]}"}, dropped={"_id"}),
}


def under_usual_names(row: Row, options: ReadOptions) -> Row | Fault:
    """A tool's records may have passed through another, such as MongoDB. A column that an option names is kept."""
    for tool in TOOLS.values():
        record = row.fields
        if not tool.marks <= record.keys():
            continue
        channel = _filled(tool.channel, record)
        if tool.channel and not channel and not options.private_chats:
            return Fault(row.position, PRIVATE_CHAT, "give --private-chats to read it", "")
        found = {name: value for name, template in tool.fields.items() if (value := _filled(template, record))}
        dropped = tool.dropped - set(options.model_dump().values()) if found else ()
        kept = {name: value for name, value in record.items() if name not in dropped and (value or name not in found)}
        row = row._replace(fields=found | kept, channel=channel or row.channel)
        if tool.posts and not row.fields.get("text"):
            return Fault(row.position, NOT_A_POST, "the post has no text", f'{{"id": {record.get("id")}}}')
    return row


class _Template(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if not isinstance(value, str | int | float) or value != value:
            raise TypeError
        return str(value).removesuffix(".0") if isinstance(value, float) else str(value)  # as pandas leaves ids


def _filled(template: str, record: dict[str, Any]) -> str | None:
    with suppress(LookupError, TypeError):
        return _Template().vformat(template, (), record)
    return None
