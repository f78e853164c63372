"""Agency datelines, which name a city and an agency that take no part in the story."""

import re

from attitude_core.morphology.forms import dictionary_forms

_MONTH = r"(?:янв|фев|мар|апр|ма[йя]|июн|июл|авг|сен|окт|ноя|дек)[а-я]{0,5}"
_DATE = rf"\d{{1,2}}\s{_MONTH}(?:\s\d{{4}}(?:\s?г(?:ода)?)?)?(?:,?\s\d\d?:\d\d)?"
_PLACE = r"(?:(?:\w\.-)?[^\W\d][\w-]{0,30}(?:\s[\w-]{1,30}){0,3}\s?(?:[(/][^()/\n]{1,60}[)/])?\s?[,./]\s{0,2}){1,3}"
_AGENCY = (
    r"(?:риа[\s\"«]{1,2}новости[\"»]?|(?:итар-)?тасс|интерфакс|interfax|рейтер|reuters|прайм|р-спорт|рапси|sputnik|"
    r"белта|униан|унн|укринформ|казинформ|trend|(?:иа\s)?regnum|фан)"
)
_AGENCIES = rf"{_AGENCY}(?:[\s./-][\w.-]{{1,20}}){{0,2}}?"
_CAPITALS = r"(?-i:[А-ЯЁ]{2}[А-ЯЁ\s-]{0,40})"
_BYLINE = r"(?:,\s?[\w-]{1,25}\s[\w-]{1,25}){0,3}"
_DATELINE = re.compile(
    rf"""\s{{0,50}}(?:
      # МОСКВА, 3 июля. /ТАСС/.
      (?:{_PLACE})?{_DATE}[.,]?\s{{0,2}}(?:/[^/\n]{{2,80}}/\.?|\((?-i:[А-ЯЁA-Z])[^()\n]{{1,40}}\)\s?[—–-])
      # ..., 12 мая — РИА Новости.
    | (?:{_PLACE})?{_DATE}[\s.,—–-]{{1,5}}{_AGENCIES}{_BYLINE}(?:\.(?!\w)|\s[—–-])
    | (?:{_PLACE})?{_DATE}[.,]?\s\({_AGENCIES}\)\s?[—–-]
      # With nothing after the agency, the story starts at a capital.
    | {_PLACE}{_DATE}\s[—–-]\s{_AGENCY}(?=\s(?-i:[А-ЯЁ«]))(?!\s\w+\.)
    | {_CAPITALS}[.,]\s{_AGENCIES}\s[—–-]
    | {_CAPITALS},\s?{_DATE}\.?
      (?:(?:\s[—–-]|,)\s(?-i:[А-ЯЁA-Z])[\w-]{{1,25}}(?:\s[\w-]{{1,25}})?\.|(?<=\.))
    | {_AGENCIES},\s?{_DATE}\.
    | (?:{_PLACE}|[\w-]{{2,30}}\s)?[(/]{_AGENCIES}[)/](?:\.|\s?[—–-])                          # ПАРИЖ (Рейтер) -
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_LATER = re.compile(r"\n(?=[А-ЯЁ][\w -]{2,30}, \d)")
_LONGEST_LEAD = 600
_WORD = re.compile("[А-яЁё][А-яЁё-]{3,}")


def datelines(text: str) -> list[tuple[int, int]]:
    """At the start of a text, or of a line after its lead."""
    starts = [0, *(match.end() for match in _LATER.finditer(text, 0, _LONGEST_LEAD))]
    matches = (_DATELINE.match(text, start) for start in starts)
    return [match.span() for match in matches if match and not has_a_verb(match[0])]


def has_a_verb(text: str) -> bool:
    """A sentence of the story can have the shape of a dateline or a credit: "Перу ждёт ответа, 5 мая — ТАСС"."""
    words = (word.lower() for word in _WORD.findall(text) if not word.istitle())  # a reporter may be called Гуляй
    return any(known and all(form.part_of_speech == "VERB" for form in known) for known in map(dictionary_forms, words))
