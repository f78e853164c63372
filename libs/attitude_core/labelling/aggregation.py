"""Exports in; a corpus, its report and the answers to review out."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import orjson
import pyarrow as pa

from attitude_core.errors import AttitudesError
from attitude_core.export.files import Target, write_table
from attitude_core.io.atomic import UNFINISHED_PREFIX, atomic_write
from attitude_core.io.location import Location
from attitude_core.labelling.controls import mix_in
from attitude_core.labelling.exchange import read_exports, task_files, write_tasks
from attitude_core.labelling.items import Choice, Kind
from attitude_core.labelling.quality import LabellerRecord, Rules, screen
from attitude_core.labelling.summary import summarise
from attitude_core.labelling.voting import TOO_FEW, ItemVerdict, Method, decide
from attitude_core.sources.corpora.answers import ANSWERS, FORMAT_VERSION, Answer, encode_answers, is_answers
from attitude_core.sources.corpora.labelled import LabelledMention, Tone

REPORT, REVIEW = "report.json", "review.csv"
_TONES: dict[Choice, Tone] = {Choice.POS: "pos", Choice.NEU: "neu", Choice.NEG: "neg"}
_REVIEW_COLUMNS = ("batch", "labeller", "reason", "text", "about", "answer", "right answer")


def aggregate(
    exports: Sequence[Path],
    out: Path,
    rules: Rules,
    method: Method = Method.MAJORITY,
    accepted: Collection[str] = (),
    again: Path | None = None,
) -> dict[str, Any]:
    """Returns the report. A corpus already at `out` is replaced, unless no item got a label.

    `again` takes tasks for the items that lack votes, if there are any.
    """
    _check_target(out)
    items, votes = read_exports(exports)
    if again:
        task_files(again)
        if len({item.kind for item in items}) > 1:
            raise AttitudesError("A file of tasks holds one kind. For --again, give only that kind's exports.")
    if not votes:
        raise AttitudesError(
            f"There are no answers in {', '.join(map(str, exports))}. Give the labelling tool's export."
        )
    records = screen(items, votes, rules, accepted)
    verdicts = decide(items, [vote for record in records for vote in record.counted], rules.votes, method)
    settings = rules._asdict() | {"method": method, "accepted": sorted(accepted)}
    report = {"format_version": FORMAT_VERSION, "settings": settings} | summarise(records, verdicts)
    if report["labelled"] or not is_answers(out):
        folder = Location.parse(out)
        atomic_write(folder / REPORT, orjson.dumps(report, option=orjson.OPT_INDENT_2))
        write_table(_review(records).to_reader(), Target(folder / REVIEW))
        if report["labelled"]:
            atomic_write(folder / ANSWERS, encode_answers(_answer(verdict) for verdict in verdicts if verdict.labels))
    if again and (short := [verdict.item for verdict in verdicts if verdict.left_out == TOO_FEW]):
        controls = [item for item in items if item.role == "control"]
        write_tasks(again, mix_in(short, controls, max(2, rules.page_size), seed=len(votes)))
    return report


def _check_target(out: Path) -> None:
    names = {path.name for path in out.iterdir()} if out.is_dir() else set()
    names = {name for name in names if not name.startswith((".", "~$", UNFINISHED_PREFIX))}
    if out.is_file() or (names and (REPORT not in names or REVIEW not in names) and not is_answers(out)):
        raise AttitudesError(f"{out} holds something other than a corpus of answers. Give a new folder.")


def _answer(verdict: ItemVerdict) -> Answer:
    item, tones = verdict.item, [_TONES[label] for label in verdict.labels]
    names = [target.name for target in item.targets]
    is_pair = item.kind is Kind.ATTITUDE
    return Answer(
        id=item.id,
        article=item.article or item.id,
        source=item.source,
        text=item.text,
        mentions=sorted(LabelledMention(*span, t.type, t.name) for t in item.targets for span in t.spans),
        sentiments={} if is_pair else {names[0]: tones[0]},
        attitudes=list(zip(names, reversed(names), tones, strict=True)) if is_pair else [],
    )


def _review(records: Sequence[LabellerRecord]) -> pa.Table:
    rows = [
        (
            batch.name,
            record.labeller,
            batch.reason,
            vote.item.text,
            " → ".join(target.name for target in vote.item.targets),
            " / ".join(vote.choices),
            " / ".join(vote.item.gold),
        )
        for record in records
        for batch in record.batches
        for vote in batch.votes
    ]
    return pa.table({name: pa.array([row[n] for row in rows], pa.string()) for n, name in enumerate(_REVIEW_COLUMNS)})
