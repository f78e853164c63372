"""Notices that the law makes publishers add: "запрещена в РФ", foreign-agent labels, banners and footnotes."""

import re
from collections.abc import Iterator

_IN_RUSSIA = r"(?:в|на\sтерритории)\s(?:России|РФ|Российской\sФедерации)"
_STATUS = (
    r"(?:иноагент|иностранн\w{2,3}\sагент|экстремист|террорист|нежелательн|(?:реестр|перечень|список)\sиностранных)"
)
_LISTED = r"(?:призна|внес[её]|включ[её]|объявле|занес[её])н"
_WORDING = re.compile(
    rf"запрещ[её]н\w*\s(?:[\w-]+\s){{0,3}}{_IN_RUSSIA}|{_IN_RUSSIA}\sзапрещ[её]н|\b{_LISTED}.{{0,120}}{_STATUS}"
    rf"|выполня\w+\sфункци|(?:считают|счита[её]т)\s.{{0,40}}{_STATUS}|(?:экстремистск|террористическ).{{0,60}}запрещ[её]н"
    rf"|^\W*(?:[\w-]*иноагент|иностранный\sагент|(?:экстремистск|террористическ|нежелательн|запрещ[её]нн)ая\s\w+)\W*$",
    re.IGNORECASE,
)
_BRACKETS = re.compile(r"\((?:[^()\n]|\([^()\n]{0,80}\)){5,300}\)")
_FOOTNOTE = re.compile(
    r"\*(?<![\w*»\")]\*)(?P<more>\*{0,5}+)(?:[^*\n.]|\.(?=[\w]|\s[а-я])(?![А-Я])){5,400}+(?:\.|$)", re.M
)
_LABEL = (
    rf"(?:запрещ[её]нн\w{{2,3}}\s{_IN_RUSSIA}|{_LISTED}н\w{{2,3}}\s(?:Минюстом\s(?:РФ\s|России\s)?|{_IN_RUSSIA}\s){{0,2}}"
    rf"(?:в\s(?:реестр|список|перечень)\s)?[\w-]{{0,6}}{_STATUS}\w*(?:\sорганизацией|\sи\sэкстремистов)?)"
)
_LABELS = rf"{_LABEL}(?:\sи\s{_LABEL})?(?:\s{_IN_RUSSIA})?"
# Between commas ("Meta, признанная экстремистской, ..."), or before the name ("запрещённой в России группировки").
_PARTICIPLE = re.compile(rf",\s{_LABELS}(?:,|(?=\s?[.;)\n]|$))|\b{_LABELS}(?=\s[\w«\"])", re.IGNORECASE)
# A ban that is the news opens the story, or says who made it and when.
_REMINDER = re.compile(
    rf"(?<=[.\n])\s?(?:Деятельность|Организация|Группировка|Движение|Компания\sMeta|Meta)\s(?:(?!\bсуд|\d)[^.\n]){{0,120}}"
    rf"запрещен[аоы]?\s{_IN_RUSSIA}(?:\s(?:как|и)\s[\w ]{{1,30}})?(?:\.|$)"
)
_BANNER = re.compile(
    r"(?:18\+\s{0,3})?(?:данное\sсообщение\s\(материал\)\sсоздано.{0,300}функции\sиностранного\sагента"
    r"|настоящий\sматериал\s\(информация\)\sпроизвед[её]н.{0,300}деятельности\sиностранного\sагента"
    r"(?-i:[^а-яё.\n]{0,120}(?![а-яё])\b|[^.\n]{0,80}(?=[.\n])))\.?(?:\s{0,3}18\+)?",
    re.IGNORECASE,
)
# A pattern that starts with plain letters is found ten times as fast, so these say where to try the others.
_PARTICIPLE_HINT = re.compile(r"нн(?:(?<=апрещ[её]нн)|(?<=ризнанн)|(?<=нес[её]нн)|(?<=ключ[её]нн))")
_REMINDER_HINT = re.compile(r"щен[аоы]?\s(?:в\sР|на\sтерр)")


def without_notices(text: str) -> str:
    """Spaces stand in their place, so that every other character keeps its offset."""
    return blank(text, list(_notices(text)))


def blank(text: str, spans: list[tuple[int, int]]) -> str:
    pieces, cursor = [], 0
    for start, end in sorted(spans):
        if end > cursor:
            pieces += [text[cursor:start], " " * (end - max(start, cursor))]
            cursor = end
    return "".join(pieces) + text[cursor:]


def _notices(text: str) -> Iterator[tuple[int, int]]:
    for match in _BRACKETS.finditer(text):
        if match[0].lower() in ("(материал)", "(информация)"):
            yield from _near(_BANNER, match, 600)
        elif _WORDING.search(match[0]):
            yield match.span()
    first_mark = text.find("*")
    for match in _FOOTNOTE.finditer(text):
        # Asterisks that nothing before them answers are Markdown's bold type, unless there is just one.
        is_note = first_mark < match.start() if match["more"] else match.start() > 0
        if is_note and _WORDING.search(match[0]):
            yield match.span()
    for hint, pattern in ((_PARTICIPLE_HINT, _PARTICIPLE), (_REMINDER_HINT, _REMINDER)):
        for match in hint.finditer(text):
            yield from _near(pattern, match, 150)


def _near(pattern: re.Pattern[str], hint: re.Match[str], reach: int) -> Iterator[tuple[int, int]]:
    matches = pattern.finditer(hint.string, max(hint.start() - reach, 0), hint.end() + reach)
    return (match.span() for match in matches if match.start() <= hint.start() < match.end())
