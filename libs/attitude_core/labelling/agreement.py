"""How far labellers agree."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from statistics import fmean

from attitude_core.labelling.voting import ItemVerdict


def paper_agreement(verdicts: Iterable[ItemVerdict]) -> float | None:
    """The mean share of an item's votes that went to its label. A lone vote agrees with nobody, and is left out."""
    shares = [
        fmean(vote.choices[question] == label for vote in verdict.votes)
        for verdict in verdicts
        if len(verdict.votes) > 1
        for question, label in enumerate(verdict.labels)
    ]
    return fmean(shares) if shares else None


def krippendorff_alpha(units: Iterable[Sequence[Hashable]]) -> float | None:
    """The values are nominal. It is undefined where no unit has two values, or all values are the same."""
    totals: Counter[Hashable] = Counter()
    observed = 0.0
    for unit in units:
        if len(unit) > 1:
            totals.update(unit)
            observed += _disagreement(Counter(unit))
    return 1 - observed / _disagreement(totals) if len(totals) > 1 else None


def _disagreement(counts: Counter[Hashable]) -> float:
    size = counts.total()
    return (size**2 - sum(count**2 for count in counts.values())) / (size - 1)
