"""Put a phrase that is in the nominative into another case."""

from pymorphy3.analyzer import Parse

from attitude_core.caches import cached
from attitude_core.morphology.analyzer import copy_case, dictionary_parses


@cached
def inflect(phrase: str, case: str) -> str:
    """The first noun declines, and the adjectives before it agree with it whatever form they were given in."""
    words = phrase.split()
    at, head = _head(words)
    form = head and head.inflect({case})
    if not head or not form or words[at].isupper():
        return phrase
    words[at] = copy_case(words[at], form.word)
    wanted = {case, head.tag.number} | ({head.tag.gender} if head.tag.number == "sing" else set())
    if case == "accs" and (head.tag.number == "plur" or head.tag.gender == "masc"):
        wanted.add(head.tag.animacy)
    for before, word in enumerate(words[:at]):
        adjective = _adjective(word)
        if agreeing := adjective and adjective.inflect(wanted - {None}):
            words[before] = copy_case(word, agreeing.word)
    return " ".join(words)


def _head(words: list[str]) -> tuple[int, Parse | None]:
    at = 0
    while at + 1 < len(words) and _adjective(words[at]):
        at += 1
    nouns = [parse for parse in dictionary_parses(words[at].lower()) if {"NOUN", "nomn"} in parse.tag]
    places = [parse for parse in nouns if "Geox" in parse.tag and words[at][0].isupper()]
    return at, next(iter(places or nouns), None)


def _adjective(word: str) -> Parse | None:
    known = dictionary_parses(word.lower())
    return next((parse for parse in known if parse.tag.POS in ("ADJF", "PRTF") and parse.tag.case == "nomn"), None)
