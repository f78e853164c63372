"""Precision and recall on labelled news. An attitude counts once in a document, and a doubtful one neither way."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from attitude_core.metrics.parties import Parties
from attitude_core.morphology.forms import dictionary_forms
from attitude_core.records import Attitude, Result, Span
from attitude_core.sources.corpora.news import WAYS, LabelledArticle, Statement, Way

Key = tuple[int | str, ...]  # What makes two labels of a document the same finding.


class Verdict(NamedTuple):
    """A finding that is right or wrong, or a label that was missed, which has no confidence."""

    confidence: float | None
    right: bool = False
    given: tuple[str, ...] = ()  # The finding's kind and way of reference.
    labelled: tuple[str, ...] = ()  # Those of the label.
    kind_right: bool = False
    evidence_right: bool = False
    credits: bool = True  # A finding that fits several labels has a verdict for each, and only the first is a finding.


class Scores(NamedTuple):
    precision: float
    recall: float
    reported: int
    wanted: int

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)


def scores(verdicts: Sequence[Verdict], threshold: float = 0, group: str | None = None) -> Scores:
    """For a kind or a way, precision is over the findings that have it, and recall over the labels that do."""

    def passes(verdict: Verdict) -> bool:
        return verdict.confidence is not None and verdict.confidence >= threshold

    reported = [v.right for v in verdicts if passes(v) and v.credits and (not group or group in v.given)]
    wanted = [passes(v) for v in verdicts if (v.right or v.confidence is None) and (not group or group in v.labelled)]
    return Scores(sum(reported) / (len(reported) or 1), sum(wanted) / (len(wanted) or 1), len(reported), len(wanted))


def judge(findings: Iterable[tuple[float, Collection[Key]]], wanted: Collection[Key]) -> Iterator[Verdict]:
    """Each finding has its confidence and the keys of all the labels that it fits, sure or not. Surest come first."""
    left = set(wanted)
    for confidence, keys in findings:
        if not keys:
            yield Verdict(confidence)
        for number, key in enumerate(left.intersection(keys)):
            left.remove(key)
            yield Verdict(confidence, True, credits=not number)
    yield from (Verdict(None) for _ in left)


def judge_result(labelled: LabelledArticle, result: Result) -> tuple[list[Verdict], list[Verdict]]:
    """The verdicts on a document's attitudes and on its sentiments, the weak ones included."""
    labels, known = labelled.labels, Parties(labelled.party_names())
    assert labels is not None
    parties = {
        entity["name"]: known.matching([entity["name"], *(span["text"] for span in entity["mentions"])], entity["type"])
        for entity in result["entities"]
    }
    sure: dict[Key, list[Statement]] = defaultdict(list)
    for said in labels.statements:
        if not said.doubtful:
            sure[_key(said)].append(said)

    attitudes = []
    for found in (*result["attitudes"], *result.get("weak_attitudes", ())):
        fitting = [
            said
            for said in labels.statements
            if said.label == found["label"]
            and parties[found["subject"]].intersection(said.subject)
            and parties[found["object"]].intersection(said.object)
        ]
        verdict = Verdict(found["confidence"], given=(found["kind"] or "", _way(found, result)))
        if not fitting:
            attitudes.append(verdict)
        start, end = (_offset(labelled, found["evidence"][0]) + found["evidence"][0][at] for at in ("start", "end"))
        verdict = verdict._replace(
            right=True,
            kind_right=any(said.kind == found["kind"] for said in fitting),
            evidence_right=any(said.cue[0] < end and start < said.cue[1] for said in fitting),
        )
        for number, key in enumerate(sure.keys() & set(map(_key, fitting))):
            attitudes.append(verdict._replace(labelled=_groups(sure.pop(key)), credits=not number))
    attitudes += [Verdict(None, labelled=_groups(stated)) for stated in sure.values()]

    tones = {(tone.party, tone.label): tone for tone in labels.tones}
    sentiments = (
        (found["confidence"], {(party, found["label"]) for party in parties[found["entity"]]} & tones.keys())
        for found in (*result["sentiments"], *result.get("weak_sentiments", ()))
    )
    return attitudes, list(judge(sentiments, [key for key, tone in tones.items() if not tone.doubtful]))


def _key(said: Statement) -> Key:
    return said.subject[0], said.object[0], said.label


def _groups(stated: Sequence[Statement]) -> tuple[str, ...]:
    """A statement's way is that of its less direct end, and an attitude's is that of its most direct statement."""
    return stated[0].kind, WAYS[min(max(map(WAYS.index, said.ways)) for said in stated)]


def _offset(labelled: LabelledArticle, span: Span) -> int:
    return 0 if span["field"] == "title" else len(labelled.article.title) + 1


def _way(found: Attitude, result: Result) -> str:
    def way(words: Span | None) -> Way:
        if words is None:
            return "speaker" if found["cue"] else "name"
        tags = next((form.grammemes for form in dictionary_forms(words["text"].lower())), frozenset())
        if any(words in entity["mentions"] for entity in result["entities"]):
            return "adjective" if "ADJF" in tags or words["text"].islower() else "name"
        return "pronoun" if tags & {"NPRO", "Apro"} else "description"

    return max(way(found["subject_words"]), way(found["object_words"]), key=WAYS.index)
