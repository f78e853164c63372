"""A tiny network that says which sentences may state an attitude or a tone. It needs no parse."""

import numpy as np
from torch import Tensor, nn

from attitude_core.config import FirstLookConfig
from attitude_core.nn.batch import Batch, gather, scatter
from attitude_core.nn.encoders.convolutions import ConvolutionEncoder
from attitude_core.nn.heads.base import summed_loss
from attitude_core.nn.labels import Labels
from attitude_core.text.words import SHAPES

_SURE_ENOUGH = 0.4  # A label this likely could be reported, so its sentence must be read.
_TERMS_PER_LOSS = 100


class FirstLook(nn.Module):
    def __init__(self, word_width: int, config: FirstLookConfig) -> None:
        super().__init__()
        self.words, self.shapes = nn.Linear(word_width, config.width), nn.Embedding(SHAPES, config.width)
        self.encoder, self.output = ConvolutionEncoder(config.width, 0, config.dilations), nn.Linear(config.width, 2)
        nn.init.normal_(self.shapes.weight, std=0.05)
        nn.init.constant_(self.output.bias, -5)

    def forward(self, words: Tensor, batch: Batch) -> Tensor:
        """(sentences, 2): how many cues of an attitude to expect in each, and how many mentions with a tone."""
        probabilities = self._logits(words, batch).sigmoid()
        return scatter(probabilities.new_zeros(batch.places.shape[0], 2), batch.sentences, probabilities)[:-1]

    def loss(self, words: Tensor, batch: Batch, labels: Labels) -> Tensor:
        said, tones = labels.statements[labels.statements["cue_start"] >= 0], labels.tones
        targets = np.zeros((batch.size, 2), np.float32)
        np.maximum.at(targets[:, 0], said["cue_start"], said["probability"])
        np.maximum.at(targets[:, 1], tones["term"], tones["probabilities"].max(axis=1))
        # A corpus that labels whole documents does not say where an attitude is stated.
        weights = batch.tensor(np.array([len(said) == len(labels.statements), 1]))
        loss = summed_loss(self._logits(words, batch), batch.tensor((targets / _SURE_ENOUGH).clip(max=1)), weights)
        return loss * _TERMS_PER_LOSS / batch.count

    def _logits(self, words: Tensor, batch: Batch) -> Tensor:
        states = self.encoder(self.words(words) + gather(self.shapes.weight, batch.shapes), batch)
        logits: Tensor = self.output(states)
        return logits.float()
