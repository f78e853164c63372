"""Messages of a Telegram Desktop export."""

from typing import Any

from attitude_core.sources.news.records import NOT_A_POST, Fault, Row

_MESSAGE_TYPES = ("message", "service", "unsupported")
_RICH_TEXT_KEYS = {"text", "title", "caption", "content"}


def is_message(value: Any, owner: dict[str, Any]) -> bool:
    return "messages" in owner and isinstance(value, dict) and value.get("type") in _MESSAGE_TYPES


def read_message(position: int, message: dict[str, Any], raw: str, chat: dict[str, Any]) -> Row | Fault:
    text = _join_runs(message.get("text")) or _join_blocks(message.get("rich_message"))
    if message["type"] != "message" or not text.strip():
        if message.get("rich_message") and message["type"] == "message":
            return Fault(position, "empty", "no text was found in the message's rich_message", raw)
        kind = "has no text" if message["type"] == "message" else f"is of type {message['type']!r}"
        return Fault(position, NOT_A_POST, f"the message {kind}", raw)
    # `date` is on the clock of whoever made the export, so it serves only where the Unix time is missing.
    date = message.get("date_unixtime") or message.get("date")
    name = chat.get("name")
    fields = {"text": text, "date": date, "source": name, "id": message.get("id")}
    return Row(position, fields, raw, fixed=True, channel=f"telegram:{chat.get('id') or name or ''}")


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
