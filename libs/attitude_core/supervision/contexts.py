"""Carry a title's labels into its article: keep the sentences that hold both ends."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from attitude_core.entities.identity import Identity, Link
from attitude_core.supervision.labelling import Finding, FrameRule
from attitude_core.supervision.pairs import Names, is_namesake
from attitude_core.supervision.titles import kind_of, paper_label, sign, takes_a_side
from attitude_core.text.tokens import Tokens

# Past this a "sentence" is a table or a list, where any two names meet.
_LONGEST_SENTENCE = 150  # tokens


def label_article(
    tokens: Tokens, links: Sequence[Link], findings: Sequence[Finding], names: Names, rule: FrameRule
) -> dict[str, Any] | None:
    """The `sentences` and `attitudes` of a corpus row, or None if the whole article bears out none of the findings.

    The body can show that a name in the title is no name, or is a namesake of the person in the list.
    """
    mentions = [link.mention for link in links]
    shown = [
        Identity(names.shown(name), kind, country and names.shown(country))
        for name, kind, country in (link.entity for link in links)
    ]
    at_token = {at: e for m, e in zip(mentions, shown, strict=True) for at in range(m.first, m.stop)}
    attitudes = {}
    for finding in findings:
        subject, target, listed = at_token.get(finding.subject), at_token.get(finding.object), finding.listed
        if not subject or not target or subject.name == target.name:
            continue
        if not listed or not (is_namesake(subject, listed.subject) or is_namesake(target, listed.object)):
            attitudes[subject.name, target.name] = _provenance(tokens, finding)
    if not attitudes:
        return None

    # The title is one sentence, whatever stops it holds.
    bounds = np.unique([0, *tokens.bounds[tokens.bounds >= tokens.title_tokens]]).tolist()
    edges = np.searchsorted([mention.first for mention in mentions], bounds).tolist()
    sentences = []
    for number in range(len(bounds) - 1):
        inside = range(edges[number], edges[number + 1])
        own = _as_ends({at: shown[at] for at in inside}, attitudes) if number else {at: shown[at] for at in inside}
        present = {entity.name for entity in own.values()}
        if number and (
            bounds[number + 1] - bounds[number] > _LONGEST_SENTENCE or not any(map(present.issuperset, attitudes))
        ):
            continue
        span = tokens.span(bounds[number], bounds[number + 1])
        marked = [
            _place(tokens, mentions[at].first, mentions[at].stop, span["start"])
            | {"type": own[at].type, "entity": own[at].name}
            for at in inside
        ]
        for ends, attitude in attitudes.items():
            if present.issuperset(ends) and not rule.as_published and attitude["frames"]:
                cue = (
                    _body_cue(tokens, bounds[number], bounds[number + 1], attitude, rule)
                    if number
                    else _title_cue(attitude)
                )
                attitude["cues"] += [cue | {"sentence": number}] if cue else []
        sentences.append({"number": number, "start": span["start"], "text": span["text"], "mentions": marked})
    return {
        "sentences": sentences,
        "attitudes": [{"subject": ends[0], "object": ends[1], **rest} for ends, rest in attitudes.items()],
    }


def _as_ends(entities: dict[int, Identity], pairs: Collection[tuple[str, str]]) -> dict[int, Identity]:
    """Where a sentence does not name a country that is an end, whoever acts for the country stands for it."""
    ends = {end for pair in pairs for end in pair}
    lacking = ends - {entity.name for entity in entities.values()}
    return {
        at: Identity(entity.country, entity.type)
        if entity.country and entity.country in lacking and entity.name not in ends and entity.type != "LOC"
        else entity
        for at, entity in entities.items()
    }


def _title_cue(attitude: dict[str, Any]) -> dict[str, Any]:
    [entry] = attitude["frames"]
    return {"start": entry["start"], "end": entry["end"], "kind": attitude["kind"], "doubtful": False}


def _body_cue(
    tokens: Tokens, first: int, stop: int, attitude: dict[str, Any], rule: FrameRule
) -> dict[str, Any] | None:
    """An entry of the title's frame, or else one of its sign. The sentence is not parsed, so the latter is doubtful."""
    words, frame = tokens.words[first:stop], attitude["frames"][0]["id"]
    alike = [e for e in rule.entries.find(words) if takes_a_side(words, e) and paper_label([e]) == attitude["label"]]
    if not alike:
        return None
    entry = max(alike, key=lambda own: own.value.id == frame)
    place = _place(tokens, first + entry.first, first + entry.stop, tokens.starts.item(first))
    return place | {"kind": kind_of(words, entry), "doubtful": entry.value.id != frame}


def _provenance(tokens: Tokens, finding: Finding) -> dict[str, Any]:
    vote, listed = finding.vote, finding.listed
    return {
        "label": finding.label,
        "kind": vote.kind if vote else None,
        "cues": [],
        "rules": [name for name, fired in (("frames", vote), ("pairs", listed)) if fired],
        "frames": [
            _place(tokens, entry.first, entry.stop, tokens.starts.item(0))
            | {"id": entry.value.id, "polarity": sign(entry), "negated": entry.negated}
            for entry in (vote.entries if vote else ())
        ],
        "turned_by": vote.turned_by if vote else None,
        "pair_line": listed.line if listed else None,
    }


def _place(tokens: Tokens, first: int, stop: int, sentence_start: int) -> dict[str, Any]:
    return {"start": tokens.starts.item(first) - sentence_start, "end": tokens.ends.item(stop - 1) - sentence_start}
