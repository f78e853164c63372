"""The paper's quality control: whose answers count, and which of them need a second look."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

from attitude_core.errors import AttitudesError
from attitude_core.labelling.items import Item, Vote


class Rules(NamedTuple):
    entry_accuracy: float = 0.8
    overall_accuracy: float = 0.7
    recent_accuracy: float = 0.66
    recent_controls: int = 6
    page_seconds: float = 30
    page_size: int = 10  # in a tool that has no pages
    longest_run: int = 8  # 0 for any
    votes: int = 3


class Share(NamedTuple):
    right: int
    of: int

    def below(self, bar: float) -> bool:
        return self.of > 0 and self.right / self.of < bar

    def __str__(self) -> str:
        return f"{self.right}/{self.of}" if self.of else "-"


class DoubtfulBatch(NamedTuple):
    """Answers that are set aside together."""

    name: str
    reason: str
    votes: list[Vote]


class LabellerRecord(NamedTuple):
    labeller: str
    answers: list[Vote]  # to ordinary items, the last to each
    skipped: int
    entry: Share
    controls: Share
    recent: Share
    dropped: str  # why; empty for a labeller who stays
    batches: list[DoubtfulBatch]
    counted: list[Vote]


def screen(
    items: Sequence[Item], votes: Sequence[Vote], rules: Rules, accepted: Collection[str] = ()
) -> list[LabellerRecord]:
    """`accepted` names the batches, or the labellers, whose answers were reviewed and found fair."""
    entry_test = [item for item in items if item.role == "entry"]
    by_labeller = defaultdict(list)
    for vote in votes:
        by_labeller[vote.labeller].append(vote)
    records = [_record(name, own, entry_test, rules) for name, own in sorted(by_labeller.items())]
    known = {*by_labeller, *(batch.name for record in records for batch in record.batches)}
    if unknown := set(accepted) - known:
        raise AttitudesError(f"--accept {min(unknown)} names no labeller and no batch. See review.csv for the names.")
    return [_without_doubtful(record, accepted) for record in records]


def _record(labeller: str, given: list[Vote], entry_test: list[Item], rules: Rules) -> LabellerRecord:
    if all(vote.time for vote in given):
        given = sorted(given, key=lambda vote: vote.time or 0)
    work = [vote for vote in given if vote.choices and vote.item.role != "entry"]
    first_tries = {vote.item.id: vote for vote in reversed(given) if vote.choices and vote.item.role == "entry"}
    kinds = {vote.item.kind for vote in given}
    # An entry item that was left out counts as a wrong answer.
    entry = Share(_share(list(first_tries.values())).right, sum(item.kind in kinds for item in entry_test))
    checks = [vote for vote in work if vote.item.role == "control"]
    controls, recent = _share(checks), _share(checks[-rules.recent_controls :])

    dropped = ""
    if entry.of and rules.entry_accuracy and entry.right / entry.of <= rules.entry_accuracy:
        dropped = "entry test"
    elif Share(entry.right + controls.right, len(first_tries) + controls.of).below(rules.overall_accuracy):
        dropped = "overall accuracy"
    elif recent.of == rules.recent_controls and recent.below(rules.recent_accuracy):
        dropped = "last controls"

    answers = list({vote.item.id: vote for vote in work if vote.item.role == "task"}.values())
    doubts = [] if dropped else [*_hasty_pages(work, rules), *_runs(work, rules), *_lapses(work, rules)]
    batches = [
        DoubtfulBatch(f"{labeller}#{rule}{at[0] + 1}", reason, [work[n] for n in at]) for rule, reason, at in doubts
    ]
    skipped = sum(not vote.choices for vote in given)
    return LabellerRecord(labeller, answers, skipped, entry, controls, recent, dropped, batches, [])


def _without_doubtful(record: LabellerRecord, accepted: Collection[str]) -> LabellerRecord:
    batches = [batch for batch in record.batches if batch.name not in accepted and record.labeller not in accepted]
    aside = {vote for batch in batches for vote in batch.votes}
    counted = [] if record.dropped else [vote for vote in record.answers if vote not in aside]
    return record._replace(batches=batches, counted=counted)


def _share(checks: Sequence[Vote]) -> Share:
    return Share(sum(vote.choices == vote.item.gold for vote in checks), len(checks))


_Doubt = tuple[str, str, Sequence[int]]  # the rule, the reason, and places in a labeller's work


def _hasty_pages(work: list[Vote], rules: Rules) -> Iterator[_Doubt]:
    pages: dict[str | int, list[int]] = defaultdict(list)
    for at, vote in enumerate(work):
        pages[vote.page or at // rules.page_size].append(at)
    for page, places in pages.items():
        if times := [seconds for at in places if (seconds := work[at].seconds) is not None]:
            # Where each item has its own time, a short last page is judged by its pace.
            seconds = times[0] if isinstance(page, str) else round(fmean(times) * rules.page_size, 6)
            if seconds < rules.page_seconds:
                yield "page", f"{seconds:.1f} seconds for a page", places


def _runs(work: list[Vote], rules: Rules) -> Iterator[_Doubt]:
    for _, run in groupby(range(len(work)), lambda at: work[at].choices):
        if len(places := list(run)) > rules.longest_run > 0:
            yield "run", f"{len(places)} identical answers in a row", places


def _lapses(work: list[Vote], rules: Rules) -> Iterator[_Doubt]:
    """A platform would have stopped the labeller here. This one went on and recovered, so only the stretch is lost."""
    checks = [at for at, vote in enumerate(work) if vote.item.role == "control"]
    failed: set[int] = set()
    for first in range(len(checks) - rules.recent_controls + 1):
        window = checks[first : first + rules.recent_controls]
        if _share([work[at] for at in window]).below(rules.recent_accuracy):
            failed.update(range(window[0], window[-1] + 1))
    for lapse, stretch in groupby(range(len(work)), failed.__contains__):
        if lapse:
            yield "lapse", "too many wrong controls in this stretch", list(stretch)
