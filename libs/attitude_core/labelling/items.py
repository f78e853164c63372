"""What a labeller is asked, and what comes back."""

import base64
import hashlib
import html
import zlib
from datetime import datetime
from enum import StrEnum
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from pydantic import TypeAdapter

from attitude_core.limits import MAX_RECORD_BYTES
from attitude_core.records import EntityType

FORMAT_VERSION = 1


class Kind(StrEnum):
    SENTIMENT = "sentiment"
    ATTITUDE = "attitude"


class Choice(StrEnum):
    POS = "positive"
    NEU = "neutral"
    NEG = "negative"
    UNSURE = "can't tell"
    WRONG = "wrong entity"


CAPTIONS = {
    Choice.POS: "Положительно",
    Choice.NEU: "Нейтрально",
    Choice.NEG: "Отрицательно",
    Choice.UNSURE: "Не могу определить",
    Choice.WRONG: "Неверно выделено",
}
# A pair is asked about in both directions: the model learns from both, and an unasked one would pass for neutral.
QUESTIONS = {
    Kind.SENTIMENT: {"answer": "В каком свете предложение показывает выделенное лицо, организацию или место?"},
    Kind.ATTITUDE: {
        "answer": "Как A (жёлтое) относится к B (голубое), судя по предложению?",
        "reverse": "Как B (голубое) относится к A (жёлтое)?",
    },
}
_MARKS = (("A", "#ffe066"), ("B", "#a5d8ff"))
_SPELLINGS = {
    spelling.lower(): choice
    for choice, caption in CAPTIONS.items()
    for spelling in (choice.value, choice.name, caption, f"{caption} ({choice})")
}


class RowError(Exception):
    """A fault of one row. The reader adds the file and the row's number."""


class Target(NamedTuple):
    name: str
    type: EntityType
    spans: tuple[tuple[int, int], ...]  # characters of the sentence


class Item(NamedTuple):
    text: str
    targets: tuple[Target, ...]  # an entity, or a pair
    source: str = ""
    article: str = ""
    role: Literal["task", "control", "entry"] = "task"
    gold: tuple[Choice, ...] = ()  # per question, of a control or an entry item

    @property
    def kind(self) -> Kind:
        return Kind.SENTIMENT if len(self.targets) == 1 else Kind.ATTITUDE

    @property
    def id(self) -> str:
        content = repr((self.text, [target.spans for target in self.targets]))
        return hashlib.sha256(content.encode()).hexdigest()[:16]

    def html(self) -> str:
        """The sentence, escaped, with its targets highlighted."""
        page, cursor = "", 0
        for start, end, number in sorted((*span, n) for n, target in enumerate(self.targets) for span in target.spans):
            letter, colour = _MARKS[number]
            tag = f"<sub> {letter}</sub>" if self.kind is Kind.ATTITUDE else ""
            page += html.escape(self.text[cursor:start], quote=False)
            page += f"<mark style='background:{colour};color:#000'>"
            page += f"{html.escape(self.text[start:end], quote=False)}{tag}</mark>"
            cursor = end
        return f"<p>{page}{html.escape(self.text[cursor:], quote=False)}</p>"


class Vote(NamedTuple):
    """One labeller's answer to one item."""

    item: Item
    labeller: str
    choices: tuple[Choice, ...]  # per question; none for a skip, or for work that was rejected in the tool
    time: datetime | None = None
    seconds: float | None = None  # spent on the `page`, or on this item in a tool that has no pages
    page: str | None = None


_PACKED = TypeAdapter(Item)


def pack(item: Item) -> str:
    """An export thus holds all that is needed, in a form that no tool or spreadsheet alters or shows to labellers."""
    return f"v{FORMAT_VERSION}." + base64.urlsafe_b64encode(zlib.compress(_PACKED.dump_json(item))).decode()


@lru_cache(1000)  # a table repeats an item for each of its votes
def unpack(packed: str) -> Item:
    version, _, body = packed.strip().partition(".")
    if version != f"v{FORMAT_VERSION}" and version[:1] == "v" and version[1:].isdigit():
        raise RowError(f"the task has format {version[1:]}, and this release reads {FORMAT_VERSION}. Upgrade attitudes")
    try:
        return _PACKED.validate_json(zlib.decompressobj().decompress(base64.urlsafe_b64decode(body), MAX_RECORD_BYTES))
    except (ValueError, zlib.error) as error:
        raise RowError("its `item` is missing or damaged. Keep that field as `label select` wrote it") from error


def parse_choice(answer: Any) -> Choice:
    choice = _SPELLINGS.get(" ".join(str(answer).lower().replace("’", "'").replace("_", " ").split()))
    if choice is None:
        fault = f"unknown answer {str(answer)[:80]!r}" if str(answer).strip() else "an answer is missing"
        raise RowError(f"{fault}. The choices are: {', '.join(Choice)}")
    return choice
