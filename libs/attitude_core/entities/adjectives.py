"""Adjectives and demonyms that name a country: турецкие власти, антироссийские санкции, американцы."""

from bisect import bisect
from collections.abc import Iterator
from operator import itemgetter

import numpy as np

from attitude_core.caches import cached
from attitude_core.entities.mentions import Mention, known_entity, written
from attitude_core.entities.officials import names_a_bare_body
from attitude_core.morphology.countries import NationalWord, national_word
from attitude_core.morphology.forms import any_form_of, dictionary_forms
from attitude_core.text.tokens import Tokens
from attitude_core.text.words import NATIONAL, has

# With these nouns the adjective names a language, a dish, a breed or a place on the map.
_NOT_OF_A_COUNTRY = frozenset(
    """
    язык язычный речь слово алфавит акцент перевод словарь диалект фамилия имя имени буква текст литература поэзия
    кухня блюдо ресторан салат суп соус борщ сыр вино кофе чай пиво водка шоколад булка орех перец капуста стол баня
    овчарка бульдог дог терьер борзая кошка порода грипп чума горка рулетка стенка булавка ключ сапог массаж бокс
    сказка стиль манер календарь гороскоп народный балет живопись шрифт цифра футбол корень происхождение
    море океан залив пролив остров полуостров архипелаг равнина хребет вокзал проспект улица шоссе бульвар переулок
    время шпиц набережная площадь мост район
    """.split()
)
# After "западный" and "европейский" these make it a point of the compass.
_REGIONS = frozenset(
    """
    часть область регион округ берег побережье окраина граница направление провинция штат склон ветер полушарие фронт
    крыло трибуна фланг пригород сектор территория рубеж город село квартал обход участок диаметр группировка
    """.split()
)
# An adjective made from a capital names its country only before one of the nouns below.
_OF_A_SEAT = ("киевск", "кремлевск", "кремлёвск", "вашингтонск")
_GOVERNMENT = frozenset("режим власть руководство администрация хунта правительство пропаганда силовик войско".split())
_NAME_A_LANGUAGE = frozenset("на с по учить выучить изучать знать владеть преподавать учитель урок знание".split())


def national_words(tokens: Tokens, mentions: list[Mention], openings: set[int]) -> Iterator[tuple[int, NationalWord]]:
    """With their tokens, which lie in none of `mentions`. `openings` are the first tokens of sentences."""
    words = tokens.words
    places = np.flatnonzero(has(tokens.codes, NATIONAL))
    for at, sentence in zip(places.tolist(), tokens.bounds.searchsorted(places, side="right").tolist(), strict=True):
        found = national_word(words[at].lower())
        last = bisect(mentions, at, key=itemgetter(0))
        named = last and at < mentions[last - 1].stop
        if not found or named or not tokens.russian[sentence - 1] or _is_in_a_title(words, at, openings):
            continue
        following = words[at + 1 : min(at + 4, tokens.bounds.item(sentence))]
        if found.form != "adjective" or _describes_a_country(
            words[at].lower(), words[at - 1] if at else ".", following
        ):
            yield at, found


def without_national_words(tokens: Tokens, tagged: list[Mention], openings: set[int]) -> list[Mention]:
    """The capital that opens a sentence misleads the tagger, as in "Россиянин Петров" and "Польский МИД"."""
    kept = []
    for mention in tagged:
        opens = mention.first in openings and tokens.codes.item(mention.first) & NATIONAL
        if opens and not known_entity(written(tokens, mention)):
            rest = mention._replace(first=mention.first + 1)
            if rest.first == rest.stop:
                continue
            text = written(tokens, rest)
            if text[0].isupper() and (mention.type == "PER" or known_entity(text) or names_a_bare_body(text)):
                mention = rest
        kept.append(mention)
    return kept


def _is_in_a_title(words: list[str], at: int, openings: set[int]) -> bool:
    """A capital shows a title, as in «Российская газета», unless it opens a sentence or someone's words."""
    if not words[at][0].isupper() or at in openings:
        return False
    if words[at - 1] in '«"“„':
        return (at - 1 not in openings and words[at - 2] != ":") or not {"»", '"', "”"}.isdisjoint(words[at : at + 4])
    return words[at - 1] not in ":—–-•"


def _describes_a_country(adjective: str, before: str, following: list[str]) -> bool:
    if adjective.startswith(_OF_A_SEAT):
        return any_form_of(following[:2], _GOVERNMENT)
    of_compass = adjective.startswith(("западн", "европейск"))
    of_language = any_form_of([before], _NAME_A_LANGUAGE)
    if not (of_compass or of_language or any_form_of(following, _NOT_OF_A_COUNTRY)):
        return True
    noun = next((word for word in following if not _continues(word)), "")
    if not _is_noun(noun):
        # With no noun it is a language ("на русском"), a point of the compass, or people ("русские ушли").
        return not (of_compass or of_language)
    return not (any_form_of([noun], _NOT_OF_A_COUNTRY) or (of_compass and any_form_of([noun], _REGIONS)))


@cached
def _continues(word: str) -> bool:
    """Whether the noun is still to come: "на русском и английском языках"."""
    forms = dictionary_forms(word.lower())
    return word in ("и", "или", ",") or (bool(forms) and all(form.part_of_speech == "ADJF" for form in forms))


@cached
def _is_noun(word: str) -> bool:
    forms = dictionary_forms(word.lower())
    if not forms:
        return word not in ".!?:;)»"
    return len(word) > 2 and any(form.part_of_speech == "NOUN" for form in forms[:3])
