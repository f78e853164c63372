"""Guards on the frame rule. Each takes a claim and returns it as it is, turned round, or None to abstain.

The published rule reads no grammar, so most of what it finds in a headline is wrong. The guards leave it the plain
shape of "who, does what, to whom".
"""

from collections.abc import Callable, Collection
from functools import lru_cache
from typing import NamedTuple

from pymorphy3.tagset import OpencorporaTag

from attitude_core.errors import AttitudesError
from attitude_core.morphology.analyzer import CASES, GENITIVE, LONGEST_WORD, dictionary_parses, lemma, parses
from attitude_core.sources.corpora.rusentiframes import Frame
from attitude_core.supervision import wording
from attitude_core.supervision.titles import Claim, sign
from attitude_core.text.frames import Entry

NOMINATIVE, DATIVE, ACCUSATIVE, INSTRUMENTAL = (1 << CASES.index(case) for case in ("nomn", "datv", "accs", "ablt"))
_QUOTES = frozenset('«»"“”„')
_VERBS = ("VERB", "INFN")


def clause(claim: Claim) -> Claim | None:
    """The names are in different clauses: "Греция: Франция выбирает сторону", "Греция отрицает, что…"."""
    words = _words(claim, claim.between)
    return None if any(not word[0].isalnum() or word in wording.CONJUNCTIONS for word in words) else claim


def unreal(claim: Claim) -> Claim | None:
    """A question, a guess or a condition: "Поддержит ли Франция Грецию", "Франция может поддержать Грецию"."""
    words = _words(claim, range(_clause_start(claim), claim.between.stop))
    rest = claim.title.words[claim.between.stop :]
    asks = next((word for word in rest if word in ".:!?"), "") == "?" and not wording.PRESUMING.intersection(words)
    return None if asks or any(lemma(word) in wording.UNREAL for word in words) else claim


def passive(claim: Claim) -> Claim | None:
    """The one who acts comes last: "Турция осуждена Францией", "Турция подверглась критике со стороны Франции"."""
    words, cases = _words(claim, claim.between), claim.title.cases[claim.left + 1]
    participle = any({"PRTS", "pssv"} in _tag(word) and word not in wording.INTENDING for word in words)
    undergoes = any(lemma(word) in wording.UNDERGOING for word in words)
    if not participle and not undergoes and words[-2:] != ["со", "стороны"]:
        return claim
    if participle:
        by_right = cases & INSTRUMENTAL and _tag(words[-1]).POS == "PRTS"
    else:
        by_right = undergoes and cases & GENITIVE and not _tail(claim, ("со", "стороны", "от"))
    return claim._replace(reverse=True) if by_right and _stands_alone(claim, NOMINATIVE) else None


def object_first(claim: Claim) -> Claim | None:
    """The word order is turned round: "Турцию осудила Франция", "Греции помогла Франция"."""
    left, right = claim.title.cases[claim.left : claim.left + 2]
    verb = _tag(_words(claim, claim.between)[-1])
    if claim.reverse or verb.POS != "VERB" or not right & NOMINATIVE:
        return claim
    if not _stands_alone(claim, ACCUSATIVE if "tran" in verb else DATIVE | INSTRUMENTAL):
        return claim
    left_agrees, right_agrees = (_agrees(claim, number, verb) for number in (claim.left, claim.left + 1))
    if not right & ~NOMINATIVE or (right_agrees and (left_agrees is False or not left & NOMINATIVE)):
        return claim._replace(reverse=True)
    return claim


def place(claim: Claim) -> Claim | None:
    """A name is only where things happen: "Франция осудила теракт в Женеве", "В Женеве осудили Турцию"."""
    for number in (claim.left, claim.left + 1):
        mention, cases = claim.title.mentions[number], claim.title.cases[number]
        before = _words(claim, range(mention.first))[-1:]
        located = before in (["в"], ["во"], ["из"]) or (before == ["на"] and not cases & ACCUSATIVE)
        if located and mention.type == "LOC":
            return None
    return claim


def not_the_actor(claim: Claim) -> Claim | None:
    """The left name is not the subject of the verb: "Союзники Франции осудили Турцию"."""
    if claim.reverse:
        return claim
    words = _words(claim, claim.between)
    opening = next((word for word in words if _tag(word).POS not in ("ADVB", "PRCL")), words[0])
    if _tag(opening).POS != "VERB" and opening not in wording.INTENDING:
        return None
    mention = claim.title.mentions[claim.left]
    before = ["", "", *_words(claim, range(_clause_start(claim), mention.first))]
    earlier, owner = before[:-1], before[-1]
    represented = lemma(owner) in wording.REPRESENTATIVES
    if (owner == "в" and mention.type == "ORG") or (earlier[-1] == "в" and represented):
        return claim if "plur" in _tag(opening) else None  # "В МИД осудили", "В сенате США осудили"
    if _stands_alone(claim, NOMINATIVE):
        # "Турцию осудили" names no actor, and neither does "Саакашвили осудили".
        nameless = mention.type == "PER" and "plur" in _tag(opening) and owner != "и"
        return None if nameless else claim
    speaks_for = represented and any("nomn" in parse.tag for parse in parses(owner))
    former = any(lemma(word) in wording.FORMER for word in earlier)
    return claim if speaks_for and not former and _tag(earlier[-1]).POS not in ("PREP", "NOUN") else None


def no_side(claim: Claim) -> Claim | None:
    """The entry's polarity is toward a thing or a deed, not a party: "потребовал", "использовал", "проиграл"."""
    head = _head(claim)
    if head is None or any(lemma(word) in wording.NO_SIDE for word in claim.title.words[head.first : head.stop]):
        return None
    return claim if (sign(head) > 0) == (claim.label == "pos") else None


def other_verb(claim: Claim) -> Claim | None:
    """Another verb reports or undoes the entry: "Франция сообщила о нападении на…", "сняла санкции с…"."""
    for at in claim.between:
        word = claim.title.words[at]
        entry = next((entry for entry in claim.entries if entry.first <= at < entry.stop), None)
        if entry and entry.value.id in wording.STANCE_FRAMES:
            # "Осудила поддержку Турции" and "помогла напасть на Турцию" are about two things at once.
            if (sign(entry) > 0) != (claim.label == "pos"):
                return None
        elif _tag(word).POS in _VERBS:
            negated = claim.title.words[at - 1].lower() == "не"
            declares = lemma(word) == "заявить" and wording.DECLARED.intersection(claim.title.words[at + 2 : at + 3])
            undergoes = claim.reverse and lemma(word) in wording.UNDERGOING
            if negated or not (declares or undergoes or lemma(word) in wording.AUXILIARIES):
                return None
    return claim


def not_the_target(claim: Claim) -> Claim | None:
    """The right name is not what the entry is aimed at: "Франция осудила нападение на Грецию"."""
    head = _head(claim)
    if claim.reverse or head is None:
        return claim
    tail, entry = _words(claim, range(head.stop, claim.between.stop)), _words(claim, range(head.first, head.stop))
    right, cases = claim.title.mentions[claim.left + 1], claim.title.cases[claim.left + 1]
    for preposition, takers in wording.GOVERNMENT.items():
        size = len(preposition.split())
        if " ".join(tail[:size]) == preposition and (takers is None or takers.intersection(map(lemma, entry))):
            tail = tail[size:]
            break
    else:
        acts = any(_tag(word).POS in _VERBS for word in entry)
        given = cases & DATIVE and wording.ADDRESSING.intersection(map(lemma, _words(claim, claim.between)))
        if not acts and not given and sign(head) < 0:  # "критика Трампа" is often his own
            return None
    nouns = [word for word in tail if _tag(word).POS not in ("ADJF", "PRTF", "NUMR") and not word.isdigit()]
    if nouns and right.type == "PER" and not cases & GENITIVE and "anim" in _tag(nouns[-1]):
        nouns.pop()  # "осудила министра Иванову"
    owned = all(lemma(word) in wording.REPRESENTATIVES | wording.BELONGINGS for word in nouns)
    return claim if owned and len(nouns) <= 2 and not _owner_follows(claim) else None


Guard = Callable[[Claim], Claim | None]
# In the order in which they run.
GUARDS: dict[str, Guard] = {
    guard.__name__.replace("_", "-"): guard
    for guard in (clause, unreal, place, passive, object_first, not_the_actor, no_side, other_verb, not_the_target)
}


class Ruling(NamedTuple):
    claim: Claim | None
    guard: str | None  # the one that abstained, or else turned the claim round


def check_names(guards: Collection[str]) -> None:
    if unknown := sorted(set(guards) - GUARDS.keys()):
        raise AttitudesError(f"There is no guard named {unknown[0]!r}. The guards: {', '.join(GUARDS)}.")


def apply_guards(claim: Claim, guards: Collection[str] = GUARDS.keys()) -> Ruling:
    turned_by = None
    for name in filter(guards.__contains__, GUARDS):
        checked = GUARDS[name](claim)
        if checked is None:
            return Ruling(None, name)
        if checked.reverse != claim.reverse:
            turned_by = name
        claim = checked
    return Ruling(claim, turned_by)


@lru_cache(100_000)
def _tag(word: str) -> OpencorporaTag:
    return parses(word.lower()[:LONGEST_WORD])[0].tag


def _words(claim: Claim, places: range) -> list[str]:
    """The words are in lower case, and quotation marks are left out."""
    return [word.lower() for word in claim.title.words[places.start : places.stop] if word not in _QUOTES]


def _head(claim: Claim) -> Entry[Frame] | None:
    """The first verb that takes a side, or else the last noun that does."""
    sided = [entry for entry in claim.entries if entry.value.id in wording.STANCE_FRAMES]
    verbs = [entry for entry in sided if _tag(claim.title.words[entry.first]).POS in _VERBS]
    if verbs and lemma(claim.title.words[verbs[0].first]) not in wording.AUXILIARIES:
        return verbs[0]
    return sided[-1] if sided else None


def _tail(claim: Claim, allowed: Collection[str]) -> list[str]:
    return [word for word in _words(claim, range(claim.entries[-1].stop, claim.between.stop)) if word not in allowed]


def _clause_start(claim: Claim) -> int:
    words, at = claim.title.words, claim.title.mentions[claim.left].first
    while at and (words[at - 1][0].isalnum() or words[at - 1] in _QUOTES):
        at -= 1
    return at


def _stands_alone(claim: Claim, cases: int) -> bool:
    """Whether the left name can have one of the cases, and hangs on no noun or preposition before it."""
    mention = claim.title.mentions[claim.left]
    before = _words(claim, range(_clause_start(claim), mention.first))
    if not claim.title.cases[claim.left] & cases:
        return False
    if claim.left and before[-1:] == ["и"] and claim.title.mentions[claim.left - 1].stop >= mention.first - 2:
        return _stands_alone(claim._replace(left=claim.left - 1), cases)
    if not before or before[-1] in wording.PRESUMING | wording.CONJUNCTIONS:
        return True
    if _tag(before[-1]).POS == "PREP" or {"anim", "plur"} in _tag(before[-1]):
        return False
    # After a noun or a name, only a form that is no genitive is free: "президент Франции Макрон".
    return not claim.title.cases[claim.left] & GENITIVE or _tag(before[-1]).POS in ("ADVB", "PRCL")


def _agrees(claim: Claim, number: int, verb: OpencorporaTag) -> bool | None:
    """None where the name shows no gender or number, as abbreviations and many surnames do not."""
    mention = claim.title.mentions[number]
    words = [word.lower() for word in claim.title.words[mention.first : mention.stop]]
    tags = [parse.tag for word in words for parse in dictionary_parses(word) if parse.tag.case == "nomn"]
    if not tags or (any("Fixd" in tag for tag in tags) and not any("Geox" in tag for tag in tags)):
        return None
    return any(tag.number == verb.number and (verb.gender is None or tag.gender == verb.gender) for tag in tags)


def _owner_follows(claim: Claim) -> bool:
    """In "осудила президента Франции Макрона" the target is the name after the right one."""
    mentions, right = claim.title.mentions, claim.left + 1
    if right + 1 == len(mentions) or mentions[right + 1].first != mentions[right].stop:
        return False
    return mentions[right + 1].type == "PER" and bool(claim.title.cases[right] & GENITIVE)
