"""Format 1 of labelled news: labels by character offsets, apart from the texts. docs/corpus.md is the manual.

Offsets count characters in a document's title, a line break and its text, so they outlive any sentence splitter.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, Self, get_args

from pydantic import BaseModel, Field, NonNegativeInt, ValidationError, model_validator

from attitude_core.config import Strict, describe_faults
from attitude_core.errors import AttitudesError
from attitude_core.io.atomic import atomic_file
from attitude_core.records import KINDS, Article, Label, Split
from attitude_core.sources.corpora.folder import data_folder, missing_data
from attitude_core.sources.news import ReadOptions, read_documents

FORMAT_VERSION = 1
MANIFEST = "corpus.json"
DATA_FOLDER = "$ATTITUDES_DATA"
_NAMES_SHOWN = 10

Way = Literal["name", "adjective", "description", "pronoun", "speaker"]  # From the most direct to the least.
WAYS: tuple[Way, ...] = get_args(Way)
SPLITS: tuple[Split, ...] = get_args(Split)
Range = tuple[NonNegativeInt, NonNegativeInt]


class Statement(Strict):
    """An end lists parties by number: the labelled one, and then those that are acceptable in its place."""

    subject: tuple[NonNegativeInt, ...] = Field(min_length=1)
    object: tuple[NonNegativeInt, ...] = Field(min_length=1)
    kind: str
    cue: Range
    ways: tuple[Way, Way] = ("name", "name")
    words: tuple[Range | None, Range | None] = (None, None)  # The main word of an end that is not a name.
    doubtful: bool = False

    @property
    def label(self) -> Label:
        return KINDS[self.kind]


class ToneLabel(Strict):
    party: NonNegativeInt
    label: Label
    sentence: Range
    doubtful: bool = False


class NewsLabels(Strict):
    source: str
    hash: str
    parties: tuple[tuple[Range, ...], ...] = ()  # Each different name of each party.
    statements: tuple[Statement, ...] = ()
    tones: tuple[ToneLabel, ...] = ()

    @property
    def name(self) -> str:
        return f"{self.source}:{self.hash}"

    @model_validator(mode="after")
    def _check(self) -> Self:
        used = [party for said in self.statements for party in (*said.subject, *said.object)]
        if max([*used, *(tone.party for tone in self.tones)], default=-1) >= len(self.parties) or not all(self.parties):
            raise ValueError("a label uses a party that has no name")
        if unknown := {said.kind for said in self.statements} - KINDS.keys():
            raise ValueError(f"{min(unknown)!r} is none of the kinds {', '.join(KINDS)}")
        return self

    def ranges(self) -> Iterator[Range]:
        yield from (name for names in self.parties for name in names)
        yield from (place for said in self.statements for place in (said.cue, *said.words) if place)
        yield from (tone.sentence for tone in self.tones)


class LabelledArticle(NamedTuple):
    id: str
    article: Article
    labels: NewsLabels | None = None  # An unlabelled article has none.

    def party_names(self) -> list[list[str]]:
        whole = whole_text(self.article)
        return [[whole[start:end] for start, end in names] for names in (self.labels.parties if self.labels else ())]


class NewsManifest(BaseModel):
    format_version: int = FORMAT_VERSION
    sources: dict[str, str] = {}  # Where each source's texts are, from the corpus's folder or from DATA_FOLDER.
    unlabelled: list[str] = []  # The sources whose other documents a model may also learn from.


@dataclass(frozen=True)
class NewsCorpus:
    folder: Path
    manifest: NewsManifest

    @classmethod
    def open(cls, folder: Path | None = None) -> "NewsCorpus":
        """By default it is the project's own, which is in the checkout and not in the wheel."""
        checkout = Path(__file__).parents[4] / "corpus"
        folder = folder or (checkout if (checkout / MANIFEST).is_file() else Path("corpus"))
        if not (folder / MANIFEST).is_file():
            raise AttitudesError(
                f"{folder} is not a corpus of labelled news: it has no {MANIFEST}. "
                "The project's own is the folder corpus of its checkout, and `attitudes label import` makes others."
            )
        try:
            manifest = NewsManifest.model_validate_json((folder / MANIFEST).read_text("utf-8-sig"))
        except (ValidationError, UnicodeDecodeError) as error:
            raise AttitudesError(f"{folder / MANIFEST} is damaged, or is not in UTF-8: {error}") from error
        if manifest.format_version > FORMAT_VERSION:
            raise AttitudesError(f"{folder} has label format {manifest.format_version}. Upgrade attitudes.")
        return cls(folder, manifest)

    def file(self, split: Split) -> Path:
        return self.folder / f"{split}.jsonl"

    def labels(self, split: Split) -> list[NewsLabels]:
        """A split with no file is empty."""
        found, file = [], self.file(split)
        for number, line in enumerate(file.read_bytes().splitlines() if file.exists() else (), 1):
            try:
                if line := line.removeprefix(b"\xef\xbb\xbf").strip():
                    found.append(NewsLabels.model_validate_json(line))
            except ValidationError as error:
                raise AttitudesError(f"{file}, line {number}: {describe_faults(error)}") from error
        return found

    def read(self, split: Split) -> list[LabelledArticle]:
        """Fails, with their names, if any labels have lost their texts."""
        labels, wanted = self.labels(split), defaultdict(set)
        for own in labels:
            wanted[own.source].add(own.hash)
        paths = (self.source_path(own) for own in wanted if DATA_FOLDER in self.manifest.sources.get(own, ""))
        if absent := [str(path) for path in paths if path and not path.exists()]:
            raise missing_data(f"No command downloads the labelled news, so put your copies at {', '.join(absent)}.")
        texts = {
            f"{source}:{digest}": article
            for source, digests in wanted.items()
            for article in self.articles(source)
            if (digest := text_hash(article)) in digests
        }
        if lost := [own.name for own in labels if own.name not in texts]:
            more = f" and {len(lost) - _NAMES_SHOWN:,} more" if len(lost) > _NAMES_SHOWN else ""
            raise AttitudesError(
                f"The texts of these documents in {self.file(split)} are missing or have changed: "
                f"{', '.join(lost[:_NAMES_SHOWN])}{more}. "
                f"Restore the files that {MANIFEST} names, or drop those lines."
            )
        for own in labels:
            if not all(start < end <= len(whole_text(texts[own.name])) for start, end in own.ranges()):
                raise AttitudesError(f"{own.name} in {self.file(split)} has offsets that lie outside its text.")
        return [LabelledArticle(own.name, texts[own.name], own) for own in labels]

    def articles(self, source: str) -> Iterator[Article]:
        """A source whose file is not there has none."""
        if (path := self.source_path(source)) and path.exists():
            yield from read_archive(path)

    def source_path(self, source: str) -> Path | None:
        place = self.manifest.sources.get(source, "")
        return self.folder / place.replace(DATA_FOLDER, str(data_folder().resolve())) if place else None

    def write(self, split: Split, labels: Iterable[NewsLabels]) -> None:
        """The manifest goes first, so that no label is ever without its source."""
        with atomic_file(self.folder / MANIFEST) as file:
            file.write_text(self.manifest.model_dump_json(indent=2) + "\n", "utf-8")
        with atomic_file(self.file(split)) as file:
            file.write_text("".join(own.model_dump_json(exclude_defaults=True) + "\n" for own in labels), "utf-8")


def read_archive(path: Path) -> Iterator[Article]:
    return (Article(found.title, found.text) for found in read_documents(str(path), ReadOptions()))


def whole_text(article: Article) -> str:
    return f"{article.title}\n{article.text}"


def text_hash(article: Article) -> str:
    return hashlib.sha256(whole_text(article).encode()).hexdigest()[:16]
