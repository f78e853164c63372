"""From a cue to its two ends: first to the words that stand for them in its sentence, and then to their entities.

Shapes below use C for cues, W for the candidates of each, and R for the two roles, subject and object.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from attitude_core.nn.batch import LONGEST_PATH, Batch
from attitude_core.nn.embeddings import FeatureEmbedding
from attitude_core.slovnet.parser import RELATION_COUNT

IMPOSSIBLE = -30.0  # The logit of a candidate that is not there.
# These windows hold the words of 96% of the ends in `dev`, and both entities of 97% of its statements.
_WORD_REACH = 18
_MENTIONS_BEFORE, _MENTIONS_AFTER, _LEAD_MENTIONS = 16, 8, 3
_SENTENCES_BEFORE, _SENTENCES_AFTER = 7, 2
_DISTANCE_BINS = (-24, -16, -11, -7, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 8, 12, 17, 25)
_MOST_RIVALS = 4
_STEPS = LONGEST_PATH + 1
# These count the values of a path's shape, the relations at its two top arcs, and the distance in terms.
_PATH_FEATURES = [_STEPS**2 + 2, RELATION_COUNT, RELATION_COUNT, len(_DISTANCE_BINS) + 2]


class WordScores(NamedTuple):
    terms: Tensor  # C, W
    log_probabilities: Tensor  # C, W + 1, R. The last candidate is "no word".
    states: Tensor  # C, R, width: the words' states, weighed by their probabilities.


class EntityScores(NamedTuple):
    mentions: Tensor  # C, W
    entities: Tensor  # C, W
    logits: Tensor  # C, W, R. An entity's logit stands at its best mention, and its others are IMPOSSIBLE.
    best: Tensor  # C, W, R: whether this is that mention.
    hidden: Tensor  # C, W, R, size


class WordPointer(nn.Module):
    """Finds the name, pronoun or description that fills each role."""

    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.query, self.key = nn.Linear(width, 2 * size), nn.Linear(width, 2 * size, bias=False)
        self.features = FeatureEmbedding(_PATH_FEATURES, 2 * size)
        self.output, self.no_word = nn.Parameter(torch.randn(2, size) / size**0.5), nn.Linear(width, 2)

    def forward(self, states: Tensor, batch: Batch, cues: Tensor) -> WordScores:
        terms = cues[:, None] + torch.arange(-_WORD_REACH, _WORD_REACH + 1, device=batch.device)
        terms = terms.where((terms >= 0) & (terms < batch.size), batch.size - 1)
        own, (features, _) = states[cues], _paths(batch, cues, terms)
        hidden = self.features(features) + gather(self.key(states), terms)
        logits = hidden.add_(self.query(own)[:, None]).relu_() @ torch.block_diag(*self.output).T
        logits = logits.masked_fill((batch.sentences[terms] != batch.sentences[cues, None])[..., None], IMPOSSIBLE)
        scores = torch.cat([logits, self.no_word(own)[:, None]], dim=1).log_softmax(dim=1)
        return WordScores(terms, scores, scores[:, :-1].exp().mT @ gather(states, terms))


class EntityPointer(nn.Module):
    """Scores the mentions near a cue and in the lead. An entity sums its mentions' odds, which resolves pronouns."""

    def __init__(self, width: int, size: int, dropout: float) -> None:
        super().__init__()
        self.query, self.word_query = nn.Linear(width, 4 * size), nn.Linear(2 * width, 4 * size, bias=False)
        self.key, self.top = nn.Linear(width, 4 * size), nn.Linear(width, 2 * size, bias=False)
        slots = _MENTIONS_BEFORE + _MENTIONS_AFTER + _LEAD_MENTIONS
        sizes = [*_PATH_FEATURES, slots, _SENTENCES_BEFORE + _SENTENCES_AFTER + 1, _MOST_RIVALS + 1, 2]
        self.features, self.word = FeatureEmbedding(sizes, 2 * size), nn.Parameter(torch.randn(2, size))
        self.dropout, self.output = nn.Dropout(dropout), nn.Parameter(torch.randn(2, size) / size**0.5)
        self.bias, self.rivalry = nn.Parameter(torch.full((2,), -2.0)), nn.Parameter(torch.full((2,), 0.5))

    def forward(self, states: Tensor, batch: Batch, cues: Tensor, words: WordScores) -> EntityScores:
        mentions, valid = _candidates(batch, cues)
        terms, entities = batch.mention_terms[mentions], (batch.entity_slots[mentions] - 1).where(valid, -1)
        same = (entities[:, :, None] == entities[:, None]).float()  # C, W, W
        features, tops = _paths(batch, cues, terms)
        features = torch.cat([features, _order(batch, cues, mentions, valid, same)], dim=2)

        # A query and a key each have a half that is added, and a half that is multiplied with the other's.
        queries = self.query(states[cues]) + self.word_query(words.states.flatten(1))
        keys = gather(self.key(states.index_select(0, batch.mention_terms)), mentions)
        (added, multiplied), (key, factor) = queries[:, None].chunk(2, dim=2), keys.chunk(2, dim=2)
        is_word = (terms[:, :, None] == words.terms[:, None]).float() @ words.log_probabilities[:, :-1].exp()
        hidden = self.features(features) + gather(self.top(states), tops)
        hidden.add_(added).add_(key).addcmul_(multiplied, factor).add_(is_word @ torch.block_diag(*self.word))
        hidden = self.dropout(hidden.relu_())

        present = (entities >= 0)[..., None]
        own = hidden @ torch.block_diag(*self.output).T + self.bias
        own = own.clamp(IMPOSSIBLE, -IMPOSSIBLE).where(present, IMPOSSIBLE)
        odds = own.exp()
        summed = (same @ odds).log()
        # An entity also competes with the others, and with there being none.
        logits = summed + self.rivalry * (summed - odds.sum(dim=1, keepdim=True).log1p())
        leaders = (same[:, None] * odds.detach().mT.contiguous()[:, :, None]).amax(dim=3).mT
        best = present & (odds >= leaders)
        return EntityScores(mentions, entities, logits.where(best, IMPOSSIBLE), best, hidden.unflatten(2, (2, -1)))


def gather(table: Tensor, rows: Tensor) -> Tensor:
    return table.index_select(0, rows.flatten()).view(*rows.shape, table.shape[1])


def _candidates(batch: Batch, cues: Tensor) -> tuple[Tensor, Tensor]:
    """(C, W): the mentions around each cue and then its document's first ones, and which of them exist."""
    terms = batch.terms
    edges = terms.mentions["term"].searchsorted(terms.sentence_offsets[terms.document_offsets])
    documents = batch.tensor(batch.document_of_sentence)[batch.sentences[cues], None]
    first, stop = batch.tensor(edges)[documents], batch.tensor(edges)[documents + 1]
    steps = torch.arange(-_MENTIONS_BEFORE, _MENTIONS_AFTER, device=batch.device)
    near = torch.searchsorted(batch.mention_terms, cues)[:, None] + steps
    lead = first + torch.arange(_LEAD_MENTIONS, device=batch.device)
    valid = torch.cat([(near >= first) & (near < stop), lead < near[:, :1]], dim=1)
    return torch.cat([near, lead], dim=1).where(valid, 0), valid


def _paths(batch: Batch, cues: Tensor, terms: Tensor) -> tuple[Tensor, Tensor]:
    """The features of the path in the parse from each cue to each term, and the top of the term's side of it."""
    up, down = batch.ancestors[cues], batch.ancestors[terms]
    meets = up.int().repeat_interleave(_STEPS, dim=1)[:, None] == down.int().repeat(1, 1, _STEPS)
    joined, shape = meets.max(dim=2)  # The first meeting is the lowest common ancestor.
    cue_tops = up.gather(1, (shape // _STEPS - 1).clamp(min=0))
    tops = down.gather(2, (shape % _STEPS - 1).clamp(min=0)[..., None])[..., 0]
    inside = batch.sentences[terms] == batch.sentences[cues, None]
    distances = torch.bucketize(terms - cues[:, None], cues.new_tensor(_DISTANCE_BINS), right=True)
    shapes = shape.where(joined, _STEPS**2 + inside.long())
    features = [shapes, batch.relations[tops], batch.relations[cue_tops], (distances + 1) * inside]
    return torch.stack(features, dim=2), tops


def _order(batch: Batch, cues: Tensor, mentions: Tensor, valid: Tensor, same: Tensor) -> Tensor:
    """A mention's slot, its sentence, its nearer rivals of the same type, and whether the cue's sentence names it."""
    terms, slots = batch.mention_terms[mentions], torch.arange(mentions.shape[1], device=batch.device).expand_as(valid)
    apart = batch.sentences[terms] - batch.sentences[cues, None]
    types, offsets = batch.tensor(batch.terms.mentions["type"])[mentions], terms - cues[:, None]
    nearer = (offsets.abs()[:, None] < offsets.abs()[..., None]) & (offsets[:, None] * offsets[..., None] > 0)
    rivals = (nearer & (types[:, None] == types[..., None]) & (same == 0) & valid[:, None]).sum(dim=2)
    in_sentence = (same @ (apart == 0).float()[..., None])[..., 0] > 0
    sentences = apart.clamp(-_SENTENCES_BEFORE, _SENTENCES_AFTER) + _SENTENCES_BEFORE
    return torch.stack([slots, sentences, rivals.clamp(max=_MOST_RIVALS), in_sentence.long()], dim=2)
