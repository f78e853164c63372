"""Putting a corpus's labels on a `Doc`: its marked names among ours, or its parties on our entities."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, cast

import numpy as np

from attitude_core.entities.identity import Identity
from attitude_core.entities.linking import Link, MentionForm
from attitude_core.entities.mentions import Mention, written
from attitude_core.metrics.parties import Parties
from attitude_core.models.doc import Doc
from attitude_core.morphology.forms import dictionary_forms
from attitude_core.nn.labels import ABSENT, UNLABELLED
from attitude_core.nn.terms import DESCRIPTION
from attitude_core.records import Article
from attitude_core.sources.corpora.labelled import LabelledDocument
from attitude_core.sources.corpora.news import LabelledArticle, Range, Statement
from attitude_core.text.tokens import Tokens

UNMARKED = ""  # The name of an entity that the corpus left unmarked.


def as_article(document: LabelledDocument) -> Article:
    return Article(text="\n".join(sentence.text for sentence in document.sentences))


def with_given_sentences(tokens: Tokens, document: LabelledDocument) -> Tokens:
    """The corpus has already said where its sentences end, and that they are Russian."""
    bounds = np.unique(tokens.starts.searchsorted(_sentence_starts(document)))
    return replace(tokens, bounds=bounds, russian=np.ones(len(bounds) - 1, bool))


def with_given_mentions(doc: Doc, document: LabelledDocument) -> Doc:
    """The corpus's mentions take the place of ours. Our others stay masked, and an adjective joins its country."""
    tokens = doc.tokens
    given: list[Link] = []
    ours = {at: link for link in doc.links for at in range(*link.mention[:2])}
    votes: dict[Identity, Counter[Identity]] = defaultdict(Counter)
    entities: dict[str, Identity] = {}
    for offset, sentence in zip(_sentence_starts(document), document.sentences, strict=False):
        for start, end, kind, name in sorted(sentence.mentions):
            # Offsets widen to whole tokens. Of two mentions that then overlap, the first stays.
            first, stop = tokens.ends.searchsorted(offset + start, "right"), tokens.starts.searchsorted(offset + end)
            if (given[-1].mention.stop if given else 0) <= first < stop:
                mention, own = Mention(int(first), int(stop), kind), ours.get(int(first))
                same = own if own and own.mention[:2] == mention[:2] else None
                entity = Identity(name, kind, same.entity.country if same else None)
                entity, text = (
                    entities.setdefault(name, entity)._replace(type=kind) if name else entity,
                    written(tokens, mention),
                )
                # A collected corpus marks adjectives too, under the names that we give them.
                form = same.form if same and (same.form == "seat" or same.entity.name == name) else "name"
                given.append(Link(mention, text, entity, given_form(text, kind) if form == "name" else form))
                if same:
                    votes[same.entity][entity] += 1
    taken = {at for link in given for at in range(*link.mention[:2])}
    for link in doc.links:
        if taken.isdisjoint(range(*link.mention[:2])):
            known = link.form != "name" and link.entity in votes
            entity = votes[link.entity].most_common(1)[0][0] if known else link.entity._replace(name=UNMARKED)
            given.append(link._replace(entity=entity))
    return Doc(tokens, sorted(given), doc.parse)


def cued_statements(doc: Doc, document: LabelledDocument) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each with its sentence, from whose start its terms are counted. `doc` has the corpus's mentions."""
    tokens, offsets, pairs = doc.tokens, _sentence_starts(document), list(document.attitudes)
    starts, sentences = tokens.starts[doc.term_offsets[:-1]], doc.term_offsets.searchsorted(tokens.bounds)
    names = {link.entity.name for link in doc.links}
    for cue in document.cues:
        start, stop = starts.searchsorted(offsets[cue.sentence] + np.array([cue.start, cue.end])).tolist()
        if start < stop and names.issuperset(cue[:2]):
            sentence = int(sentences.searchsorted(start, "right")) - 1
            row = {"label": document.attitudes[cue[:2]], "kind": cue.kind, "doubtful": cue.doubtful}
            ends = {"subjects": [cue.subject], "objects": [cue.object], "attitude": pairs.index(cue[:2])}
            terms = {"cue_start": start - int(sentences[sentence]), "cue_stop": stop - int(sentences[sentence])}
            yield sentence, row | ends | terms | dict.fromkeys(("subject_term", "object_term"), UNLABELLED)


def given_form(text: str, entity_type: str) -> MentionForm:
    """A corpus may mark those whom the text only describes, as "террористы" or "Пресс-секретарь"."""
    word = text.split()[0]
    known = dictionary_forms(word.lower()) if entity_type == "PER" and len(word) > 5 else ()
    is_common = known and not any(form.is_proper for form in known) and known[0].part_of_speech in ("NOUN", "ADJF")
    return (
        cast(MentionForm, DESCRIPTION)
        if text.islower() or is_common or (entity_type == "PER" and word.islower())
        else "name"
    )


class NewsAlignment:
    """A party may be several of our entities, where we failed to join its names, or none, where we missed it."""

    def __init__(self, doc: Doc, labelled: LabelledArticle) -> None:
        assert labelled.labels is not None
        self._labels, tokens = labelled.labels, doc.tokens
        shifts = (np.arange(len(tokens.words)) >= tokens.title_tokens) * (len(labelled.article.title) + 1)
        self._starts, self._ends = (
            (tokens.starts + shifts)[doc.term_offsets[:-1]],
            (tokens.ends + shifts)[doc.term_offsets[1:] - 1],
        )
        self._sentences = doc.term_offsets.searchsorted(tokens.bounds)
        self._terms: dict[str, list[int]] = defaultdict(list)
        texts: dict[Identity, set[str]] = defaultdict(set)
        for link, term in zip(
            doc.links, doc.term_offsets.searchsorted([x.mention.first for x in doc.links]), strict=True
        ):
            self._terms[link.entity.name].append(int(term))
            texts[link.entity].add(link.text)
        parties = Parties(labelled.party_names())
        matches = {entity.name: parties.matching([entity.name, *own], entity.type) for entity, own in texts.items()}
        self._entities = [
            [name for name in matches if party in matches[name]] for party in range(len(self._labels.parties))
        ]
        # Where the names are too unlike, an entity that is nobody else's and lies in a party's name is that party.
        for names, entities in zip(self._labels.parties, self._entities, strict=True):
            inside = {term for name in names for term in range(*self._term_range(name))}
            entities += (
                [] if entities else [n for n in matches if not matches[n] and inside.intersection(self._terms[n])][:1]
            )

    def statements(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each with its sentence, from whose start its terms are counted."""
        keys: dict[tuple[int, int, str], int] = {}
        for said in self._labels.statements:
            start, stop = self._term_range(said.cue)
            if start < stop:  # Otherwise the cue is in text that cleaning removed.
                sentence = self._sentence(start)
                first, limit = self._sentences[sentence : sentence + 2].tolist()
                row = {"label": said.label, "kind": said.kind, "doubtful": said.doubtful}
                row |= {"attitude": keys.setdefault((said.subject[0], said.object[0], said.label), len(keys))}
                row |= {"cue_start": start - first, "cue_stop": min(stop, limit) - first}
                yield sentence, row | self._end(said, 0, start) | self._end(said, 1, start)

    def tones(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each entity's label, with the sentence of the mention that is nearest to the evidence."""
        unused = dict(self._terms)
        for tone in self._labels.tones:
            end = self._term_range(tone.sentence)[1] - 1
            if names := [name for name in self._nearest_first(tone.party, end) if unused.pop(name, None)]:
                sentence = self._sentence(self._nearest(names[0], end))
                yield sentence, {"entity": names[0], "label": tone.label, "doubtful": tone.doubtful}
        for name, terms in unused.items():
            yield self._sentence(terms[0]), {"entity": name, "label": "neu", "doubtful": False}

    def _end(self, said: Statement, role: int, cue: int) -> dict[str, Any]:
        name, way, word = ("subject", "object")[role], said.ways[role], said.words[role]
        entities = list(dict.fromkeys(e for party in getattr(said, name) for e in self._nearest_first(party, cue)))
        term = (
            self._term_range(word)[0]
            if word
            else self._nearest(entities[0], cue)
            if entities and way == "name"
            else None
        )
        if term is not None and term < len(self._starts) and self._sentence(term) == self._sentence(cue):
            term -= int(self._sentences[self._sentence(cue)])
        else:
            term = ABSENT if way in ("speaker", "pronoun") and not word else UNLABELLED
        return {f"{name}s": entities, f"{name}_term": term}

    def _nearest_first(self, party: int, term: int) -> list[str]:
        return sorted(self._entities[party], key=lambda name: self._distance(self._nearest(name, term), term))

    def _nearest(self, name: str, term: int) -> int:
        return min(self._terms[name], key=lambda mention: self._distance(mention, term))

    def _distance(self, mention: int, term: int) -> tuple[bool, bool, int]:
        """The term's own sentence comes first, and then the ones before it."""
        elsewhere = self._sentence(mention) != self._sentence(term)
        return elsewhere, elsewhere and mention > term, abs(mention - term)

    def _term_range(self, characters: Range) -> tuple[int, int]:
        return int(self._ends.searchsorted(characters[0], "right")), int(self._starts.searchsorted(characters[1]))

    def _sentence(self, term: int) -> int:
        return int(self._sentences.searchsorted(term, "right")) - 1


def _sentence_starts(document: LabelledDocument) -> np.ndarray:
    return np.cumsum([0] + [len(sentence.text) + 1 for sentence in document.sentences])
