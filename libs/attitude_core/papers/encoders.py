"""The first paper's context encoders. The formula numbers are the paper's.

To add one, write a subclass of Encoder here: its `name` is at once a value for `encoder` in a grid.
"""

from typing import Any, ClassVar, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from attitude_core.errors import AttitudesError
from attitude_core.papers.layers import BothWays, max_over, softmax_over, take_terms, weighted_sum
from attitude_core.papers.settings import Architecture

ENCODERS: dict[str, type["Encoder"]] = {}


class Encoded(NamedTuple):
    vector: Tensor  # contexts, Encoder.size
    attention: Tensor | None = None  # contexts, terms


class Encoder(nn.Module):
    size: int
    attentive: ClassVar[bool] = False

    def __init_subclass__(cls, name: str, **rest: Any) -> None:
        super().__init_subclass__(**rest)
        ENCODERS[name] = cls

    def __init__(self, width: int, sizes: Architecture) -> None:
        super().__init__()

    def forward(self, x: Tensor, mask: Tensor, ends: Tensor) -> Encoded:
        """`x` is (contexts, terms, width); `mask` and `ends` are as in a ContextBatch."""
        raise NotImplementedError


def encoder_class(name: str) -> type[Encoder]:
    if name not in ENCODERS:
        raise AttitudesError(f"There is no encoder {name!r}. The choices: {', '.join(ENCODERS)}.")
    return ENCODERS[name]


class CNN(Encoder, name="cnn"):
    pieces = 1

    def __init__(self, width: int, sizes: Architecture) -> None:
        super().__init__(width, sizes)
        self.window, self.size = sizes.window, self.pieces * sizes.filters
        self.filters = nn.Linear(sizes.window * width, sizes.filters, bias=False)

    def convolve(self, x: Tensor) -> Tensor:
        """Formula 8: a window ends at its term, and zeros come before the first."""
        padded = functional.pad(x, (0, 0, self.window - 1, 0))
        return self.filters(torch.cat([padded[:, at : at + x.shape[1]] for at in range(self.window)], dim=2))

    def forward(self, x: Tensor, mask: Tensor, ends: Tensor) -> Encoded:
        return Encoded(max_over(self.convolve(x), mask))


class PCNN(CNN, name="pcnn"):
    pieces = 3

    def forward(self, x: Tensor, mask: Tensor, ends: Tensor) -> Encoded:
        """Formula 9. Each end closes a piece."""
        piece = (torch.arange(x.shape[1], device=x.device)[:, None] > ends[:, None]).sum(dim=2)
        convolved = self.convolve(x)
        return Encoded(torch.cat([max_over(convolved, mask & (piece == n)) for n in range(self.pieces)], dim=1))


class AttCNN(Encoder, name="att-cnn"):
    """AttCNNe: attention toward each of the two ends, beside a convolution."""

    attentive = True
    convolution: ClassVar[type[CNN]] = CNN

    def __init__(self, width: int, sizes: Architecture) -> None:
        super().__init__(width, sizes)
        self.cnn = self.convolution(width, sizes)
        self.size = width + self.cnn.size
        self.hidden = nn.Linear(2 * width, sizes.attention_size)
        self.relevance = nn.Linear(sizes.attention_size, 1)

    def forward(self, x: Tensor, mask: Tensor, ends: Tensor) -> Encoded:
        # Formulas 3 and 4. W·[x, f] is taken as W₁·x + W₂·f, so that the terms are multiplied once for both ends.
        of_term, of_end = self.hidden.weight.chunk(2, dim=1)
        terms, features = functional.linear(x, of_term), functional.linear(take_terms(x, ends), of_end)
        scores = self.relevance(torch.tanh(terms[:, :, None] + features[:, None] + self.hidden.bias))
        # Formula 5 is linear in the weights, so the mean over the ends can be taken first.
        weights = softmax_over(scores.squeeze(3), mask[:, :, None]).mean(dim=2)
        return Encoded(torch.cat([weighted_sum(x, weights), self.cnn(x, mask, ends).vector], dim=1), weights)


class AttPCNN(AttCNN, name="att-pcnn"):
    convolution = PCNN


class BiLSTM(Encoder, name="bilstm"):
    def __init__(self, width: int, sizes: Architecture) -> None:
        super().__init__(width, sizes)
        self.lstm, self.size = BothWays(width, sizes.lstm_size), 2 * sizes.lstm_size

    def forward(self, x: Tensor, mask: Tensor, ends: Tensor) -> Encoded:
        """Each direction's state once it has read the whole context."""
        ahead, back = self.lstm(x, mask)
        return Encoded(torch.cat([take_terms(ahead, mask.sum(dim=1, keepdim=True) - 1)[:, 0], back[:, 0]], dim=1))


class AttBLSTM(BiLSTM, name="att-blstm"):
    attentive = True

    def __init__(self, width: int, sizes: Architecture) -> None:
        super().__init__(width, sizes)
        self.target = nn.Linear(self.size, 1, bias=False)

    def forward(self, x: Tensor, mask: Tensor, ends: Tensor) -> Encoded:
        """Formulas 10 to 12."""
        states = torch.cat(self.lstm(x, mask), dim=2)
        weights = softmax_over(self.target(torch.tanh(states)).squeeze(2), mask)
        return Encoded(torch.tanh(weighted_sum(states, weights)), weights)
