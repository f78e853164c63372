"""What a page or a post holds besides its story: credits, teasers, hashtags, signatures and the targets of links."""

import re
from collections.abc import Iterator

from attitude_core.morphology.forms import dictionary_forms
from attitude_core.text.datelines import datelines, has_a_verb
from attitude_core.text.notices import blank, without_notices

_Spans = Iterator[tuple[int, int]]

_LINK = re.compile(
    r"\[(?:(?P<words>[^\[\]\n]{0,300})\]\((?:https?:|tg:|mailto:|www\.|[/#])(?:[^()\s]|\([^()\s]*\)){0,2000}+(?:\s\"[^\"\n]*\")?\)"
    r"|(?:(?:id|club|public|event)\d+|https?://[^\s|\]]{1,500})\|(?P<vk>[^\[\]\n]{1,300})\])"
)
_TAGS = re.compile(r"[#@](?<![\w/&][#@])[^\W\d]\w*+(?:[ ,]{0,3}[#@]\w++)*+")

_CREDIT = re.compile(
    r"(?:©|(?:Фото|ФОТО|Видео|Кадр|Скриншот|Иллюстрация|Инфографика|Коллаж)(?:\sи\sвидео)?\s?:"
    r"|Источник\s(?:фото|изображения)\s?:|Автор\sфото\s?:)(?=(?P<line>[^\n]{0,160}))"
)
_AGENCY = r"(?:РИА\s[«\"]?Новости[»\"]?|[A-Za-z\d][\w.&-]*+(?:\s[A-Za-z][\w.&-]*+){0,3})"
# Where the story goes on in the same line, a credit ends with an agency, a person's name or one word.
_CREDITED = re.compile(
    rf"[^\n]{{0,100}}?Перейти\sв\s(?:фотобанк|медиабанк)"
    rf"|(?:\s?(?:[\w.«»\"-]++\s?){{1,4}}/){{0,4}}\s?(?:{_AGENCY}|(?P<first>[А-ЯЁ][\w-]++)(?P<last>\s[А-ЯЁ][\w-]++)?)?"
)
_REST = r"(?:[^.!?\n]|[.!?](?=[a-zа-я\d/])){0,300}+[.!?]?"  # of a sentence, with any addresses in it
_TEASER = re.compile(
    rf"(?:(?:Чита|Смотри)(?:й?те|ть|й)?\s(?:также|ещ[её]|по\sтеме)|ЧИТАЙТЕ\sТАКЖЕ|(?:Материалы?|Новости|Статьи|Ещ[её])\sпо\sтеме"
    rf"|По\sтеме(?=:))(?!\s?[а-я,])[:\s]{{0,5}}(?:[^\n]{{0,200}}(?=\n)|{_REST})"
)
_APPEAL = re.compile(
    r"(?:Подпи(?:сывай(?:тесь|ся)|шитесь|шись)|Читайте\s(?:нас|последние|подробнее|больше|новости)|"
    rf"Следите\sза\s(?:нами|новостями)|Выделите\s(?:фрагмент|текст)|Присылайте\s){_REST}"
    r"|Перейти\sв\s(?:фото|медиа)банк"
)
_SIGNATURE = re.compile(r"(?i:подпи[сш]|канал|telegram|телеграм|\bmax\b|дзен|t\.me/|прямой\sэфир|прислать\sновость)")
_LONGEST_SIGNATURE = 80
# One quick search finds every place where a credit, a teaser or an appeal may start.
_OPENING = re.compile(
    "©|Фото|ФОТО|Видео|Кадр|Скриншот|Иллюстрация|Инфографика|Коллаж|Источник|Автор|"
    "Чита|ЧИТАЙТЕ|Смотри|Материал|Новости по|Статьи|Ещ[её] по|По теме|Подпи|Следите|Выделите|Присылайте|Перейти"
)


def story(text: str) -> str:
    """Spaces stand in place of all else, so that the story's characters keep their offsets."""
    text = without_notices(blank(text, list(_link_targets(text))) if "[" in text else text)
    spans = [*datelines(text), *_signatures(text)]
    if "#" in text or "@" in text:
        spans += _tags(text)
    for start in map(re.Match.start, _OPENING.finditer(text)):
        if credit := _CREDIT.match(text, start):
            spans += _credited(credit)
        elif not _is_quoted(text, start) and (match := _TEASER.match(text, start) or _APPEAL.match(text, start)):
            spans.append(match.span())
    return blank(text, spans)


def _is_quoted(text: str, start: int) -> bool:
    return text[start - 1 : start] in ("«", '"', "“")


def _link_targets(text: str) -> _Spans:
    """Of links in Markdown and in VK's markup, which leaves their words."""
    for match in _LINK.finditer(text):
        start, end = match.span(match.lastgroup or 0)
        is_picture = text[match.start() - 1 : match.start()] == "!"
        yield from [(match.start() - 1, match.end())] if is_picture else [(match.start(), start), (end, match.end())]


def _tags(text: str) -> _Spans:
    """Hashtags and handles. One that is a word of a sentence ("#Франция осудила") loses only its sign."""
    for match in _TAGS.finditer(text):
        start, end = match.span()
        before, after = text[max(start - 9, 0) : start].rstrip(" ")[-1:], text[end : end + 9].lstrip(" ")[:1]
        if match[0].count("#") < 2 and (after.islower() or after == "," or (before.islower() and after != "")):
            yield start, start + (text[start] == "#")
        else:
            yield start, start + 1 if before.islower() and match[0][1:].istitle() and match[0][1:].isalpha() else end


def _credited(credit: re.Match[str]) -> _Spans:
    text, line = credit.string, credit["line"]
    credited = _CREDITED.match(text, credit.end())
    if len(line) < min(160, len(text) - len(credit[0])) and not has_a_verb(line):
        yield credit.start(), credit.end("line")
    elif credited and (credit.start() or "/" in credited[0] or credit[0] == "©"):  # not "Видео: Иванов ответил"
        named = any("Name" in form.grammemes for form in dictionary_forms((credited["first"] or "").lower()))
        yield credit.start(), credited.start("last") if credited["last"] and not named else credited.end()


def _signatures(text: str) -> _Spans:
    """A post's last lines, where they point to its channel and state nothing."""
    end = len(text.rstrip())
    while (start := text.rfind("\n", 0, end)) > 0 and len(line := text[start:end].strip()) <= _LONGEST_SIGNATURE:
        if line and (not _SIGNATURE.search(line) or has_a_verb(line)):
            return
        yield start + 1, end
        end = start
