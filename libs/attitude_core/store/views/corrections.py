"""A user's corrections file: findings to strike out or relabel, each named by its document and its ends."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from attitude_core.errors import AttitudesError
from attitude_core.io.faults import FileError
from attitude_core.io.sheets import naming_file, read_list
from attitude_core.morphology.known import entity_key
from attitude_core.records import KINDS
from attitude_core.store.views.search import listed_forms

Row = dict[str, Any]

_HEADINGS = {
    "document": {"document", "url", "link", "id", "doc_id", "doc id", "docid", "документ", "ссылка"},
    "subject": {"subject", "субъект", "кто"},
    "object": {"object", "объект", "кого"},
    "label": {"label", "correction", "метка", "исправление"},
}
_LABELS = {"pos": "pos", "neg": "neg", "none": None, "neu": None} | KINDS
_FORMAT = (
    "Each row needs a document's link or id, a subject (empty for a tone), an object, and pos, neg, none or a kind, "
    "as in: https://news.example/1,Франция,Турция,none"
)


@dataclass(frozen=True)
class Correction:
    """`ends` are a subject and an object, or one entity for a tone. `stored` has the stored names of each."""

    line: int
    document: str
    ends: tuple[str, ...]
    verdict: str
    stored: tuple[frozenset[str], ...] = ()

    def __str__(self) -> str:
        return f"line {self.line} ({' → '.join(self.ends)})"

    def find(self, findings: Sequence[Row], ends: Sequence[str]) -> list[Row]:
        """Among one document's findings. A country stands for those who act for it only if it has no such finding."""

        def matching(by_country: bool) -> Iterator[Row]:
            for row in findings if len(ends) == len(self.ends) else ():
                if all(
                    row[f"stored_{end}"] in stored or (by_country and _is_named(row[f"{end}_country"], name))
                    for end, name, stored in zip(ends, self.ends, self.stored, strict=True)
                ):
                    yield row

        return list(matching(False)) or list(matching(True))

    def apply(self, finding: Row) -> None:
        """A finding that is struck out has no label. One that a person has labelled is sure."""
        label = _LABELS[self.verdict]
        kind = finding.get("kind") if label == finding["label"] else None
        finding.update(label=label, confidence=1.0, kind=self.verdict if self.verdict in KINDS else kind)


def read_corrections(path: Path | None) -> list[Correction]:
    if path is None:
        return []
    if not path.is_file():
        raise AttitudesError(f"There is no corrections file at {path}.")
    found: dict[tuple[str, ...], Correction] = {}
    with naming_file(path):
        for line, (document, subject, target, verdict) in read_list(path.read_bytes(), _HEADINGS, _is_row, _FORMAT):
            own = Correction(line, document, (subject, target) if subject else (target,), verdict.lower())
            earlier = found.setdefault((document, *map(entity_key, own.ends)), own)
            if earlier.verdict != own.verdict:
                raise FileError(f"corrects one finding in two ways: {earlier} and {own}. Keep one of them.")
    return list(found.values())


def _is_named(country: str | None, name: str) -> bool:
    return country is not None and entity_key(name) in map(entity_key, [country, *listed_forms(country)])


def _is_row(cells: Sequence[str]) -> bool:
    return bool(cells[0] and cells[2]) and cells[3].lower() in _LABELS
