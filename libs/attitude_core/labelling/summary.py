"""What `label aggregate` reports."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from attitude_core.labelling.agreement import krippendorff_alpha, paper_agreement
from attitude_core.labelling.items import Choice, Kind
from attitude_core.labelling.quality import LabellerRecord
from attitude_core.labelling.voting import REASONS, ItemVerdict
from attitude_core.morphology.analyzer import fold

_TYPES = {"PER": "persons", "ORG": "organisations", "LOC": "places"}


def summarise(records: Sequence[LabellerRecord], verdicts: Sequence[ItemVerdict]) -> dict[str, Any]:
    labelled = [verdict for verdict in verdicts if verdict.labels]
    reasons = Counter(verdict.left_out for verdict in verdicts)
    labels = {verdict.item.id: verdict.labels for verdict in labelled if len(verdict.votes) > 1}
    units = (unit for verdict in verdicts for unit in zip(*(vote.choices for vote in verdict.votes), strict=True))
    return {
        "items": len(verdicts),
        "labelled": len(labelled),
        "left_out": {reason: reasons[reason] for reason in REASONS},
        "agreement": paper_agreement(labelled),
        "alpha": krippendorff_alpha(units),
        "labellers": [_labeller(record, labels) for record in records],
        "sources": {
            kind.value: _by_source(own) for kind in Kind if (own := [v for v in labelled if v.item.kind is kind])
        },
        "notes": list(_notes(records)),
    }


def as_text(summary: dict[str, Any]) -> str:
    agreement, alpha = (
        "undefined" if summary[key] is None else f"{summary[key]:.3f}" for key in ("agreement", "alpha")
    )
    left_out = ", ".join(f"{reason} {count:,}" for reason, count in summary["left_out"].items())
    parts = [
        _table(summary["labellers"]),
        *(f"Labels and distinct entities, {kind}:\n{_table(rows)}" for kind, rows in summary["sources"].items()),
        f"Labelled {summary['labelled']:,} of {summary['items']:,} items. Left out: {left_out}.\n"
        f"Agreement {agreement}, Krippendorff's alpha {alpha}.",
        "\n".join(summary["notes"]),
    ]
    return "\n\n".join(filter(None, parts))


def _labeller(record: LabellerRecord, labels: dict[str, tuple[Choice, ...]]) -> dict[str, Any]:
    matches = [vote.choices == labels[vote.item.id] for vote in record.answers if vote.item.id in labels]
    return {
        "labeller": record.labeller,
        "answers": len(record.answers),
        "skipped": record.skipped,
        "entry": str(record.entry),
        "controls": str(record.controls),
        "last": str(record.recent),
        "agrees": f"{sum(matches)}/{len(matches)}" if matches else "-",
        "set aside": 0 if record.dropped else len(record.answers) - len(record.counted),
        "status": f"dropped: {record.dropped}" if record.dropped else "kept",
    }


def _by_source(labelled: Sequence[ItemVerdict]) -> list[dict[str, Any]]:
    """The paper's table 1."""
    groups = defaultdict(list)
    for verdict in labelled:
        groups[verdict.item.source or "(none)"].append(verdict)
    rows = []
    for source, group in [*sorted(groups.items()), ("Total", labelled)]:
        labels = Counter(label for verdict in group for label in verdict.labels)
        names = {(t.type, re.sub(r"[\W_]", "", fold(t.name))) for verdict in group for t in verdict.item.targets}
        types = Counter(str(entity_type) for entity_type, _ in names)
        rows.append(
            {"source": source}
            | {choice.value: labels[choice] for choice in (Choice.POS, Choice.NEU, Choice.NEG)}
            | {title: types[entity_type] for entity_type, title in _TYPES.items()}
            | {"entities": len(names)}
        )
    return rows


def _notes(records: Sequence[LabellerRecord]) -> Iterator[str]:
    if not any(record.entry.of for record in records):
        yield "The export has no entry test."
    if unchecked := sum(bool(record.counted) and not record.controls.of + record.entry.of for record in records):
        yield f"Labellers who met no control, so that their accuracy is unchecked: {unchecked:,}."
    if untimed := sum(vote.seconds is None for record in records for vote in record.answers):
        yield f"Answers with no time, so that their speed is unchecked: {untimed:,}."
    if batches := sum(len(record.batches) for record in records):
        yield f"Batches set aside: {batches:,}. Read review.csv, and run again with --accept for those that are fair."


def _table(rows: list[dict[str, Any]]) -> str:
    # Names come from the export, and must not be able to steer the terminal.
    cells = [list(rows[0]), *([re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(v)) for v in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in cells)
