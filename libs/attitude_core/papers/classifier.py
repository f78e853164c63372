"""The first paper's classifier: embed a context, encode it, and tell its class."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from attitude_core.arrays import ranges
from attitude_core.papers.batches import ContextBatch, make_batch, rounded
from attitude_core.papers.contexts import PARTS_OF_SPEECH, Contexts
from attitude_core.papers.encoders import encoder_class
from attitude_core.papers.settings import Architecture
from attitude_core.records import CLASSES

_CONTEXTS_AT_ONCE = 128


class Classifier(nn.Module):
    shifts: Tensor

    def __init__(self, sizes: Architecture, word_size: int) -> None:
        super().__init__()
        self.sizes, reach = sizes, rounded(sizes.most_terms)
        # The six features of a ContextBatch share one table, each with rows of its own. The first two are signed.
        counts = np.array([2 * reach, 2 * reach, reach, reach, len(PARTS_OF_SPEECH), len(CLASSES)])
        shifts = counts.cumsum() - counts + [reach, reach, 0, 0, 0, 0]
        self.register_buffer("shifts", torch.from_numpy(shifts), persistent=False)
        self.features = nn.Parameter(torch.empty(int(counts.sum()), sizes.feature_size))
        self.encoder = encoder_class(sizes.encoder)(word_size + len(counts) * sizes.feature_size, sizes)
        self.dropout = nn.Dropout(sizes.dropout)
        self.output = nn.Linear(self.encoder.size, sizes.scale)
        for parameter in self.parameters():
            nn.init.xavier_uniform_(parameter) if parameter.dim() > 1 else nn.init.zeros_(parameter)
        nn.init.normal_(self.features)

    def embed(self, batch: ContextBatch) -> Tensor:
        rows = (batch.features + self.shifts).view(-1, 1).expand(-1, self.sizes.feature_size)
        features = self.features.gather(0, rows).view(*batch.mask.shape, -1)
        return torch.cat([batch.vectors, features.to(batch.vectors.dtype)], dim=2)

    def forward(self, batch: ContextBatch) -> tuple[Tensor, Tensor | None]:
        """Formula 1: logits of the last `scale` of CLASSES, and the attention if the encoder has any."""
        vector, attention = self.encoder(self.embed(batch), batch.mask, batch.ends)
        return self.output(self.dropout(torch.tanh(vector))).float(), attention


def bag_loss(logits: Tensor, labels: Tensor, bags: Tensor) -> Tensor:
    """Formulas 13 and 14: a bag costs what its worst context costs. `labels` are per bag, `bags` per context."""
    losses = functional.cross_entropy(logits, labels[bags], reduction="none")
    return losses.new_zeros(len(labels)).scatter_reduce(0, bags, losses, "amax", include_self=False).mean()


def read_contexts(
    network: Classifier, table: Contexts, vectors: Tensor, numbers: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray | None]]:
    """In batches of like length: places in `numbers`, the probabilities of (pos, neg), and the attention."""
    network.eval()
    order = np.argsort(table.contexts["length"][numbers], kind="stable")
    for start in range(0, len(order), _CONTEXTS_AT_ONCE):
        places = order[start : start + _CONTEXTS_AT_ONCE]
        with torch.no_grad():
            logits, attention = network(make_batch(table, vectors, numbers[places]))
        yield (
            places,
            logits.softmax(dim=1)[:, -2:].cpu().numpy(),
            None if attention is None else attention.cpu().numpy(),
        )


def pair_probabilities(
    network: Classifier, table: Contexts, vectors: Tensor, pairs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The probabilities of (pos, neg) for some pair records, and for each of their contexts."""
    numbers = ranges(pairs["first"], pairs["count"])
    probabilities = np.zeros((len(numbers), 2), np.float32)
    for places, found, _ in read_contexts(network, table, vectors, numbers):
        probabilities[places] = found
    starts = pairs["count"].cumsum() - pairs["count"]
    if network.sizes.pooling == "max":
        return np.maximum.reduceat(probabilities, starts), probabilities
    return np.add.reduceat(probabilities, starts) / pairs["count"][:, None], probabilities
