"""Guards on the frame rule. Each says whether a claim that the grammar allows is withheld for what its words mean."""

from collections.abc import Callable, Collection

from attitude_core.errors import AttitudesError
from attitude_core.supervision import wording
from attitude_core.supervision.roles import Claim
from attitude_core.supervision.titles import takes_a_side

# The parse does the work of these. Scripts may still name them.
REPLACED_GUARDS = ("clause", "passive", "object-first", "not-the-actor", "not-the-target")


def no_side(claim: Claim) -> bool:
    """The entry's polarity is toward a thing or a deed, and not a party: "потребовал", "использовал", "проиграл"."""
    meets = claim.lemmas & wording.MUTUAL and any(n.lemma in wording.MEETINGS for n in claim.verbs[0].children)
    plays = any(node.lemma in wording.CONTESTS for node in claim.title)
    sells = claim.lemmas <= wording.DELIVERING and claim.object.entity.type != "LOC"
    trades = "договориться" in claim.lemmas and any(node.lemma in wording.TRADE for node in claim.title)
    return bool(meets or plays or sells or trades) or not takes_a_side([node.word for node in claim.title], claim.entry)


def unreal(claim: Claim) -> bool:
    """It is a question, a guess, a condition or a denial: "Поддержит ли Франция Грецию", "Франция не бомбила Кипр"."""
    clause = [claim.verbs[0], *claim.verbs[0].ancestors()][: len(claim.verbs) + 1]
    words = {node.lemma for verb in clause for node in (verb, *verb.children)}
    words |= {node.lemma for node in claim.title[max(claim.entry.first - 3, 0) : claim.entry.first]}
    stop = next((node.word for node in claim.title[claim.entry.stop :] if node.word in ".:!?"), "")
    above = (claim.verbs[0], *claim.verbs[0].ancestors())
    negated = any(node.word == "не" for verb in above for own in (verb, *verb.below("aux")) for node in own.children)
    refuses = claim.entry.negated and not wording.REFUSABLE.isdisjoint(claim.lemmas)
    asks = stop == "?" and wording.PRESUMING.isdisjoint(words)
    scare_quotes = {n.word for n in claim.title[claim.entry.first - 1 : claim.entry.stop + 1]} >= {"«", "»"}
    return asks or scare_quotes or (negated and not refuses) or not wording.UNREAL.isdisjoint(words)


def planned(claim: Claim) -> bool:
    """It is only planned, foreseen or talked over: "Франция готовит санкции", "обсудили сотрудничество с Грецией"."""
    if any(verb.lemma in wording.PLANNING or verb.word in wording.INTENDING for verb in claim.verbs):
        return wording.OFFERS.isdisjoint(claim.lemmas) or claim.verbs[-1].word not in wording.READY
    venture = claim.entry.value.polarity > 0 and not wording.MUTUAL.isdisjoint(claim.lemmas)
    # "Подпишут договор" is a plan, while "продолжат сотрудничество" shows that there is some.
    if venture and {"futr", "perf"} in claim.verbs[-1].tag and claim.verbs[-1].lemma != "продолжить":
        return True
    unsettled = wording.UNSETTLED | wording.TALKS if venture else wording.UNSETTLED
    return claim.in_passing and any(node.lemma in unsettled for node in claim.title)


def other_verb(claim: Claim) -> bool:
    """Another verb reports or undoes the entry: "Франция сообщила о нападении на…", "сняла санкции с…"."""
    undone = not claim.verbs[0].is_verb and any(node.lemma in wording.UNDOING for node in claim.verbs[0].ancestors())
    urgeable = wording.MUTUAL.isdisjoint(claim.lemmas)
    return undone or any(
        verb.lemma not in wording.AUXILIARIES | wording.UNDERGOING and verb.word not in wording.INTENDING
        for below, verb in zip(claim.verbs, claim.verbs[1:], strict=False)
        if below.relation not in ("conj", "ccomp")
        and not (verb.lemma == "заявить" and below.lemma in wording.DECLARED)
        and not (verb.lemma in wording.URGING and below.is_verb and urgeable)
    )


def place(claim: Claim) -> bool:
    """A town or a region is mostly where things happen: "Франция закрыла Марсель"."""
    return wording.FRAME_KINDS.get(claim.entry.value.id) in wording.NOT_FOR_PLACES and any(
        end.entity.type == "LOC" and end.entity.country != end.entity.name and end.entity.name not in wording.BLOCS
        for end in (claim.subject, claim.object)
    )


def own_country(claim: Claim) -> bool:
    """An official speaks of something of the country's, and not of the country: "Макрон поздравил армию Франции".

    Nor is a drill of one country's own forces an attitude.
    """
    subject, target = claim.subject.entity, claim.object.entity
    branches = "учение" in claim.lemmas and subject.country == target.country
    return branches or subject.country == target.name


# They run in this order.
GUARDS: dict[str, Callable[[Claim], bool]] = {
    guard.__name__.replace("_", "-"): guard for guard in (no_side, unreal, planned, other_verb, place, own_country)
}


def check_names(guards: Collection[str]) -> None:
    if unknown := sorted(set(guards) - {*GUARDS, *REPLACED_GUARDS}):
        raise AttitudesError(f"There is no guard named {unknown[0]!r}. The guards: {', '.join(GUARDS)}.")


def veto(claim: Claim, guards: Collection[str]) -> str | None:
    return next((name for name, stops in GUARDS.items() if name in guards and stops(claim)), None)
