"""Attitudes found from their cues: the word that states one comes first, and then its subject and its object."""

from typing import NamedTuple

import numpy as np
import torch
from pydantic import Field, PositiveInt, validate_call
from torch import Tensor, nn
from torch.nn import functional

from attitude_core.nn.batch import Batch, bucket, gather
from attitude_core.nn.decoding import CueOutputs, cue_statements
from attitude_core.nn.embeddings import FeatureEmbedding
from attitude_core.nn.heads.base import Head, summed_loss
from attitude_core.nn.heads.pointers import EntityPointer, EntityScores, WordPointer, WordScores
from attitude_core.nn.labels import ABSENT, ALTERNATIVE, UNLABELLED, Labels
from attitude_core.nn.terms import ENTITY_TYPES
from attitude_core.records import KINDS, LABELS

_ENDS = 4  # The likeliest subjects of a cue, and as many objects, are paired.
_TERMS_PER_CUE = 20  # In training, one term in so many is tried as a cue.
_LONGEST_CUE = 6
_END_BINS = (-8, -3, -2, -1, 0, 1, 2, 3, 4, 9)
_TERMS_PER_LOSS = 100


class Triples(NamedTuple):
    """For each of C cues: K subjects by K objects, and the two labels."""

    cues: Tensor  # C
    words: WordScores
    entities: EntityScores
    slots: Tensor  # C, roles, K: places among the cue's candidates.
    valid: Tensor  # C, K, K
    logits: Tensor  # C, K, K, labels

    def ends(self, values: Tensor) -> tuple[Tensor, Tensor]:
        """From a value for each candidate to the subjects' (C, K, 1) and the objects' (C, 1, K)."""
        return values.gather(1, self.slots[:, 0])[:, :, None], values.gather(1, self.slots[:, 1])[:, None]


class CueHead(Head):
    """An attitude's probability is the product of its cue's, subject's and object's, corrected by a look at all three.

    A doubtful label is no example of a neutral pair. It counts with `doubtful_weight`, at its own probability.
    Scoring looks for the ends of only those cues whose probability reaches `least_cue`, which saves most of its time.
    """

    @validate_call
    def __init__(
        self,
        width: int,
        dropout: float,
        size: PositiveInt = 64,
        doubtful_weight: float = Field(0.3, ge=0, le=1),
        least_cue: float = Field(0.02, gt=0, lt=1),
    ) -> None:
        super().__init__()
        self.doubtful_weight, self.least_cue, self.dropout = doubtful_weight, least_cue, nn.Dropout(dropout)
        self.cues, self.kinds = nn.Linear(width, len(LABELS) + 1), nn.Linear(width, len(KINDS))
        self.words, self.entities = WordPointer(width, size // 2), EntityPointer(width, size, dropout)
        self.cue, self.ends = nn.Linear(width, size), nn.Parameter(torch.randn(2, size, size) / size)
        self.features = FeatureEmbedding([2 * len(ENTITY_TYPES) ** 2, len(_END_BINS) + 1], size)
        self.correction = nn.Linear(size, len(LABELS))
        nn.init.constant_(self.cues.bias, -4)
        nn.init.zeros_(self.correction.weight)

    def forward(self, states: Tensor, batch: Batch, cues: Tensor, cue_logits: Tensor) -> Triples:
        """`cue_logits` has a row for each of the cues."""
        words = self.words(states, batch, cues)
        entities = self.entities(states, batch, cues, words)
        logits, slots = entities.logits.topk(_ENDS, dim=2)
        rows = slots + (entities.logits.shape[2] * batch.steps(cues.shape[0]))[:, None, None]
        subject, target = (
            gather(entities.hidden.flatten(0, 2), 2 * rows[:, role] + role) @ self.ends[role] for role in range(2)
        )
        chosen = entities.best.gather(2, slots)
        triples = Triples(cues, words, entities, slots, chosen[:, 0, :, None] & chosen[:, 1, None], logits)

        (first, second), (subjects, objects) = triples.ends(entities.mentions), triples.ends(entities.entities)
        countries = gather(batch.countries, first)
        compatriots = (countries == gather(batch.countries, second)) & (countries > 0)
        parties = (compatriots * len(ENTITY_TYPES) + gather(batch.types, first)) * len(ENTITY_TYPES)
        joint = self.features(parties + gather(batch.types, second), bucket(second - first, _END_BINS))
        subject = subject + self.cue(gather(states, cues))[:, None]
        correction = self.correction((joint + subject[:, :, None] + target[:, None]).relu_())

        roles = functional.logsigmoid(logits)
        product = (
            functional.logsigmoid(cue_logits)[:, None, None] + (roles[:, 0, :, None] + roles[:, 1, None])[..., None]
        )
        logits = product - (-product.clamp(max=-1e-5).expm1()).log() + correction
        return triples._replace(valid=triples.valid & (subjects != objects), logits=logits)

    def outputs(self, states: Tensor, batch: Batch) -> CueOutputs[Tensor]:
        *by_label, belongs = self.cues(states).sigmoid().unbind(dim=1)
        passes = (torch.maximum(*by_label) >= self.least_cue) & (batch.sentences < batch.places.shape[0] - 1)
        # The first term always comes along, so that no shape is empty.
        cues = (passes | (batch.steps(batch.size) == 0)).nonzero()[:, 0]
        torch._check(cues.shape[0] > 0)
        triples = self(states, batch, cues, torch.stack([gather(own, cues) for own in by_label], dim=1).logit(1e-7))
        probabilities = triples.logits.sigmoid() * (triples.valid & gather(passes, cues)[:, None, None])[..., None]
        fits = torch.tensor([[own == label for own in KINDS.values()] for label in LABELS], device=batch.device)
        kinds = self.kinds(gather(states, cues))[:, None].where(fits, -torch.inf).argmax(dim=2)
        entities = triples.entities.entities.gather(1, triples.slots.flatten(1)).view_as(triples.slots)
        return CueOutputs(probabilities, kinds, *_extents(batch, cues, belongs > 0.5), entities, _words(batch, triples))

    def predict(self, states: Tensor, batch: Batch) -> np.ndarray:
        return cue_statements(CueOutputs(*(own.cpu().numpy() for own in self.outputs(states, batch))), batch.terms)

    def loss(self, states: Tensor, batch: Batch, labels: Labels) -> Tensor:
        # Where several labels fit one prediction, the first counts.
        said = labels.statements[np.lexsort((-labels.statements["probability"], labels.statements["status"]))]
        said = said[(said["subject"] >= 0) & (said["object"] >= 0)]
        gold = {name: batch.tensor(said[name]) for name in said.dtype.names or ()}
        states = self.dropout(states)
        scores = self.cues(states[: batch.count])
        cue_logits, has_cues = scores[:, :-1], not (labels.statements["cue_start"] == UNLABELLED).any()
        cues = cue_logits.amax(dim=1).topk(min(batch.count, 8 + batch.count // _TERMS_PER_CUE)).indices
        loss = scores.sum() * 0
        if has_cues:
            gold["cue"], loss = self._cue_loss(states, batch, scores, gold)
            cues = torch.cat([cues, gold["cue"]]).unique()
        triples = self(states, batch, cues, cue_logits[cues])
        if has_cues and len(said):
            loss = loss + _role_loss(batch, triples, gold) + _word_loss(triples, gold)
        return (loss + self._statement_loss(batch, triples, gold, has_cues)) * _TERMS_PER_LOSS / batch.count

    def _cue_loss(self, states: Tensor, batch: Batch, scores: Tensor, gold: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        """Readers quote a few words, and the network picks the one of them that it finds the best cue."""
        spans = (gold["cue_start"][:, None] + torch.arange(_LONGEST_CUE, device=batch.device)).minimum(
            gold["cue_stop"][:, None] - 1
        )
        cues = spans.gather(1, scores[spans, gold["label"][:, None]].argmax(dim=1, keepdim=True))[:, 0]
        targets, weights, columns = torch.zeros_like(scores), torch.ones_like(scores), scores.shape[1]
        weights[spans, gold["label"][:, None]], weights[cues, gold["label"]] = 0, 1
        targets.view(-1).scatter_reduce_(0, cues * columns + gold["label"], gold["probability"], "amax")
        # The last column says which words go with a cue, and so it is asked only next to one.
        weights[:, -1], targets[spans, -1] = 0, 1
        weights[(cues[:, None] + torch.arange(-3, 4, device=batch.device)).clamp(0, batch.count - 1), -1] = 0.1
        kinds = functional.cross_entropy(self.kinds(states[cues]), gold["kind"].clamp(min=0), reduction="none")
        weight = gold["probability"] * (gold["kind"] >= 0) * (gold["status"] != ALTERNATIVE)
        return cues, summed_loss(scores, targets, weights) + 0.5 * (kinds * weight).sum()

    def _statement_loss(self, batch: Batch, triples: Triples, gold: dict[str, Tensor], has_cues: bool) -> Tensor:
        """Each pair and label is judged at its best cue in a sentence, or in the document if that is all we know."""
        subjects, objects = (ends[..., None] for ends in triples.ends(triples.entities.entities))
        sentences = batch.sentences[triples.cues][:, None, None, None] * has_cues
        keys = _keys(batch, sentences, subjects, objects, torch.arange(len(LABELS), device=batch.device))
        keys, bags = keys[triples.valid].flatten().unique(return_inverse=True)
        logits = triples.logits.new_zeros(len(keys))
        logits = logits.scatter_reduce(0, bags, triples.logits[triples.valid].flatten(), "amax", include_self=False)
        sentences = batch.sentences[gold["cue_start"]] * has_cues
        rows = _find(_keys(batch, sentences, gold["subject"], gold["object"], gold["label"]), keys)
        weights = functional.pad(logits.new_tensor([1, self.doubtful_weight, 0.1])[gold["status"]], (0, 1), value=1)
        return summed_loss(
            logits, functional.pad(gold["probability"] * (gold["status"] != ALTERNATIVE), (0, 1))[rows], weights[rows]
        )


def _role_loss(batch: Batch, triples: Triples, gold: dict[str, Tensor]) -> Tensor:
    """At a labelled cue, each entity is or is not its subject, and its object."""
    scores, loss = triples.entities, triples.logits.new_zeros(())
    probabilities, alternatives = (
        functional.pad(values, (0, 1)) for values in (gold["probability"], gold["status"] == ALTERNATIVE)
    )
    strengths = probabilities[_find(gold["cue"], triples.cues)][:, None]
    for role, name in enumerate(("subject", "object")):
        rows = _find(_keys(batch, gold["cue"], gold[name]), _keys(batch, triples.cues[:, None], scores.entities))
        targets = (probabilities[rows] * ~alternatives[rows] / strengths.clamp(min=1e-6)).clamp(max=1)
        weights = strengths * scores.best[:, role] * torch.where(alternatives[rows], 0.2, 1)
        loss = loss + summed_loss(scores.logits[:, role], targets, weights)
    return loss


def _word_loss(triples: Triples, gold: dict[str, Tensor]) -> Tensor:
    rows, loss = torch.searchsorted(triples.cues, gold["cue"]), triples.logits.new_zeros(())
    for role, name in enumerate(("subject_term", "object_term")):
        fits = functional.pad(triples.words.terms[rows], (0, 1), value=ABSENT) == gold[name][:, None]
        weights = fits * (gold["probability"] * (gold["status"] != ALTERNATIVE))[:, None]
        loss = loss - 0.3 * (triples.words.log_probabilities[rows, role] * weights).sum()
    return loss


def _keys(batch: Batch, first: Tensor, *entities_and_labels: Tensor) -> Tensor:
    for numbers in entities_and_labels:
        first = first * (batch.entity_count + 2) + numbers + 1
    return first


def _find(keys: Tensor, wanted: Tensor) -> Tensor:
    """The place of the first key that equals each wanted one, or -1."""
    keys, order = functional.pad(keys, (0, 1), value=2**62).sort(stable=True)
    places = torch.searchsorted(keys, wanted.contiguous())
    return order[places].where(keys[places] == wanted, -1)


def _extents(batch: Batch, cues: Tensor, belongs: Tensor) -> tuple[Tensor, Tensor]:
    """Each cue with the words next to it that go with it, as in "ввела санкции"."""
    edges, steps = [], batch.steps(1, 4)
    for direction, room in ((-1, batch.behind), (1, batch.ahead)):
        inside = steps <= gather(room, cues)[:, None]
        breaks = ~(inside & gather(belongs, cues[:, None] + direction * steps * inside))
        edges.append(cues + direction * (breaks.long().cumsum(dim=1) == 0).long().sum(dim=1))
    return edges[0], edges[1] + 1


def _words(batch: Batch, triples: Triples) -> Tensor:
    """The term that stands for an end: its own mention in the cue's sentence, or else a pronoun or a description."""
    mentions = gather(batch.mention_terms, triples.entities.mentions.gather(1, triples.slots.flatten(1)))
    likeliest = triples.words.log_probabilities.argmax(dim=2)
    words = functional.pad(triples.words.terms, (0, 1), value=ABSENT).gather(1, likeliest)
    following = gather(
        functional.pad(batch.mention_terms, (0, 1), value=ABSENT), gather(batch.mentions_before, words.clamp(min=0))
    )
    words, mentions = words.where(following != words, ABSENT), mentions.view_as(triples.slots)
    near = gather(batch.sentences, mentions) == gather(batch.sentences, triples.cues)[:, None, None]
    return mentions.where(near, words[:, :, None])
