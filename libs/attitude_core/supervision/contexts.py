"""Carry a title's labels into its article: keep the sentences that hold both ends."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from attitude_core.entities.identity import Identity
from attitude_core.entities.mentions import Mention
from attitude_core.supervision.labelling import Finding
from attitude_core.supervision.pairs import Names, is_namesake
from attitude_core.supervision.titles import sign
from attitude_core.text.tokens import Tokens

# Past this a "sentence" is a table or a list, where any two names meet.
_LONGEST_SENTENCE = 150  # tokens


def label_article(
    tokens: Tokens, mentions: list[Mention], entities: list[Identity], findings: Sequence[Finding], names: Names
) -> dict[str, Any] | None:
    """The `sentences` and `attitudes` of a corpus row, or None if the whole article bears out none of the findings.

    The body can show that a name in the title is no name, or is a namesake of the person in the list.
    """
    shown = [Identity(names.shown(entity.name), entity.type) for entity in entities]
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
        present = {shown[at].name for at in inside}
        if number and (
            bounds[number + 1] - bounds[number] > _LONGEST_SENTENCE or not any(map(present.issuperset, attitudes))
        ):
            continue
        span = tokens.span(bounds[number], bounds[number + 1])
        marked = [
            _place(tokens, mentions[at].first, mentions[at].stop, span["start"])
            | {"type": shown[at].type, "entity": shown[at].name}
            for at in inside
        ]
        sentences.append({"number": number, "start": span["start"], "text": span["text"], "mentions": marked})
    return {
        "sentences": sentences,
        "attitudes": [{"subject": ends[0], "object": ends[1], **rest} for ends, rest in attitudes.items()],
    }


def _provenance(tokens: Tokens, finding: Finding) -> dict[str, Any]:
    vote, listed = finding.vote, finding.listed
    return {
        "label": finding.label,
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
