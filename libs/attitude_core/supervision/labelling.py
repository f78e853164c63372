"""From a title to its labels: what each rule says, and what is kept."""

from collections.abc import Collection, Iterator, Sequence
from enum import StrEnum
from itertools import permutations
from typing import NamedTuple

from attitude_core.entities.identity import Identity
from attitude_core.entities.mentions import Mention, written
from attitude_core.morphology.nominatives import possible_cases
from attitude_core.records import Label
from attitude_core.sources.corpora.rusentiframes import Frame
from attitude_core.supervision.guards import apply_guards
from attitude_core.supervision.pairs import Names, Pair, PairList, match_key
from attitude_core.supervision.titles import Title, frame_rule
from attitude_core.text.frames import Entry, Matcher
from attitude_core.text.tokens import Tokens


class Rule(StrEnum):
    BOTH = "both"
    FRAMES = "frames"
    PAIRS = "pairs"


class FrameVote(NamedTuple):
    """The label that the frame rule gives a pair."""

    subject: int  # mentions of the title
    object: int
    label: Label
    entries: list[Entry[Frame]]
    turned_by: str | None  # a guard


class TitleAnalysis(NamedTuple):
    """All that the rules need of a title. It is worked out once, before the pair list is known."""

    firsts: list[int]  # each mention's first token
    entities: list[Identity]  # each mention's
    votes: list[FrameVote]
    vetoes: list[str]  # the guards that abstained


class Finding(NamedTuple):
    """A label, with the rules that gave it."""

    subject: int  # the first token of a mention in the title
    object: int
    label: Label
    vote: FrameVote | None
    listed: Pair | None


class Decision(NamedTuple):
    findings: list[Finding]
    outcomes: set[str]  # the counters of the summary that this title adds to
    lines: set[int]  # of the pair list, that the title met


def read_title(
    tokens: Tokens, mentions: list[Mention], entities: list[Identity], frames: Matcher[Frame], guards: Collection[str]
) -> TitleAnalysis:
    cases = [possible_cases(written(tokens, m), e.type == "PER") for m, e in zip(mentions, entities, strict=True)]
    votes, vetoes = [], []
    for found in frame_rule(Title(tokens.words, mentions, cases), frames):
        ends = (found.left, found.left + 1)
        if entities[ends[0]] == entities[ends[1]]:
            continue
        claim, guard = apply_guards(found, guards)
        if claim:
            subject, target = reversed(ends) if claim.reverse else ends
            entries = [entry._replace(value=entry.value._replace(variants=())) for entry in claim.entries]
            votes.append(FrameVote(subject, target, claim.label, entries, guard))
        elif guard:
            vetoes.append(guard)
    return TitleAnalysis([mention.first for mention in mentions], entities, votes, vetoes)


def named_votes(reading: TitleAnalysis, names: Names) -> Iterator[tuple[str, str, FrameVote]]:
    """One vote for each pair of shown names, and none for a pair on which the title contradicts itself."""
    shown = [names.shown(entity.name) for entity in reading.entities]
    by_pair: dict[tuple[str, str], list[FrameVote]] = {}
    for vote in reading.votes:
        by_pair.setdefault((shown[vote.subject], shown[vote.object]), []).append(vote)
    for (subject, target), votes in by_pair.items():
        if match_key(subject) != match_key(target) and len({vote.label for vote in votes}) == 1:
            yield subject, target, votes[0]


def decide(reading: TitleAnalysis, pairs: PairList, names: Names, rule: Rule) -> Decision:
    firsts: dict[str, tuple[int, Identity]] = {}
    for first, entity in zip(reading.firsts, reading.entities, strict=True):
        name = names.shown(entity.name)
        firsts.setdefault(name, (first, Identity(name, entity.type)))
    listed = {
        (subject.name, target.name): pair
        for (_, subject), (_, target) in permutations(firsts.values(), 2)
        if (pair := pairs.find(subject, target))
    }
    voted = {(subject, target): vote for subject, target, vote in named_votes(reading, names)}
    agreed = [ends for ends, vote in voted.items() if ends in listed and listed[ends].label == vote.label]

    findings = []
    kept: dict[Rule, Sequence[tuple[str, str]]] = {Rule.BOTH: agreed, Rule.FRAMES: [*voted], Rule.PAIRS: [*listed]}
    for ends in kept[rule]:
        label = listed[ends].label if rule is Rule.PAIRS else voted[ends].label
        vote, pair = (voted.get(ends), listed.get(ends))
        # A label's provenance names only the rules that gave that label.
        vote, pair = (vote if vote and vote.label == label else None), (pair if pair and pair.label == label else None)
        places = [reading.firsts[vote.subject], reading.firsts[vote.object]] if vote else [firsts[e][0] for e in ends]
        findings.append(Finding(places[0], places[1], label, vote, pair))

    facts = {
        "two_names": len(firsts) > 1,
        "entries": bool(voted or reading.vetoes),
        "frames": bool(voted),
        "pairs": bool(listed),
        "agree": bool(agreed),
        "conflict": len(voted.keys() & listed.keys()) > len(agreed),
        "labelled": bool(findings),
    }
    outcomes = {name for name, holds in facts.items() if holds}
    outcomes |= {f"stopped:{guard}" for guard in reading.vetoes}
    outcomes |= {f"turned:{vote.turned_by}" for vote in voted.values() if vote.turned_by}
    return Decision(findings, outcomes, {pair.line for pair in listed.values()})
