"""From the votes that count to a label for each item, or the reason why it has none."""

from collections import Counter
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from attitude_core.labelling.items import QUESTIONS, Choice, Item, Vote

TOO_FEW, TIE, NO_MAJORITY = "too few votes", "tie", "no majority"
# Of a pair's two questions, the one whose reason comes first here is counted.
REASONS = (TOO_FEW, Choice.WRONG.value, Choice.UNSURE.value, TIE, NO_MAJORITY)

_Ballots = dict[tuple[str, int], dict[str, Choice]]  # each labeller's choice, by item id and question


class Method(StrEnum):
    MAJORITY = "majority"
    DAWID_SKENE = "dawid-skene"


class ItemVerdict(NamedTuple):
    item: Item
    votes: list[Vote]
    labels: tuple[Choice, ...]  # per question; none for an item that is left out
    left_out: str = ""


def decide(
    items: Sequence[Item], votes: Sequence[Vote], least: int, method: Method = Method.MAJORITY
) -> list[ItemVerdict]:
    """A verdict for each ordinary item. `votes` holds at most one of each labeller for an item."""
    tasks = {item.id: item for item in items if item.role == "task"}
    given: dict[str, list[Vote]] = {key: [] for key in tasks}
    ballots: _Ballots = {}
    for vote in votes:
        key = vote.item.id
        given[key].append(vote)
        for question, choice in enumerate(vote.choices):
            ballots.setdefault((key, question), {})[vote.labeller] = choice
    weights: Mapping[tuple[str, int], Mapping[Choice, float]] = (
        _dawid_skene(ballots)
        if method is Method.DAWID_SKENE and ballots
        else {key: Counter(ballot.values()) for key, ballot in ballots.items()}
    )
    verdicts = []
    for key, item in tasks.items():
        questions = range(len(QUESTIONS[item.kind]))
        outcomes = [_winner(weights[key, n]) for n in questions] if len(given[key]) >= least else [TOO_FEW]
        reason = next((reason for reason in REASONS if reason in outcomes), "")
        verdicts.append(ItemVerdict(item, given[key], () if reason else tuple(map(Choice, outcomes)), reason))
    return verdicts


def _winner(weights: Mapping[Choice, float]) -> str:
    best = max(weights, key=weights.__getitem__)
    if weights[best] > sum(weights.values()) / 2:
        return best
    return TIE if list(weights.values()).count(weights[best]) > 1 else NO_MAJORITY


def _dawid_skene(ballots: _Ballots) -> dict[tuple[str, int], dict[Choice, float]]:
    """The probability of each choice, given how each labeller tends to err."""
    import pandas as pd
    from crowdkit.aggregation import DawidSkene

    rows = [(n, who, choice.value) for n, ballot in enumerate(ballots.values()) for who, choice in ballot.items()]
    probabilities = (
        DawidSkene().fit_predict_proba(pd.DataFrame(rows, columns=["task", "worker", "label"])).to_dict("index")
    )
    return {key: {Choice(label): p for label, p in probabilities[n].items()} for n, key in enumerate(ballots)}
