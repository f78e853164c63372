"""Format 1 of the corpus that `label aggregate` writes: JSON Lines, a header and then a line per labelled sentence."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

import orjson
from pydantic import BaseModel, ValidationError, model_validator

from attitude_core.errors import AttitudesError
from attitude_core.sources.corpora.labelled import LabelledDocument, LabelledMention, LabelledSentence, Tone

FORMAT_VERSION = 1
ANSWERS = "answers.jsonl"
_FORMAT = "attitudes-answers"


class Answer(BaseModel):
    """A sentence with its agreed labels. Of a pair, both directions are listed."""

    id: str
    article: str
    source: str
    text: str
    mentions: list[LabelledMention]
    sentiments: dict[str, Tone] = {}
    attitudes: list[tuple[str, str, Tone]] = []

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not all(0 <= mention.start < mention.end <= len(self.text) for mention in self.mentions):
            raise ValueError("a mention lies outside the text")
        labelled = {*self.sentiments, *(name for attitude in self.attitudes for name in attitude[:2])}
        if missing := labelled - {mention.entity for mention in self.mentions}:
            raise ValueError(f"{min(missing)!r} has a label and no mention")
        return self

    def document(self) -> LabelledDocument:
        attitudes = {(subject, target): tone for subject, target, tone in self.attitudes if tone != "neu"}
        sentence = LabelledSentence(self.text, self.mentions)
        return LabelledDocument(f"{self.article}#{self.id}", [sentence], attitudes, self.sentiments)


def article_of(document_id: str) -> str:
    """What the sentences of one article share, so that they can be held out together."""
    return document_id.rpartition("#")[0] or document_id


def is_answers(path: Path) -> bool:
    """The corpus's folder, or the one file in it that holds the labels."""
    return _file(path).name == ANSWERS and _file(path).is_file()


def read_answers(path: Path) -> Iterator[LabelledDocument]:
    file = _file(path)
    with file.open("rb") as lines:
        _check_header(file, lines.readline())
        for number, line in enumerate(lines, 2):
            try:
                if line.strip():
                    yield Answer.model_validate_json(line).document()
            except ValidationError as error:
                fault = error.errors()[0]
                cause = ": ".join([*map(str, fault["loc"][:1]), fault["msg"]])
                raise AttitudesError(f"{file}, line {number}: {cause}. Mend it, or aggregate again.") from error


def encode_answers(answers: Iterable[Answer]) -> bytes:
    header = orjson.dumps({"format": _FORMAT, "format_version": FORMAT_VERSION})
    return b"\n".join([header, *(answer.model_dump_json().encode() for answer in answers), b""])


def _file(path: Path) -> Path:
    return path / ANSWERS if path.is_dir() else path


def _check_header(file: Path, line: bytes) -> None:
    try:
        version = orjson.loads(line.decode("utf-8-sig"))["format_version"]
    except (ValueError, LookupError, TypeError) as error:
        raise AttitudesError(
            f"{file}, line 1: this is not the header that `attitudes label aggregate` writes, in UTF-8."
        ) from error
    if version != FORMAT_VERSION:
        raise AttitudesError(
            f"{file} has format {version!r}, and this release reads format {FORMAT_VERSION}. Upgrade attitudes."
        )
