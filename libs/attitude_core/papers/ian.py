"""The interactive attention network of Ma and others (2017), as the second paper uses it."""

import torch
from torch import Tensor, nn

from attitude_core.papers.layers import mean_over, softmax_over, weighted_sum


class Attention(nn.Module):
    """A state's score is tanh(h·W·q + b), where q is the other side's mean state."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.weight, self.bias = nn.Parameter(torch.empty(size, size)), nn.Parameter(torch.empty(1))

    def forward(self, states: Tensor, mask: Tensor, query: Tensor) -> Tensor:
        scores = torch.tanh((states * (query @ self.weight.T)[:, None]).sum(dim=2) + self.bias)
        return weighted_sum(states, softmax_over(scores, mask))


class IAN(nn.Module):
    def __init__(self, width: int, size: int, classes: int, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.context_lstm = nn.LSTM(width, size, batch_first=True)
        self.aspect_lstm = nn.LSTM(width, size, batch_first=True)
        self.context_attention, self.aspect_attention = Attention(size), Attention(size)
        self.output = nn.Linear(2 * size, classes)
        for parameter in self.parameters():
            nn.init.uniform_(parameter, -0.1, 0.1) if parameter.dim() > 1 else nn.init.zeros_(parameter)

    def forward(self, context: Tensor, context_mask: Tensor, aspect: Tensor, aspect_mask: Tensor) -> Tensor:
        """Word vectors (examples, words, width), each with its mask of real words, to logits."""
        context, aspect = self.context_lstm(self.dropout(context))[0], self.aspect_lstm(self.dropout(aspect))[0]
        sides = [
            self.aspect_attention(aspect, aspect_mask, mean_over(context, context_mask)),
            self.context_attention(context, context_mask, mean_over(aspect, aspect_mask)),
        ]
        return self.output(torch.cat(sides, dim=1)).float()
