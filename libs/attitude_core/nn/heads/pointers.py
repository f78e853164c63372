"""From a cue to its two ends: first to the words that stand for them in its sentence, and then to their entities.

Shapes below use C for cues, W for the candidates of each, and R for the two roles, subject and object.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from attitude_core.nn.batch import LONGEST_PATH, Batch, bucket, gather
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
    log_probabilities: Tensor  # C, R, W + 1. The last candidate is "no word".
    states: Tensor  # C, R, width: the words' states, weighed by their probabilities.


class EntityScores(NamedTuple):
    mentions: Tensor  # C, W
    entities: Tensor  # C, W
    logits: Tensor  # C, R, W. An entity's logit stands at its best mention, and its others are IMPOSSIBLE.
    best: Tensor  # C, R, W: whether this is that mention.
    hidden: Tensor  # C, W, R, size


class WordPointer(nn.Module):
    """Finds the name, pronoun or description that fills each role."""

    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.query, self.key = nn.Linear(width, 2 * size), nn.Linear(width, 2 * size, bias=False)
        self.features = FeatureEmbedding(_PATH_FEATURES, 2 * size)
        self.output, self.no_word = nn.Parameter(torch.randn(2, size) / size**0.5), nn.Linear(width, 2)

    def forward(self, states: Tensor, batch: Batch, cues: Tensor) -> WordScores:
        terms = cues[:, None] + batch.steps(-_WORD_REACH, _WORD_REACH + 1)
        terms = terms.where((terms >= 0) & (terms < batch.size), batch.size - 1)
        own, paths = gather(states, cues), _paths(batch, cues, terms)
        hidden = self.features(*paths.features) + gather(self.key(states), terms)
        logits = (hidden.add_(self.query(own)[:, None]).relu_() @ _by_role(self.output).T).mT
        logits = logits.where((paths.sentences == 0)[:, None], IMPOSSIBLE)
        scores = torch.cat([logits, self.no_word(own)[:, :, None]], dim=2).log_softmax(dim=2)
        return WordScores(terms, scores, scores[:, :, :-1].exp() @ gather(states, terms))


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
        terms, entities = gather(batch.mention_terms, mentions), gather(batch.entity_slots, mentions) * valid - 1
        same = (entities[:, :, None] == entities[:, None]).float()  # C, W, W
        paths, offsets = _paths(batch, cues, terms), terms - cues[:, None]
        order = _order(gather(batch.types, mentions), offsets, paths.sentences, valid, same)

        # A query and a key each have a half that is added, and a half that is multiplied with the other's.
        queries = self.query(gather(states, cues)) + self.word_query(words.states.flatten(1))
        added, multiplied = queries[:, None].chunk(2, dim=2)
        key, factor = (gather(half, mentions) for half in self.key(gather(states, batch.mention_terms)).chunk(2, dim=1))
        places = (offsets.clamp(-_WORD_REACH, _WORD_REACH) + _WORD_REACH)[:, None].expand(-1, 2, -1)
        is_word = words.log_probabilities.gather(2, places).exp() * (offsets.abs() <= _WORD_REACH)[:, None]
        hidden = self.features(*paths.features, *order) + gather(self.top(states), paths.tops)
        hidden.add_(added).add_(key).add_(multiplied * factor).add_(is_word.mT @ _by_role(self.word))
        hidden = self.dropout(hidden.relu_())

        present = (entities >= 0)[:, None]
        own = (hidden @ _by_role(self.output).T).mT + self.bias[:, None]
        odds = own.clamp(IMPOSSIBLE, -IMPOSSIBLE).where(present, IMPOSSIBLE).exp()
        summed = (odds @ same).log()
        # An entity also competes with the others, and with there being none.
        logits = summed + self.rivalry[:, None] * (summed - odds.sum(dim=2, keepdim=True).log1p())
        best = present & (odds >= (same[:, None] * odds.detach()[:, :, None]).amax(dim=3))
        return EntityScores(mentions, entities, logits.where(best, IMPOSSIBLE), best, hidden.unflatten(2, (2, -1)))


def _by_role(vectors: Tensor) -> Tensor:
    """(R, size) to (R, R * size), where each role's vector meets its own half of a hidden layer."""
    return (torch.eye(2, device=vectors.device)[:, :, None] * vectors).flatten(1)


def _candidates(batch: Batch, cues: Tensor) -> tuple[Tensor, Tensor]:
    """(C, W): the mentions around each cue and then its document's first ones, and which of them exist."""
    sentences = gather(batch.sentences, cues)[:, None]
    first, stop = gather(batch.first_mentions, sentences), gather(batch.stop_mentions, sentences)
    near = gather(batch.mentions_before, cues)[:, None] + batch.steps(-_MENTIONS_BEFORE, _MENTIONS_AFTER)
    lead = first + batch.steps(_LEAD_MENTIONS)
    valid = torch.cat([(near >= first) & (near < stop), lead < near[:, :1]], dim=1)
    return torch.cat([near, lead], dim=1) * valid, valid


class _Paths(NamedTuple):
    """In the parse, from each cue to each of its terms: all are (C, W)."""

    features: list[Tensor]
    tops: Tensor  # The top of the term's side.
    sentences: Tensor  # How many the term is after the cue.


def _paths(batch: Batch, cues: Tensor, terms: Tensor) -> _Paths:
    up, down = gather(batch.ancestors, cues), gather(batch.ancestors, terms)
    # Long rows are quick to compare, so the steps go first. The first meeting is the lowest common ancestor.
    ours, theirs = up.int().T[:, :, None].expand(-1, -1, terms.shape[1]), down.int().permute(2, 0, 1)
    meets = (ours.flatten(1)[:, None] == theirs.flatten(1)).flatten(0, 1)
    shape = _STEPS**2 - (meets * batch.steps(_STEPS**2, 0, -1).float()[:, None]).amax(dim=0).view_as(terms).long()
    joined = shape < _STEPS**2
    below = [(max(step // _STEPS - 1, 0), max(step % _STEPS - 1, 0)) for step in (*range(_STEPS**2), 0)]
    our_steps, their_steps = (gather(torch.tensor(own, device=batch.device), shape) for own in zip(*below, strict=True))
    cue_tops, tops = up.gather(1, our_steps), gather(batch.ancestors.flatten(), _STEPS * terms + their_steps)
    apart = gather(batch.sentences, terms) - gather(batch.sentences, cues)[:, None]
    distances = (bucket(terms - cues[:, None], _DISTANCE_BINS) + 1) * (apart == 0)
    relations = gather(batch.relations, tops), gather(batch.relations, cue_tops)
    return _Paths([shape + (~joined & (apart == 0)), *relations, distances], tops, apart)


def _order(types: Tensor, offsets: Tensor, apart: Tensor, valid: Tensor, same: Tensor) -> list[Tensor]:
    """A mention's slot, its sentence, its nearer rivals of the same type, and whether the cue's sentence names it."""
    # A rival has the same type and is on the same side of the cue.
    sides, distances = ((types + 1) * offsets.sign()).int(), offsets.abs().int()
    nearer = (distances[:, None] < distances[:, :, None]) & (sides[:, None] == sides[:, :, None])
    rivals = (valid.float()[:, None] @ (nearer * (1 - same)).mT)[:, 0].long()
    in_sentence = ((apart == 0).float()[:, None] @ same)[:, 0] > 0
    sentences = apart.clamp(-_SENTENCES_BEFORE, _SENTENCES_AFTER) + _SENTENCES_BEFORE
    slots = torch.arange(types.shape[1], device=types.device).expand_as(types)
    return [slots, sentences, rivals.clamp(max=_MOST_RIVALS), in_sentence.long()]
