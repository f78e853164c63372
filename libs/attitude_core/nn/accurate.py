"""The accurate model: the default network, with a transformer's reading of each term added to its input."""

import numpy as np
import torch
from torch import nn

from attitude_core.config import NetworkConfig
from attitude_core.devices import Dropout, padded_size
from attitude_core.nn.network import Network
from attitude_core.nn.stand_ins import passages
from attitude_core.nn.terms import Terms
from attitude_core.nn.transformer import Encoder, through


class AccurateNetwork(Network):
    def __init__(self, config: NetworkConfig, encoder: Encoder) -> None:
        super().__init__(config)
        self.encoder, self.learning_layers = encoder, nn.ModuleList()
        # A few of an encoder's dimensions are huge and nearly constant. Unscaled, they would drown the rest.
        self.centre, self.scale = nn.Buffer(torch.zeros(encoder.width)), nn.Buffer(torch.ones(encoder.width))
        self.projection = nn.Sequential(Dropout(config.dropout), nn.Linear(encoder.width, config.width))

    def unfreeze(self, count: int) -> None:
        self.learning_layers = self.encoder.release(count)

    def freeze(self) -> None:
        self.encoder.take_back(self.learning_layers)
        self.learning_layers = nn.ModuleList()

    def measure(self, sample: Terms) -> None:
        states = torch.cat(
            [reading.states for reading in self.encoder.read(list(passages(sample)), self.device)]
        ).float()
        self.centre.copy_(states.mean(0))
        self.scale.copy_(1 / (states.std(0) + 1e-3))

    def context(self, terms: Terms) -> torch.Tensor:
        found = list(passages(terms))
        readings = self.encoder.read(found, self.device)
        states = torch.cat([reading.states for reading in readings])
        states = through(self.learning_layers, states.float(), [len(reading.terms) for reading in readings])

        # A term is the mean of its pieces. The pieces that open and close a passage go to a spare row.
        count, firsts = len(terms.codes), np.cumsum([0] + [len(passage.ends) for passage in found])
        owners = np.concatenate(
            [np.where(r.terms < 0, count, r.terms + at) for r, at in zip(readings, firsts, strict=False)]
        )
        sizes = np.bincount(owners, minlength=padded_size(count)).clip(1).astype(np.float32)
        sums = self.centre.new_zeros(len(sizes), self.encoder.width).index_add(0, self._tensor(owners), states.float())
        projected: torch.Tensor = self.projection((sums / self._tensor(sizes)[:, None] - self.centre) * self.scale)
        return projected[:count]
