"""The plain text in which readers label news, to and from labels by offsets. docs/guide.md defines it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from string import ascii_uppercase

from razdel import sentenize

from attitude_core.errors import AttitudesError
from attitude_core.records import KINDS, Article
from attitude_core.sources.corpora.news import (
    WAYS,
    LabelledArticle,
    NewsLabels,
    Range,
    Statement,
    ToneLabel,
    text_hash,
    whole_text,
)

_END = r"(\w+)(?::(\S+))?"
_PARTY = re.compile(r"([A-Z]+\d*)\s*=\s*(.+)")
_STATEMENT = re.compile(rf'(\d+)\s+(\S+)\s*>\s*(\S+)\s+(pos|neg)\s+(\w+)\s+{_END}\s+{_END}\s+["“«](.+)["”»](\s*\?)?')
_TONE = re.compile(r"tone\s+(\S+)\s+(pos|neg)\s+(\d+)(\s*\?)?")


def sentences(article: Article) -> list[Range]:
    """The title, and then razdel's sentences. They only number the lines that a reader sees."""
    found = [(0, len(article.title))]
    for line in re.compile(r"[^\n]+").finditer(whole_text(article), len(article.title)):
        found += [(line.start() + s.start, line.start() + s.stop) for s in sentenize(line[0]) if s.text.strip()]
    return found


def numbered(name: str, article: Article) -> str:
    lines = (f"{n} {_quote(article, place)}\n" for n, place in enumerate(sentences(article)) if place[0] < place[1])
    return f"# {name}\n{''.join(lines)}"


def parse(lines: Iterable[str], articles: Mapping[str, Article], source: str) -> list[NewsLabels]:
    """`articles` are by the names that head the blocks. Fails at the first line that does not fit its text."""
    blocks: dict[str, _Block] = {}
    block = None
    for number, line in enumerate(map(str.strip, lines), 1):
        try:
            if line.startswith("#"):
                name = line[1:].strip()
                if name in blocks or name not in articles:
                    raise ValueError("this document is labelled twice" if name in blocks else "the news has no such id")
                block = blocks[name] = _Block(articles[name])
            elif line and block:
                block.add(line)
            elif line:
                raise ValueError("a line with # and the document's id must come first")
        except ValueError as error:
            raise AttitudesError(f"line {number}, {line[:100]!r}: {error}.") from error
    return [block.labels(source) for block in blocks.values()]


def write(labelled: LabelledArticle) -> Iterator[str]:
    name, article, labels = labelled
    assert labels is not None
    ends = [end for _, end in sentences(article)]

    def sentence(place: Range) -> int:
        return next(number for number, end in enumerate(ends) if end >= place[1] or end == ends[-1])

    yield f"# {name}"
    for party, names in enumerate(labels.parties):
        yield f"{_letter(party)} = {' | '.join(_quote(article, place) for place in names)}"
    for said in labels.statements:
        pair = " > ".join("/".join(map(_letter, end)) for end in (said.subject, said.object))
        ways = (
            f"{way}:{_quote(article, word)}" if word else way for way, word in zip(said.ways, said.words, strict=True)
        )
        cue = f'"{_quote(article, said.cue)}"{" ?" * said.doubtful}'
        yield f"{sentence(said.cue)} {pair} {said.label} {said.kind} {' '.join(ways)} {cue}"
    for tone in labels.tones:
        yield f"tone {_letter(tone.party)} {tone.label} {sentence(tone.sentence)}{' ?' * tone.doubtful}"


class _Block:
    def __init__(self, article: Article) -> None:
        self._article, self._text, self._sentences = article, whole_text(article), sentences(article)
        self._parties: dict[str, list[Range]] = {}
        self._statements: list[Statement] = []
        self._tones: dict[int, ToneLabel] = {}

    def add(self, line: str) -> None:
        if match := _PARTY.fullmatch(line):
            names = [self._find(name, (0, len(self._text))) for name in match[2].split("|") if name.strip()]
            if not names or match[1] in self._parties:
                raise ValueError("a party is declared once, with at least one name")
            self._parties[match[1]] = names
        elif match := _STATEMENT.fullmatch(line):
            self._statements.append(self._statement(*match.groups()))
        elif match := _TONE.fullmatch(line):
            tone = {"party": self._party(match[1]), "label": match[2], "sentence": self._sentence(match[3])}
            self._tones[self._party(match[1])] = ToneLabel.model_validate(tone | {"doubtful": bool(match[4])})
        else:
            raise ValueError("this is no party, attitude or tone, as docs/guide.md writes them")

    def labels(self, source: str) -> NewsLabels:
        parties, tones = tuple(map(tuple, self._parties.values())), tuple(self._tones.values())
        digest = text_hash(self._article)
        return NewsLabels(source=source, hash=digest, parties=parties, statements=tuple(self._statements), tones=tones)

    def _statement(self, number: str, subject: str, target: str, label: str, kind: str, *rest: str) -> Statement:
        ways, words, (quoted, doubtful), sentence = rest[0:4:2], rest[1:4:2], rest[4:], self._sentence(number)
        if KINDS.get(kind) != label:
            raise ValueError(f"the kinds of {label} are {', '.join(name for name in KINDS if KINDS[name] == label)}")
        if not set(ways) <= set(WAYS):
            raise ValueError(f"the ways are {', '.join(WAYS)}")
        cue = self._find(quoted, sentence)
        subjects, objects = ([self._party(letter) for letter in end.split("/")] for end in (subject, target))
        places = [self._find(word, sentence, cue[0]) if word else None for word in words]
        fields = {"subject": subjects, "object": objects, "kind": kind, "cue": cue, "ways": ways, "words": places}
        return Statement.model_validate(fields | {"doubtful": bool(doubtful)})

    def _party(self, letter: str) -> int:
        if letter not in self._parties:
            raise ValueError(f"the party {letter} is not declared above")
        return list(self._parties).index(letter)

    def _sentence(self, number: str) -> Range:
        start, end = self._sentences[int(number)] if int(number) < len(self._sentences) else (0, 0)
        if start == end:
            raise ValueError(f"the document has no sentence {number}")
        return start, end

    def _find(self, words: str, within: Range, near: int = 0) -> Range:
        """Whole words come before parts of words, and then the place nearest to `near`."""
        pattern = r"\s*".join(map(re.escape, words.split()))
        for edged in (rf"(?<!\w){pattern}(?!\w)", pattern):
            if pattern and (places := [match.span() for match in re.compile(edged).finditer(self._text, *within)]):
                return min(places, key=lambda place: abs(place[0] - near))
        raise ValueError(f"{words.strip()!r} is not there in the text")


def _quote(article: Article, place: Range) -> str:
    return " ".join(whole_text(article)[slice(*place)].split())


def _letter(party: int) -> str:
    rounds, letter = divmod(party, len(ascii_uppercase))
    return f"{ascii_uppercase[letter]}{rounds or ''}"
