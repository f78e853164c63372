"""Format 1 of the corpus that `collect` writes: Parquet, a row per article.

Each run publishes a numbered folder by one rename, and the highest number is the corpus.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import orjson
import pyarrow as pa
from pydantic import BaseModel

from attitude_core.errors import AttitudesError
from attitude_core.io.atomic import UNFINISHED_PREFIX, atomic_write, publish
from attitude_core.io.location import Location
from attitude_core.sources.corpora.labelled import LabelledCue, LabelledDocument, LabelledMention, LabelledSentence

FORMAT_VERSION = 1
MANIFEST = "_corpus.json"
PAIRS = "pairs.csv"
_USED_PAIRS = "_pairs.csv"
_EDITION = re.compile(r"edition-(\d{5,})")

_PLACE = [("start", pa.int32()), ("end", pa.int32())]  # characters of the sentence
_MENTION = pa.struct([*_PLACE, ("type", pa.string()), ("entity", pa.string())])
_ENTRY = pa.struct([*_PLACE, ("id", pa.string()), ("polarity", pa.int8()), ("negated", pa.bool_())])
_CUE = pa.struct([("sentence", pa.int32()), *_PLACE, ("kind", pa.string()), ("doubtful", pa.bool_())])
_SENTENCE = pa.struct({"number": pa.int32(), "start": pa.int32(), "text": pa.string(), "mentions": pa.list_(_MENTION)})
_ATTITUDE = pa.struct(
    {
        **dict.fromkeys(("subject", "object", "label"), pa.string()),
        "rules": pa.list_(pa.string()),
        "frames": pa.list_(_ENTRY),
        "turned_by": pa.string(),
        "pair_line": pa.int32(),
        # Corpora from release 0.1 lack these two.
        "kind": pa.string(),
        "cues": pa.list_(_CUE),
    }
)
SCHEMA = pa.schema(
    {
        **dict.fromkeys(("doc_id", "url", "source", "file"), pa.string()),
        "date": pa.timestamp("us", "UTC"),
        "sentences": pa.list_(_SENTENCE),  # the title first
        "attitudes": pa.list_(_ATTITUDE),
    }
)


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    id: str
    created: datetime
    release: str
    inputs: list[str]
    settings: dict[str, Any]
    counts: dict[str, int]
    parts: list[str]


@dataclass(frozen=True)
class Corpus:
    folder: Location  # of the edition
    manifest: Manifest

    @classmethod
    def open(cls, root: Location) -> "Corpus":
        if not (numbers := editions(root)):
            raise AttitudesError(f"{root} is not a corpus. `attitudes collect --out` writes corpora.")
        folder = _edition(root, numbers[-1])
        try:
            fields = orjson.loads((folder / MANIFEST).read_bytes())
            if fields["format_version"] > FORMAT_VERSION:
                raise AttitudesError(
                    f"{root} has corpus format {fields['format_version']}, and this release reads up to format "
                    f"{FORMAT_VERSION}. Upgrade attitudes."
                )
            return cls(folder, Manifest.model_validate(fields))
        except (ValueError, LookupError, TypeError) as error:
            raise AttitudesError(f"{folder / MANIFEST} is damaged. Restore it, or collect again.") from error

    @property
    def parts(self) -> list[Location]:
        return [self.folder / name for name in self.manifest.parts]

    def rows(self) -> Iterator[dict[str, Any]]:
        return (row for part in self.parts for row in read_part(part))


def read_part(part: Location) -> Iterator[dict[str, Any]]:
    try:
        with part.parquet() as file:
            for batch in file.iter_batches(256):
                yield from batch.to_pylist()
    except (pa.ArrowException, OSError) as error:
        raise AttitudesError(f"{part} is missing or damaged. Restore it, or collect again.") from error


def labelled_document(row: dict[str, Any]) -> LabelledDocument:
    sentences = [
        LabelledSentence(sentence["text"], [LabelledMention(**mention) for mention in sentence["mentions"]])
        for sentence in row["sentences"]
    ]
    attitudes = {(attitude["subject"], attitude["object"]): attitude["label"] for attitude in row["attitudes"]}
    places = {sentence["number"]: at for at, sentence in enumerate(row["sentences"])}
    cues = [
        LabelledCue(attitude["subject"], attitude["object"], **cue | {"sentence": places[cue["sentence"]]})
        for attitude in row["attitudes"]
        for cue in attitude.get("cues") or ()
    ]
    return LabelledDocument(row["doc_id"], sentences, attitudes, {}, tuple(cues))


def editions(root: Location) -> list[int]:
    found = filter(None, map(_EDITION.fullmatch, [] if root.is_file() else root.names()))
    return sorted(int(match[1]) for match in found if (root / match[0] / MANIFEST).exists())


def next_edition(root: Location, given_pairs: bytes | None) -> int:
    """Fails if writing a corpus at `root` would lose something of the user's."""
    numbers = editions(root)
    if numbers:
        Corpus.open(root)
    elif root.is_file() or any(not re.match(rf"[._]|{PAIRS}$|{_EDITION.pattern}", name) for name in root.names()):
        raise AttitudesError(f"{root} holds something other than a corpus. Give a new folder.")
    if _has_own_pairs(root, given_pairs):
        raise AttitudesError(
            f"{root / PAIRS} has been edited, and this run would replace it. "
            f"Use it with --pairs {root / PAIRS}, or move it away."
        )
    return max(numbers, default=0) + 1


def scratch_folder(root: Location, number: int, run: str) -> Location:
    return root / f"{UNFINISHED_PREFIX}{number}-{run}"


def publish_edition(staged: Location, root: Location, number: int, manifest: Manifest, pairs: bytes) -> None:
    """Until the rename, readers see the old corpus whole. Only after it is anything replaced or deleted."""
    (staged / _USED_PAIRS).write_bytes(pairs)
    (staged / MANIFEST).write_bytes(manifest.model_dump_json(indent=2).encode())
    if not publish(staged, _edition(root, number), MANIFEST) or editions(root)[-1] != number:
        raise AttitudesError(f"Another run wrote {root} at the same time. Its corpus stays.")
    if not _has_own_pairs(root, pairs):  # it may have been edited during the run
        atomic_write(root / PAIRS, pairs)
    for name in root.names():
        older, killed = _EDITION.fullmatch(name), re.match(rf"{UNFINISHED_PREFIX}(\d+)-", name)
        if (older and int(older[1]) < number) or (killed and int(killed[1]) <= number):
            (root / name).delete()


def _has_own_pairs(root: Location, kept: bytes | None) -> bool:
    if not (root / PAIRS).is_file():
        return False
    copies = (_edition(root, number) / _USED_PAIRS for number in editions(root))
    return (root / PAIRS).read_bytes() not in [kept, *(copy.read_bytes() for copy in copies if copy.exists())]


def _edition(root: Location, number: int) -> Location:
    return root / f"edition-{number:05d}"
