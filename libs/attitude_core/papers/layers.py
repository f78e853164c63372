"""Operations over padded sequences. None of them lets padding change a result."""

import torch
from torch import Tensor, nn
from torch.nn import functional


def softmax_over(scores: Tensor, mask: Tensor) -> Tensor:
    return scores.float().masked_fill(~mask, -torch.inf).softmax(dim=1)


def weighted_sum(values: Tensor, weights: Tensor) -> Tensor:
    """(rows, terms, width) and (rows, terms) to (rows, width)."""
    return (values * weights[:, :, None].to(values.dtype)).sum(dim=1)


def mean_over(values: Tensor, mask: Tensor) -> Tensor:
    return weighted_sum(values, mask / mask.sum(dim=1, keepdim=True))


def max_over(values: Tensor, chosen: Tensor) -> Tensor:
    """(rows, terms, width) to (rows, width); zero for a row with no term chosen."""
    hidden = values + torch.where(chosen, 0, -torch.inf).to(values.dtype)[:, :, None]
    # As an image with its channels last: on a CPU that is several times as fast as `max`.
    pooled = functional.max_pool2d(hidden[:, None].permute(0, 3, 1, 2), (1, values.shape[1])).flatten(1)
    return pooled.masked_fill(~chosen.any(dim=1, keepdim=True), 0)


def take_terms(values: Tensor, places: Tensor) -> Tensor:
    """(rows, terms, width) and (rows, n) to (rows, n, width)."""
    rows, terms, width = values.shape
    flat = places + terms * torch.arange(rows, device=places.device)[:, None]
    return values.reshape(-1, width).index_select(0, flat.flatten()).view(rows, -1, width)


class BothWays(nn.Module):
    """A bidirectional LSTM. Each row is reversed by itself, since packed sequences miss the CPU's fast kernel."""

    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.ahead = nn.LSTM(width, size, batch_first=True)
        self.back = nn.LSTM(width, size, batch_first=True)

    def forward(self, x: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        places = torch.arange(x.shape[1], device=x.device)
        mirror = torch.where(mask, mask.sum(dim=1, keepdim=True) - 1 - places, places)
        return self.ahead(x)[0], take_terms(self.back(take_terms(x, mirror))[0], mirror)
