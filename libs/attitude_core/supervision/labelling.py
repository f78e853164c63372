"""From a title to its labels: what each rule says, and what is kept."""

from collections.abc import Collection, Iterator, Sequence
from enum import StrEnum
from itertools import permutations, product, starmap
from typing import NamedTuple

from attitude_core.entities.identity import Identity, Link
from attitude_core.records import Label
from attitude_core.sources.corpora.rusentiframes import Frame
from attitude_core.supervision.guards import GUARDS, veto
from attitude_core.supervision.pairs import Names, Pair, PairList, match_key
from attitude_core.supervision.roles import claims
from attitude_core.supervision.titles import kind_of, paper_label, paper_rule, polar_matcher, stance_matcher
from attitude_core.supervision.trees import Arcs, build_tree
from attitude_core.text.frames import Entry, Matcher


class Rule(StrEnum):
    BOTH = "both"
    FRAMES = "frames"
    PAIRS = "pairs"


class FrameRule(NamedTuple):
    entries: Matcher[Frame]
    guards: Collection[str]
    as_published: bool  # Then it reads only names and their order, and has no guards.

    @classmethod
    def of(
        cls, frames: Sequence[Frame], guards: Collection[str] = (*GUARDS,), as_published: bool = False
    ) -> "FrameRule":
        return cls(polar_matcher(frames), (), True) if as_published else cls(stance_matcher(frames), guards, False)


class FrameVote(NamedTuple):
    """The label that the frame rule gives a pair."""

    subject: int  # mentions of the title
    object: int
    label: Label
    entries: list[Entry[Frame]]
    turned_by: str | None = None  # the construction that put the subject after the object
    kind: str | None = None
    in_passing: bool = False  # No verb states it, as in "цены выросли после санкций Франции против Турции".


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


def read_title(words: Sequence[str], links: Sequence[Link], arcs: Arcs | None, rule: FrameRule) -> TitleAnalysis:
    """The published rule needs no arcs, and neither does a title with fewer than two parties."""
    entities, votes, vetoes = [link.entity for link in links], [], []
    if rule.as_published:
        for left, entries in paper_rule(words, [link.mention for link in links], rule.entries):
            if entities[left] != entities[left + 1]:
                votes.append(FrameVote(left, left + 1, paper_label(entries), _bare(entries)))
    elif arcs:
        tree = build_tree(words, links, *arcs)
        for claim in (claim for entry in rule.entries.find(words) for claim in claims(tree, entry)):
            if claim.subject.entity == claim.object.entity:
                continue
            if guard := veto(claim, rule.guards):
                vetoes.append(guard)
                continue
            ends, entries = (links.index(claim.subject), links.index(claim.object)), _bare([claim.entry])
            kind = kind_of(words, claim.entry)
            votes.append(FrameVote(*ends, paper_label(entries), entries, claim.turned_by, kind, claim.in_passing))
    return TitleAnalysis([link.mention.first for link in links], entities, votes, vetoes)


def _bare(entries: Sequence[Entry[Frame]]) -> list[Entry[Frame]]:
    """A vote travels between processes, so it leaves its frame's other entries behind."""
    return [entry._replace(value=entry.value._replace(variants=())) for entry in entries]


def mining_votes(reading: TitleAnalysis, names: Names) -> Iterator[tuple[str, str, Label]]:
    """An official's or a body's vote also counts for its country."""
    for _, _, vote in named_votes(reading, names):
        for subject, target in _readings(reading.entities[vote.subject], reading.entities[vote.object], names):
            yield subject.name, target.name, vote.label


def _readings(subject: Identity, target: Identity, names: Names) -> Iterator[tuple[Identity, Identity]]:
    """The pair under its shown names, and then with either end or both as its country, if the countries differ."""
    one, other = ([Identity(names.shown(end.name), end.type)] for end in (subject, target))
    for options, end in ((one, subject), (other, target)):
        if end.country and end.country != end.name and subject.country != target.country:
            options.append(Identity(names.shown(end.country), "LOC"))
    return product(one, other)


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
        firsts.setdefault(names.shown(entity.name), (first, entity))
    listed = {
        (one, other): pair
        for one, other in permutations(firsts, 2)
        if (pair := next(filter(None, starmap(pairs.find, _readings(firsts[one][1], firsts[other][1], names))), None))
    }
    voted = {(subject, target): vote for subject, target, vote in named_votes(reading, names)}
    agreed = [ends for ends, vote in voted.items() if ends in listed and listed[ends].label == vote.label]
    stated = [ends for ends in agreed if not voted[ends].in_passing]

    findings = []
    kept: dict[Rule, Sequence[tuple[str, str]]] = {Rule.BOTH: stated, Rule.FRAMES: [*voted], Rule.PAIRS: [*listed]}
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
        "in_passing": bool(agreed and not stated),
        "conflict": len(voted.keys() & listed.keys()) > len(agreed),
        "labelled": bool(findings),
    }
    outcomes = {name for name, holds in facts.items() if holds}
    outcomes |= {f"stopped:{guard}" for guard in reading.vetoes}
    outcomes |= {f"turned:{vote.turned_by}" for vote in voted.values() if vote.turned_by}
    return Decision(findings, outcomes, {pair.line for pair in listed.values()})
