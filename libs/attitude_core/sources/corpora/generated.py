"""Invented sentences from data/grammar.yaml, labelled by construction.

The public corpora seldom show a passive, a negation or a bystander with the right label. These do.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from itertools import islice, product
from random import Random
from typing import Any, cast

import yaml

from attitude_core.morphology import navec
from attitude_core.morphology.analyzer import PROPER, dictionary_parses, fold
from attitude_core.morphology.inflection import inflect
from attitude_core.records import Label
from attitude_core.sources.corpora.labelled import LabelledDocument, LabelledMention, LabelledSentence, Tone
from attitude_core.sources.corpora.parties import Name, Party, make_party
from attitude_core.sources.corpora.rusentiframes import read_frames

SENTENCES = 60_000
_FILLER_RANKS = 25_000
_SIGNS: dict[str, Tone] = {"+": "pos", "-": "neg", "0": "neu"}
_CHOICE = re.compile(r"\(([^()]*)\)")
_RULE = re.compile(r"<(\w+)(?::(\w+))?>")
_SLOT = re.compile(r"\{(\w):(\w+)\}|\[([^\[\]>]+)>(\w+)(?::(\w+))?\]|([^\s{\[]+)")
_FORMS = {
    "inf": {"INFN"},
    "ger": {"GRND"},
    "act": {"PRTF", "actv", "nomn"},
    "pass": {"PRTF", "pssv", "nomn"},
    "short": {"PRTS", "pssv"},
}


class _NoSuchFormError(Exception):
    """A verb lacks the form that a construction needs, so the sentence is drawn again."""


def read_generated(count: int = SENTENCES, seed: int = 0) -> Iterator[LabelledDocument]:
    grammar, random = _grammar(), Random(seed)
    number = 0
    while number < count:
        try:
            yield _Draft(grammar, random).document(str(number))
            number += 1
        except _NoSuchFormError:
            continue


class _Draft:
    def __init__(self, grammar: dict[str, Any], random: Random) -> None:
        self._grammar, self._random = grammar, random
        self._labels: list[str] = []
        self._parties: dict[str, Party] = {}

    def document(self, document_id: str) -> LabelledDocument:
        text, mentions = "", []
        for piece in self._pieces(self._expand("<sentence>")):
            word = piece if isinstance(piece, str) else piece.text
            text += "" if not text or word[0] in ",.:»" or text[-1] == "«" else " "
            if isinstance(piece, Name):
                mentions.append(LabelledMention(len(text), len(text) + len(word), piece.type, piece.entity))
            text += word
        text = re.sub(r"\w", lambda letter: letter[0].upper(), text, count=1)

        attitudes: dict[tuple[str, str], Label] = {}
        sentiments: dict[str, Tone] = {}
        for label in self._labels:
            ends = [self._parties[role].bearers if role in self._parties else [] for role in label[::2]]
            if len(ends) == 1:
                sentiments |= dict.fromkeys(ends[0], _SIGNS[label[1]])
            elif label[1] != "0":
                attitudes |= dict.fromkeys(product(ends[0], ends[1]), cast(Label, _SIGNS[label[1]]))
        return LabelledDocument(document_id, [LabelledSentence(text, mentions)], attitudes, sentiments)

    def _expand(self, template: str) -> str:
        template, _, labels = template.partition(" => ")
        self._labels += labels.split()
        while choice := _CHOICE.search(template):
            template = template[: choice.start()] + self._random.choice(choice[1].split("|")) + template[choice.end() :]
        return _RULE.sub(self._apply, template).replace("_", " ")

    def _apply(self, use: re.Match[str]) -> str:
        rule, case = use.groups()
        if rule == "construction":
            return self._construction()
        if rule == "other":
            return self._other()
        text = self._expand(self._draw(rule))
        return inflect(text, case or "nomn") if case or rule == "thing" else text

    def _draw(self, rule: str) -> str:
        return str(self._random.choice(self._grammar[rule]))

    def _other(self) -> str:
        """A second clause, with parties of its own or sharing its object with the first."""
        known = len(self._labels)
        roles = str.maketrans({"A": "E", "B": self._random.choice("FFB"), "C": "G", "D": "H"})
        text = self._expand("<statement>").translate(roles)
        self._labels[known:] = [
            label.translate(roles) for label in self._labels[known:] if len(label) == 3 or label[0] != "B"
        ]
        return text

    def _construction(self) -> str:
        group = self._random.choice(self._grammar["predicates"])
        verb, _, complement = self._expand(self._random.choice(group["verbs"])).partition(" ")
        adverb, _, verb = verb.rpartition("~")
        direct = group["object"] == "{B:accs}" and not complement and self._random.random() < 0.25
        template, _, labels = self._draw("transitive_constructions" if direct else "constructions").partition(" => ")
        sign = group["sign"]
        self._labels += labels.replace("~", sign).split()
        if "~" in labels and (group.get("tone") or sign == "0"):
            self._labels.append(f"B{sign}")
        tail = self._random.choice(group.get("tails", [""]))
        filled = template.replace("[V>", f"{adverb} [{verb}>").replace("$W", complement)
        return self._expand(filled.replace("$X", group["object"]).replace("$T", tail))

    def _pieces(self, text: str) -> Iterator[str | Name]:
        for role, case, verb, subject, form, literal in _SLOT.findall(text):
            if role:
                yield from self._party(role).declined(case)
            elif verb:
                agreement = frozenset({"plur"}) if subject == "many" else self._party(subject).agreement
                yield _agreeing(verb, agreement, form or ("past" if self._random.random() < 0.65 else "now"))
            else:
                yield literal

    def _party(self, role: str) -> Party:
        if role not in self._parties:
            self._parties[role] = make_party(role, lambda words: self._draw(words).replace("_", " "), self._random)
        return self._parties[role]


@lru_cache(100_000)
def _agreeing(word: str, agreement: frozenset[str], form: str) -> str:
    known = dictionary_parses(word)
    verb = next((parse for parse in known if parse.tag.POS == "INFN"), None)
    wanted: set[str]
    if verb is None:  # который, недовольный
        if word == "которого":
            wanted = {"accs", *agreement} | ({"anim"} if agreement & {"masc", "plur"} else set())
        else:
            wanted = {*agreement, *([] if form != "short" else ["ADJS"])}
        options = [parse.inflect(wanted) or parse.inflect(wanted - {"ADJS"} | {"PRTS"}) for parse in known]
    elif form in ("past", "now"):
        wanted = {"VERB", "past", *agreement} if form == "past" else {"VERB", "3per", *(agreement & {"sing", "plur"})}
        options = [verb.inflect(wanted | ({"futr"} if word == "быть" and form == "now" else set()))]
    else:
        options = [verb.inflect(_FORMS[form] | (set() if form in ("inf", "ger") else agreement))]
    if found := next(filter(None, options), None):
        return str(found.word)
    raise _NoSuchFormError


@cache
def _grammar() -> dict[str, Any]:
    """Every rule as a list to draw from evenly."""
    source = yaml.safe_load(files("attitude_core").joinpath("data/grammar.yaml").read_text("utf-8"))
    grammar: dict[str, Any] = {name: str(words).split() for name, words in source["words"].items()}
    for name, lines in source["rules"].items():
        weighted = (re.fullmatch(r"(?:(\d+)\* )?(.*)", line) for line in lines)
        grammar[name] = [match[2] for match in weighted if match for _ in range(int(match[1] or 1))]
    groups = [group | {"verbs": group["verbs"].split()} for group in source["predicates"]]
    grammar["predicates"] = [group for group in groups for _ in range(group.get("weight", 1))]
    return grammar | _fillers(source)


def _fillers(source: dict[str, Any]) -> dict[str, list[str]]:
    """Common words of the news that neither RuSentiFrames nor the grammar gives a polarity."""
    charged = {fold(variant) for frame in read_frames() if frame.polarity or frame.effect for variant in frame.variants}
    charged |= set(re.findall("[а-я]+", fold(str([g for g in source["predicates"] if g["sign"] != "0"]))))
    for name in ("misdeed", "merit", "hostility", "quarrel", "friendship", "villain", "hero", "bad_act"):
        charged |= set(re.findall("[а-я]+", fold(source["words"][name])))
    charged |= set(re.findall("[а-я]+", fold(str(source["rules"]["portrait"]))))

    rows, counts = navec.vocabulary()
    fillers: dict[str, list[str]] = {"noun": [], "adjective": [], "verb": []}
    for word in islice(sorted(rows, key=lambda word: -int(counts[rows[word]])), _FILLER_RANKS):
        parse = next(iter(dictionary_parses(word)), None)
        if not parse or len(word) < 4 or fold(parse.normal_form) in charged or parse.tag.grammemes & {*PROPER, "Apro"}:
            continue
        if {"NOUN", "nomn", "inan"} in parse.tag:
            fillers["noun"].append(word)
        elif {"ADJF", "nomn"} in parse.tag:
            fillers["adjective"].append(parse.normal_form)
        elif parse.tag.POS in ("VERB", "INFN") and parse.tag.transitivity == "tran":
            fillers["verb"].append(parse.normal_form)
    return fillers
