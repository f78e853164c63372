"""The record of one document, which the pipeline's steps fill for scoring and for featurizing alike."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from attitude_core.arrays import ranges
from attitude_core.caches import cached
from attitude_core.entities.identity import Identity
from attitude_core.entities.linking import NAME_FORMS, Link
from attitude_core.entities.mentions import extents
from attitude_core.morphology.nominatives import candidates, possible_cases
from attitude_core.nn.terms import ARC, ENTITY_TYPES, FORMS, MENTION, Terms, country_hash, mask_names
from attitude_core.slovnet.parser import Parse
from attitude_core.text.tokens import Tokens


@dataclass
class Doc:
    tokens: Tokens
    links: list[Link] = field(default_factory=list)  # Each mention, with its entity.
    parse: Parse | None = None
    error: str | None = None  # Why the document was refused. It then has no links.

    @cached_property
    def entities(self) -> dict[Identity, int]:
        """Each entity's number, in the order of their first mentions."""
        return {entity: number for number, entity in enumerate(dict.fromkeys(link.entity for link in self.links))}

    @cached_property
    def term_offsets(self) -> np.ndarray:
        """The first token of each term, and then the number of tokens. A mention is one term."""
        firsts, lengths = extents([link.mention for link in self.links])
        opens = np.ones(len(self.tokens.words) + 1, bool)
        opens[ranges(firsts + 1, lengths - 1)] = False
        return np.flatnonzero(opens)

    def terms(self, names_only: bool = False) -> Terms:
        """The network's input. With `names_only`, an adjective or a demonym is an ordinary word."""
        links = [link for link in self.links if link.form in NAME_FORMS] if names_only else self.links
        starts, numbers = self.term_offsets[:-1], self.entities
        mentions = np.frombuffer(bytearray().join([_record(*link[1:]) for link in links]), MENTION)
        mentions["term"] = starts.searchsorted([link.mention.first for link in links])
        mentions["entity"] = [numbers[link.entity] for link in links]
        sentences, words = starts.searchsorted(self.tokens.bounds), np.array(self.tokens.words, object)[starts]
        words[mentions["term"]] = [link.text for link in links]
        codes = mask_names(self.tokens.codes[starts], sentences, mentions)
        whole = np.array([0, len(sentences) - 1]), np.array([0, len(numbers)])
        return Terms(codes, self._arcs(), words, mentions, sentences, *whole)

    def _arcs(self) -> np.ndarray:
        """A name of several words has the arc of the first of them whose head lies outside it."""
        arcs = np.zeros(len(self.term_offsets) - 1, ARC)
        if self.parse:
            terms = np.repeat(np.arange(len(arcs)), np.diff(self.term_offsets))
            parents = terms[np.arange(len(terms)) + self.parse.parents] - terms
            tokens = np.flatnonzero((parents != 0) | (self.parse.parents == 0))[::-1]
            arcs["parent"][terms[tokens]] = parents[tokens]
            arcs["relation"][terms[tokens]] = self.parse.relations[tokens]
        return arcs


@cached
def _record(text: str, entity: Identity, form: str) -> bytes:
    """A MENTION record, but for its `term` and `entity`."""
    person = entity.type == "PER"
    cases = possible_cases(text, person) if form in NAME_FORMS else 0
    genders = max(candidates(text, True), key=lambda option: max(option.case_weights)).genders if person else 0
    traits = ENTITY_TYPES.index(entity.type), FORMS.index(form), cases, genders, country_hash(entity.country)
    return np.array((0, 0, *traits), MENTION).tobytes()
