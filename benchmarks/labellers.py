"""Simulated labellers on RuSentNE's training rows: do the rules drop the bad ones, and beat a plain majority?

python -m benchmarks.labellers
"""

import csv
import math
import random
from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import NamedTuple

from attitude_core.labelling.controls import mix_in
from attitude_core.labelling.exchange import read_exports
from attitude_core.labelling.items import Choice, Item, Target, pack
from attitude_core.labelling.quality import Rules, screen
from attitude_core.labelling.voting import TOO_FEW, ItemVerdict, Method, decide
from attitude_core.sources.corpora.rusentne import TARGET, read_rusentne

LABELS = (Choice.POS, Choice.NEU, Choice.NEG)
ENTRY_ITEMS, CONTROLS, PAGE_SIZE, OVERLAP = 25, 200, 10, 3  # as in the paper
ROUNDS, SEEDS = 3, 3


class Habit(NamedTuple):
    people: int
    entry_accuracy: float
    accuracy: float
    seconds: float  # for a page, typically


CROWD = {
    "careful": Habit(24, 0.92, 0.92, 90),
    "careless": Habit(10, 0.92, 0.55, 45),  # they try on the test, so only the later rules can catch them
    "random": Habit(6, 1 / 3, 1 / 3, 25),
}


def rusentne_truth() -> dict[Item, Choice]:
    truth = {}
    for document in read_rusentne("train"):
        text, [(start, end, kind, _)] = document.sentences[0]
        item = Item(text, (Target(text[start:end], kind, ((start, end),)),), "rusentne")
        truth[item.id] = item, Choice[document.sentiments[TARGET].upper()]
    return dict(truth.values())


class Platform:
    """Hands pages to simulated people, and keeps their answers in Toloka's table of results."""

    def __init__(self, truth: dict[Item, Choice], export: Path, seed: int) -> None:
        self.answers = {item.id: label for item, label in truth.items()}
        self.people = {f"{name}-{number}": habit for name, habit in CROWD.items() for number in range(habit.people)}
        self._export, self._dice, self._clock = export, random.Random(seed), datetime(2024, 1, 1)
        about = [f"ASSIGNMENT:{name}" for name in ("assignment_id", "worker_id", "started", "submitted")]
        export.write_text("\t".join(["INPUT:item", "OUTPUT:answer", "GOLDEN:answer", *about]) + "\n")

    def hand_out(self, tasks: Sequence[Item], people: Sequence[str], overlap: int, page_size: int = PAGE_SIZE) -> None:
        with self._export.open("a", newline="") as file:
            rows = csv.writer(file, delimiter="\t")
            for at in range(0, len(tasks), page_size):
                page = {pack(item): item for item in tasks[at : at + page_size]}
                for name in self._dice.sample(people, overlap):
                    habit, started = self.people[name], self._clock
                    self._clock += timedelta(seconds=habit.seconds * self._dice.lognormvariate(0, 0.4))
                    about = [f"{name} {started}", name, started, self._clock]
                    rows.writerows([cell, self._answer(i, habit), "".join(i.gold), *about] for cell, i in page.items())

    def judge(self, way: str, verdicts: Sequence[ItemVerdict]) -> dict[str, float]:
        hits = [(self.answers[verdict.item.id],) == verdict.labels for verdict in verdicts if verdict.labels]
        return {f"{way}, labelled": len(hits) / len(verdicts), f"{way}, right": fmean(hits)}

    def _answer(self, item: Item, habit: Habit) -> Choice:
        right = self.answers[item.id]
        if self._dice.random() < (habit.entry_accuracy if item.role == "entry" else habit.accuracy):
            return right
        return self._dice.choice([label for label in LABELS if label != right])


def simulate(truth: dict[Item, Choice], export: Path, seed: int, methods: Sequence[Method]) -> dict[str, float]:
    """Everyone labels in the first round. Then, as with `--again`, those who stay take what lacks votes."""
    platform, rows = Platform(truth, export, seed), random.Random(seed).sample(list(truth), len(truth))
    entry = [item._replace(role="entry", gold=(truth[item],)) for item in rows[:ENTRY_ITEMS]]
    controls = [item._replace(role="control", gold=(truth[item],)) for item in rows[ENTRY_ITEMS:][:CONTROLS]]
    people, wanted = list(platform.people), rows[ENTRY_ITEMS + CONTROLS :]
    figures: dict[str, float] = {}
    platform.hand_out(entry, people, len(people), ENTRY_ITEMS)
    for number in range(1, ROUNDS + 1):
        platform.hand_out(mix_in(wanted, controls, PAGE_SIZE, seed + number), people, OVERLAP)
        items, votes = read_exports([export])
        records = screen(items, votes, Rules())
        counted = [vote for record in records for vote in record.counted]
        ruled = decide(items, counted, OVERLAP)
        people = [record.labeller for record in records if not record.dropped]
        wanted = [verdict.item for verdict in ruled if verdict.left_out == TOO_FEW]
        if number not in (1, ROUNDS):
            continue
        stay = Counter(name.partition("-")[0] for name in people)
        found = {f"{name} dropped": 1 - stay[name] / habit.people for name, habit in CROWD.items()}
        careful = [r for r in records if not r.dropped and r.labeller.startswith("careful")]
        found["careful answers set aside"] = 1 - sum(len(r.counted) for r in careful) / sum(
            len(r.answers) for r in careful
        )
        # The plain majority gets every vote, those of the later rounds too.
        ways = {"plain majority": decide(items, [vote for record in records for vote in record.answers], OVERLAP)}
        ways |= {f"rules and {method}": decide(items, counted, OVERLAP, method) for method in methods}
        for way, verdicts in ways.items():
            found |= platform.judge(way, verdicts)
        figures |= {f"round {number}: {name}": value for name, value in found.items()}

    # The same effort with no rules at all: nobody is screened, and every item gets as many votes, rounded up.
    tasks = rows[ENTRY_ITEMS + CONTROLS :]
    overlap = math.ceil(sum(vote.item.role == "task" for vote in votes) / len(tasks))
    platform = Platform(truth, export, seed)
    platform.hand_out(tasks, list(platform.people), overlap)
    unscreened = platform.judge("no rules, equal effort: plain majority", decide(*read_exports([export]), OVERLAP))
    return figures | unscreened | {"no rules, equal effort: votes for an item": overlap}


def main() -> None:
    truth = rusentne_truth()
    with TemporaryDirectory() as folder:
        runs = [simulate(truth, Path(folder, "results.tsv"), seed, list(Method)) for seed in range(SEEDS)]
    print(f"{len(truth):,} rows, simulated labellers; the mean and the range over {SEEDS} seeds")
    for name in runs[0]:
        values = [run[name] for run in runs]
        print(f"{name:<50}{fmean(values):>7.3f}  {min(values):.3f} to {max(values):.3f}")


if __name__ == "__main__":
    main()
