"""Label Studio: its tasks, its labelling config and its JSON export."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from pydantic import BaseModel, Field, ValidationError

from attitude_core.errors import AttitudesError
from attitude_core.labelling.files import at_row
from attitude_core.labelling.items import CAPTIONS, QUESTIONS, Item, Kind, RowError, Vote, pack, parse_choice, unpack

CONFIG_SUFFIX = ".config.xml"
_HINT = "Export from Label Studio as JSON, not JSON-MIN"
_SPACE = re.compile(r"\s*")


class _User(BaseModel):
    id: int | str


class _Value(BaseModel):
    choices: list[str] = []


class _Result(BaseModel):
    from_name: str = "answer"
    value: _Value


class _Annotation(BaseModel):
    completed_by: int | str | _User | None  # null once the user is deleted
    result: list[_Result]
    was_cancelled: bool = False
    lead_time: float | None = Field(None, ge=0, allow_inf_nan=False)
    created_at: datetime | None = None


class _Task(BaseModel):
    data: dict[str, Any]
    annotations: list[_Annotation] = []


def encode_tasks(items: Sequence[Item]) -> str:
    tasks = [
        {"data": {"text": item.text, "source": item.source, "html": item.html(), "item": pack(item)}} for item in items
    ]
    return json.dumps(tasks, ensure_ascii=False, indent=1) + "\n"


def config(kind: Kind) -> str:
    view = ElementTree.Element("View")
    sentence = ElementTree.SubElement(view, "View", style="font-size: 1.3em")
    ElementTree.SubElement(sentence, "HyperText", name="sentence", value="$html", inline="true")
    for name, question in QUESTIONS[kind].items():
        ElementTree.SubElement(view, "Header", value=question)
        choices = ElementTree.SubElement(view, "Choices", name=name, toName="sentence", choice="single-radio")
        choices.set("required", "true")
        for choice, caption in CAPTIONS.items():
            ElementTree.SubElement(choices, "Choice", value=f"{caption} ({choice})", alias=choice.value)
    ElementTree.indent(view)
    return ElementTree.tostring(view, "unicode") + "\n"


def read_tasks(path: Path, text: str) -> Iterator[tuple[Item, list[Vote]]]:
    """Each item with its votes. A file of tasks is read as an export with no votes."""
    for number, record in enumerate(_records(path, text), 1):
        known_as = f" (task {record['id']})" if isinstance(record, dict) and "id" in record else ""
        with at_row(path, f"row {number}{known_as}"):
            if not isinstance(record, dict) or "data" not in record:
                raise RowError(f"it is not a task with `data`. {_HINT}")
            try:
                task = _Task.model_validate(record)
            except ValidationError as error:
                fault = error.errors()[0]
                raise RowError(f"{'.'.join(map(str, fault['loc'][:3]))}: {fault['msg']}") from error
            item = unpack(str(task.data.get("item")))
            yield item, [_vote(item, annotation) for annotation in task.annotations]


def _vote(item: Item, annotation: _Annotation) -> Vote:
    user, time = annotation.completed_by, annotation.created_at
    labeller = "deleted" if user is None else str(user.id if isinstance(user, _User) else user)
    time = time and time.replace(tzinfo=time.tzinfo or UTC)
    if annotation.was_cancelled or not annotation.result:
        return Vote(item, labeller, (), time)
    answers = (
        [choice for result in annotation.result if result.from_name == name for choice in result.value.choices]
        for name in QUESTIONS[item.kind]
    )
    choices = []
    for name, given in zip(QUESTIONS[item.kind], answers, strict=True):
        if len(given) != 1:
            found = [result.from_name for result in annotation.result]
            raise RowError(f"labeller {labeller} has {len(given)} choices for `{name}`, not 1. The fields: {found}")
        choices.append(parse_choice(given[0]))
    return Vote(item, labeller, tuple(choices), time, annotation.lead_time)


def _records(path: Path, text: str) -> Iterator[Any]:
    """One by one: an export is a single line, so the parser's own line number would say nothing."""
    text, number = text.strip(), 1
    if not text.startswith("["):
        raise AttitudesError(f"{path}, row 1: this is not a list of tasks. {_HINT}.")
    decoder, at = json.JSONDecoder(), _skip_space(text, 1)
    try:
        while text[at : at + 1] != "]":
            record, at = decoder.raw_decode(text, at)
            yield record
            number, at = number + 1, _skip_space(text, at)
            if text[at : at + 1] not in (",", "]"):
                raise ValueError("a comma or the closing bracket is missing")
            at = _skip_space(text, at + (text[at] == ","))
        if text[at + 1 :]:
            raise ValueError("there is more after the list")
    except (ValueError, RecursionError) as error:
        raise AttitudesError(f"{path}, row {number}: broken or cut-off JSON ({error}). Export it again.") from error


def _skip_space(text: str, at: int) -> int:
    match = _SPACE.match(text, at)
    return match.end() if match else at
