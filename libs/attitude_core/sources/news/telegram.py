"""Messages of a Telegram Desktop export."""

import json
import re
from typing import Any

from attitude_core.io.faults import Fault
from attitude_core.sources.news.records import NOT_A_POST, Row

_MESSAGE_TYPES = ("message", "service", "unsupported")
_PRIVATE_CHAT = re.compile(r"chat$|^(?!public).*group$|^saved_messages|^replies|^verification_codes")
_RICH_TEXT_KEYS = {"text", "title", "caption", "content"}


def is_message(value: Any, owner: dict[str, Any]) -> bool:
    if "messages" not in owner or not isinstance(value, dict):
        return False
    return "date_unixtime" in value or value.get("type") in _MESSAGE_TYPES


def is_private(chat: dict[str, Any]) -> bool:
    """Any kind of chat but a channel or a public group."""
    return _PRIVATE_CHAT.search(str(chat.get("type"))) is not None


def read_message(position: int, message: dict[str, Any], raw: str, chat: dict[str, Any]) -> Row | Fault:
    text = _join_runs(message.get("text")) or _join_blocks(message.get("rich_message"))
    # Messages with no text are the ones that share a contact or a place, or name a group's members.
    stub = json.dumps({key: message[key] for key in ("id", "type", "date", "action", "media_type") if key in message})
    if message.get("type") == "service":
        return Fault(position, NOT_A_POST, "a service message", stub)
    if not text.strip():
        if message.get("rich_message"):
            return Fault(position, "empty", "no text was found in the message's rich_message", raw)
        return Fault(position, NOT_A_POST, "the message has no text", stub)
    # `date` is on the clock of whoever made the export, so it serves only where the Unix time is missing.
    date = message.get("date_unixtime") or message.get("date")
    name, chat_id = chat.get("name"), chat.get("id")
    fields = {"text": text, "date": date, "source": name, "id": message.get("id")}
    return Row(
        position, fields, raw, fixed=True, channel=f"telegram:{str(chat_id).removesuffix('.0')}" if chat_id else None
    )


def _join_runs(text: Any) -> str:
    """Formatting splits a text into a list of strings and `{type, text}` objects."""
    if isinstance(text, list):
        return "".join(map(_join_runs, text))
    if isinstance(text, dict):
        return _join_runs(text.get("text")) or _join_blocks(text)
    return text if isinstance(text, str) else ""


def _join_blocks(block: Any) -> str:
    """A rich message is a tree of blocks. Its text is taken from any depth, a line for each block."""
    if isinstance(block, dict):
        lines = [
            _join_runs(value) if key in _RICH_TEXT_KEYS else _join_blocks(value)
            for key, value in block.items()
            if key in _RICH_TEXT_KEYS or isinstance(value, list | dict)
        ]
    elif isinstance(block, list):
        lines = [_join_blocks(child) for child in block]
    else:
        lines = [_join_runs(block)]
    return "\n".join(filter(None, lines))
