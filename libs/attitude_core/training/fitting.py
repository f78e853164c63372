"""One stage of training: each step takes some of every corpus."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
import torch
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from attitude_core.config import Diet, Stage, TrainConfig
from attitude_core.devices import mixed_precision
from attitude_core.features.examples import UNKNOWN_SIGN, Example
from attitude_core.morphology.navec import UNKNOWN_ROW
from attitude_core.nn.network import Network
from attitude_core.nn.pooling import make_bags, pool, with_neutral
from attitude_core.nn.terms import entity_offsets, join
from attitude_core.records import CLASSES
from attitude_core.text.words import ROW_BITS

_UNLABELLED = -1


def fit(
    network: Network,
    stage: Stage,
    corpora: Mapping[str, Sequence[Example]],
    config: TrainConfig,
    on_step: Callable[[float], None],
) -> Network:
    """Trains `network` in place, and returns the running average of its weights, which is steadier."""
    torch.manual_seed(config.seed)
    shuffler, noise = random.Random(config.seed), np.random.default_rng(config.seed)
    feeds = {name: _feed(corpora[name], diet.terms, shuffler) for name, diet in stage.corpora.items()}
    pretrained = {name: name.startswith("learning_layers.") for name, _ in network.named_parameters()}
    groups = [
        {"params": [value for name, value in network.named_parameters() if pretrained[name] == kind], "lr": rate}
        for kind, rate in ((False, stage.learning_rate), (True, config.encoder.learning_rate if config.encoder else 0))
    ]
    optimizer = torch.optim.AdamW(groups, weight_decay=config.weight_decay, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min(1.0, 20 * (step + 1) / stage.steps) * (1 - 0.8 * step / stage.steps)
    )
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(max(0.0, 1 - 5 / stage.steps)))
    network.train()
    for _ in range(stage.steps):
        with mixed_precision(network.device):
            loss = _loss(network, [(diet, next(feeds[name])) for name, diet in stage.corpora.items()], config, noise)
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        average.update_parameters(network)
        on_step(loss.item())
    assert isinstance(average.module, Network)
    return average.module.eval()


def _feed(examples: Sequence[Example], terms: int, shuffler: random.Random) -> Iterator[list[Example]]:
    batch, size = [], 0
    while True:
        for example in shuffler.sample(examples, len(examples)):
            batch.append(example)
            size += len(example.terms.codes)
            if size >= terms:
                yield batch
                batch, size = [], 0


def _loss(
    network: Network, servings: list[tuple[Diet, list[Example]]], config: TrainConfig, noise: np.random.Generator
) -> torch.Tensor:
    examples = [example for _, serving in servings for example in serving]
    documents = [example.terms for example in examples]
    terms, offsets = join(documents), entity_offsets(documents).tolist()
    dropped = noise.random(len(terms.codes)) < config.word_dropout
    scores = network(terms._replace(codes=np.where(dropped, terms.codes & ~ROW_BITS | UNKNOWN_ROW, terms.codes)))
    device = scores.states.device

    bags = make_bags(terms.entities[scores.subjects], terms.entities[scores.objects])
    attitudes = {
        (s + at, o + at): c for e, at in zip(examples, offsets, strict=False) for (s, o), c in e.attitudes.items()
    }
    tones = {entity + at: c for e, at in zip(examples, offsets, strict=False) for entity, c in e.sentiments.items()}
    bag_classes = np.array(
        [attitudes.get(pair, 0) for pair in zip(bags.subjects.tolist(), bags.objects.tolist(), strict=True)], int
    )
    mention_classes = np.array([tones.get(entity, _UNLABELLED) for entity in terms.entities.tolist()], int)
    pooled = {
        layer: pool(scores.pairs[:, number], bags, config.network.repetition)
        for number, layer in enumerate(("main", "distant"))
    }

    signs = torch.from_numpy(np.concatenate([example.frame_signs for example in examples])).long().to(device)
    guessed_signs = network.frames(scores.states).index_select(0, torch.from_numpy(scores.slots).to(device))
    # Classes go first: over a short last dimension, a softmax takes many times as long.
    misses = functional.cross_entropy(
        guessed_signs.view(-1, len(CLASSES)).T[None], signs.ravel()[None], reduction="sum"
    )
    loss = config.frame_weight * misses / (signs != UNKNOWN_SIGN).sum().clamp(min=1)
    first, mention_offsets = 0, np.cumsum([0] + [len(document.places) for document in documents]).tolist()
    for diet, serving in servings:
        low, high = offsets[first], offsets[first + len(serving)]
        first += len(serving)
        own_bags = (low <= bags.subjects) & (bags.subjects < high) & (not serving[0].tones_only)
        own_mentions = (low <= terms.entities) & (terms.entities < high) & (mention_classes != _UNLABELLED)
        if lessons := [example.lesson for example in serving if example.lesson]:
            start, stop = mention_offsets[first - len(serving)], mention_offsets[first]
            own_pairs = torch.from_numpy((start <= scores.subjects) & (scores.subjects < stop)).to(device)
            pairs, mentions = (np.concatenate(chances) for chances in zip(*lessons, strict=True))
            loss = loss + diet.weight * _distance(scores.pairs[own_pairs, 0], pairs)
            loss = loss + diet.weight * _distance(scores.mentions[start:stop], mentions)
            continue
        weights = torch.tensor([diet.neutral_weight, 1.0, 1.0], device=device)
        for logits, classes, own in (
            (pooled[diet.layer], bag_classes, own_bags),
            (scores.mentions, mention_classes, own_mentions),
        ):
            if own.any():
                chosen, wanted = torch.from_numpy(own).to(device), torch.from_numpy(classes[own]).to(device)
                loss = loss + diet.weight * functional.cross_entropy(
                    with_neutral(logits[chosen] + diet.leniency), wanted, weights
                )
    return loss


def _distance(logits: torch.Tensor, chances: np.ndarray) -> torch.Tensor:
    """The cross-entropy with a teacher's chances of (pos, neg)."""
    wanted = torch.from_numpy(np.column_stack([1 - chances.sum(axis=1), chances])).to(logits.device)
    return functional.cross_entropy(with_neutral(logits), wanted, reduction="sum") / max(len(chances), 1)
