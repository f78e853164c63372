"""Agency datelines, which name a city and an agency that take no part in the story."""

import re

_MONTH = r"(?:янв|фев|мар|апр|ма[йя]|июн|июл|авг|сен|окт|ноя|дек)[а-я]{0,5}"
_DATE = rf"\d{{1,2}}\s{_MONTH}(?:\s\d{{4}}(?:\s?г(?:ода)?)?)?"
_PLACE = r"(?:[^\W\d][\w-]{0,30}(?:\s[\w-]{1,30}){0,3}\s?(?:[(/][^()/\n]{1,60}[)/])?\s?[,./]\s{0,2}){1,3}"
_AGENCIES = (
    r"(?:риа[\s\"«]{1,2}новости[\"»]?|(?:итар-)?тасс|интерфакс|interfax|рейтер|reuters|прайм|р-спорт|рапси|sputnik|"
    r"белта|униан|укринформ|казинформ|(?:иа\s)?regnum|фан)(?:[\s./-][\w.-]{1,20}){0,2}?"
)
_BYLINE = r"(?:,\s?[\w-]{1,25}\s[\w-]{1,25}){0,3}"
_DATELINE = re.compile(
    rf"""\s{{0,50}}(?:
      # МОСКВА, 3 июля. /ТАСС/.
      (?:{_PLACE})?{_DATE}[.,]?\s{{0,2}}(?:/[^/\n]{{2,80}}/\.?|\([^()\n]{{2,40}}\)\s?[—–-])
      # ..., 12 мая — РИА Новости.
    | (?:{_PLACE})?{_DATE}[\s.,—–-]{{1,5}}{_AGENCIES}{_BYLINE}(?:\.(?!\w)|\s[—–-])
    | (?-i:[А-ЯЁ]{{2}}[А-ЯЁ\s-]{{0,40}}),\s?{_DATE}\.?
      (?:\s[—–-]\s(?-i:[А-ЯЁA-Z])[\w-]{{1,25}}(?:\s[\w-]{{1,25}})?\.|(?<=\.))
    | {_AGENCIES},\s?{_DATE}\.
    | (?:{_PLACE}|[\w-]{{2,30}}\s)?[(/]{_AGENCIES}[)/](?:\.|\s?[—–-])                          # ПАРИЖ (Рейтер) -
    )""",
    re.VERBOSE | re.IGNORECASE,
)


def dateline_length(text: str) -> int:
    match = _DATELINE.match(text)
    return match.end() if match else 0
