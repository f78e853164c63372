"""Turn a labelled document into feature rows, through the same text code as scoring."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from attitude_core.entities.mentions import Mention, overlay, written
from attitude_core.morphology.analyzer import LONGEST_WORD, lemma, parses
from attitude_core.morphology.nominatives import possible_cases
from attitude_core.nn.terms import term_starts
from attitude_core.records import Article
from attitude_core.sources.corpora.labelled import LabelledDocument, LabelledSentence
from attitude_core.sources.corpora.rusentiframes import Frame
from attitude_core.text.frames import Matcher
from attitude_core.text.tokens import Tokens, tokenize


def frame_matcher(frames: Sequence[Frame]) -> Matcher[Frame]:
    return Matcher((variant, frame) for frame in frames for variant in frame.variants)


def tokenize_sentence(sentence: LabelledSentence) -> Tokens:
    """The corpus has already said where the sentence ends, and that it is Russian."""
    tokens = tokenize(Article(text=sentence.text))
    bounds = np.unique([0, len(tokens.words)])
    return replace(tokens, bounds=bounds, russian=np.ones(len(bounds) - 1, bool))


def document_rows(
    corpus: str,
    document: LabelledDocument,
    sentences: Sequence[tuple[Tokens, list[Mention]]],
    frames: Matcher[Frame] | None,
) -> Iterator[dict[str, Any]]:
    """A row per sentence with a labelled mention. `sentences` holds the tokens and our own tagger's mentions."""
    for number, (sentence, (tokens, found)) in enumerate(zip(document.sentences, sentences, strict=True)):
        given = _given_mentions(sentence, tokens)
        present = set(given.values()) - {""}
        if not present:
            continue
        mentions = overlay(list(given), found)
        starts = term_starts(len(tokens.words), mentions).tolist()
        names = {mention.first: written(tokens, mention) for mention in mentions}
        words = ["" if at in names else tokens.words[at] for at in starts]
        yield {
            "corpus": corpus,
            "document": document.id,
            "sentence": number,
            "terms": [names.get(at, tokens.words[at]) for at in starts],
            **term_features(words, frames),
            "mentions": [
                {
                    "term": starts.index(mention.first),
                    "type": mention.type,
                    "cases": possible_cases(names[mention.first], mention.type == "PER"),
                    "entity": given.get(mention) or None,
                }
                for mention in mentions
            ],
            "attitudes": [
                {"subject": subject, "object": target, "label": label}
                for (subject, target), label in document.attitudes.items()
                if subject in present and target in present
            ],
            "sentiments": [
                {"entity": entity, "label": label} for entity, label in document.sentiments.items() if entity in present
            ],
        }


def _given_mentions(sentence: LabelledSentence, tokens: Tokens) -> dict[Mention, str]:
    """Character offsets widen to whole tokens; of two mentions that then overlap, the first stays."""
    given, free = {}, 0
    for start, end, entity_type, entity in sorted(sentence.mentions):
        first, stop = int(np.searchsorted(tokens.ends, start, side="right")), int(np.searchsorted(tokens.starts, end))
        if free <= first < stop:
            given[Mention(first, stop, entity_type)], free = entity, stop
    return given


def term_features(words: list[str], frames: Matcher[Frame] | None) -> dict[str, list[Any]]:
    kinds = ["entity" if not w else "word" if w[0].isalpha() and "://" not in w else "token" for w in words]
    plain = [word if kind == "word" else "" for word, kind in zip(words, kinds, strict=True)]
    signs = {name: [0] * len(words) for name in ("polarity", "effect", "author")}
    for first, stop, frame, negated in frames.find(plain) if frames else ():
        kinds[first:stop] = ["frame"] * (stop - first)
        for name, values in signs.items():
            values[first:stop] = [getattr(frame, name) * (-1 if negated else 1)] * (stop - first)
    return {
        "kinds": kinds,
        "lemmas": [lemma(word) if word else "" for word in plain],
        "parts_of_speech": [_part_of_speech(word) for word in plain],
        **signs,
    }


def _part_of_speech(word: str) -> str:
    return str(parses(word.lower())[0].tag.POS or "") if 0 < len(word) <= LONGEST_WORD else ""
