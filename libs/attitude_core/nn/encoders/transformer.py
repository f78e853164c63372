"""A pretrained transformer's reading of each sentence, added to the states of its terms."""

from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import Any, Literal

import numpy as np
import torch
from pydantic import NonNegativeInt, PositiveInt, validate_call
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from attitude_core.config import Strict
from attitude_core.errors import AttitudesError
from attitude_core.io.batching import batched_by_size
from attitude_core.nn.batch import Batch
from attitude_core.nn.encoders.stand_ins import Passage, passages

_FAMILIES = ("bert", "roberta", "xlm-roberta")
_MOST_PIECES = 256
_PIECES_AT_ONCE = {"cpu": 1500, "cuda": 40_000}
_LENGTH_STEP = 8  # A CPU compiles a kernel for each shape that it meets, so lengths are rounded up.
_ADAPTER_SCALE = 2.0
# This leaves out cuDNN's attention, which plans anew for each shape, and hardly any two of ours are the same.
_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]

Pieces = tuple[list[int], np.ndarray]  # A passage's word pieces, and the term of each or -1.


class EmbeddedModel(Strict):
    """A transformer whose weights are in the model's own file, with a cut vocabulary, as format 1 stored it."""

    family: Literal["bert", "roberta", "xlm-roberta"]
    settings: dict[str, Any]
    tokenizer_bytes: PositiveInt
    pieces: PositiveInt


class TransformerEncoder(nn.Module):
    """The pretrained weights stay frozen and are not saved. What it learns is a low-rank adapter (LoRA) for each."""

    @validate_call
    def __init__(
        self,
        width: int,
        dropout: float,
        model: str | EmbeddedModel,
        layers: PositiveInt = 12,
        rank: NonNegativeInt = 16,
    ) -> None:
        super().__init__()
        self._source, self._layers = model, layers
        self._tokenizer: Any = None
        self._seen: dict[str, Pieces] = {}
        if isinstance(model, EmbeddedModel):
            settings = _transformers().AutoConfig.for_model(model.family, **model.settings)
            self.embedded = _transformers().AutoModel.from_config(settings, add_pooling_layer=False)
            self.embedded.requires_grad_(False)
            self.tokenizer = nn.Buffer(torch.zeros(model.tokenizer_bytes, dtype=torch.uint8))
            self.piece_rows = nn.Buffer(torch.zeros(model.pieces, dtype=torch.int32))
        linear = {n: m for n, m in self._model().named_modules() if isinstance(m, nn.Linear) and rank}
        self._adapted = [f"{name}.weight" for name in linear]
        self.down = nn.ParameterList(torch.randn(rank, m.in_features) / m.in_features**0.5 for m in linear.values())
        self.up = nn.ParameterList(torch.zeros(layer.out_features, rank) for layer in linear.values())
        # A few of a transformer's dimensions are huge and nearly constant. Unscaled, they would drown the rest.
        size = self._model().config.hidden_size
        self.centre, self.scale = nn.Buffer(torch.zeros(size)), nn.Buffer(torch.zeros(size))
        self.projection = nn.Sequential(nn.Dropout(dropout), nn.Linear(size, width))

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        read = self._read(batch)
        if self.training and not self.scale.any():
            self.centre.copy_(read[: batch.count].detach().mean(dim=0))
            self.scale.copy_(1 / (read[: batch.count].detach().std(dim=0, correction=0) + 1e-3))
        return states + self.projection((read - self.centre) * self.scale)

    def _read(self, batch: Batch) -> Tensor:
        """(size, the transformer's width): each term is the mean of its word pieces."""
        model, found = (
            self._model().to(batch.device).train(self.training and bool(self.up)),
            list(passages(batch.terms)),
        )
        adapters = zip(self._adapted, self.up, self.down, strict=True)
        weights = {name: model.get_parameter(name) + _ADAPTER_SCALE * (up @ down) for name, up, down in adapters}
        pieces, firsts = self._pieces(found), np.cumsum([0] + [len(passage.ends) for passage in found])
        sums, counts = self.centre.new_zeros(batch.size, len(self.centre)), np.zeros(batch.size, np.float32)
        for group in _groups([len(ids) for ids, _ in pieces], _PIECES_AT_ONCE[batch.device.type]):
            lengths = np.array([len(pieces[number][0]) for number in group])
            mask = np.arange(lengths.max() + -lengths.max() % _LENGTH_STEP) < lengths[:, None]
            # Padding, and the pieces that open and close a passage, go to the last row, which is no term's.
            ids, owners = np.full(mask.shape, model.config.pad_token_id), np.full(mask.shape, batch.size - 1)
            ids[mask] = self._rows(np.concatenate([pieces[number][0] for number in group]))
            terms = np.concatenate([pieces[number][1] for number in group])
            owners[mask] = np.where(terms < 0, batch.size - 1, terms + np.repeat(firsts[group], lengths))
            inputs = {"input_ids": batch.tensor(ids), "attention_mask": batch.tensor(mask)}
            with sdpa_kernel(_ATTENTION):
                outputs = torch.func.functional_call(model, weights, (), inputs).last_hidden_state
            sums.index_add_(0, batch.tensor(owners.ravel()), outputs.flatten(0, 1).float())
            counts += np.bincount(owners.ravel(), minlength=batch.size)
        return sums / batch.tensor(counts.clip(1))[:, None]

    def _pieces(self, found: list[Passage]) -> list[Pieces]:
        if self._tokenizer is None:
            self._tokenizer = self._load_tokenizer()
        seen = self._seen if self.training else {}  # Training meets each sentence once an epoch.
        new = [passage for passage in found if passage.text not in seen]
        for passage, encoding in zip(new, self._tokenizer.encode_batch([p.text for p in new]), strict=True):
            starts, ends = np.array(encoding.offsets, int).reshape(-1, 2).T
            seen[passage.text] = encoding.ids, np.where(ends > starts, np.searchsorted(passage.ends, ends), -1)
        return [seen[passage.text] for passage in found]

    def _load_tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        if isinstance(self._source, str):
            tokenizer = _download(self._source, self._layers)[1]
        else:
            tokenizer = Tokenizer.from_str(self.tokenizer.cpu().numpy().tobytes().decode())
        tokenizer.no_padding()
        tokenizer.enable_truncation(min(_MOST_PIECES, self._model().config.max_position_embeddings - 2 * _LENGTH_STEP))
        return tokenizer

    def _rows(self, ids: np.ndarray) -> np.ndarray:
        return ids if isinstance(self._source, str) else self.piece_rows.cpu().numpy()[ids]

    def _model(self) -> Any:
        return _download(self._source, self._layers)[0] if isinstance(self._source, str) else self.embedded


def _groups(lengths: list[int], size: int) -> Iterator[list[int]]:
    """The longest passage of a group is less than twice its shortest, so that little of it is padding."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__)
    for _, alike in groupby(order, lambda number: (max(lengths[number], 2 * _LENGTH_STEP) - 1).bit_length()):
        yield from batched_by_size(alike, lengths.__getitem__, size)


@cache
def _download(name: str, layers: int) -> tuple[Any, Any]:
    """The model and its tokenizer. The networks of an ensemble share them."""
    transformers = _transformers()
    try:
        model = transformers.AutoModel.from_pretrained(name, use_safetensors=True, dtype=torch.float32)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name).backend_tokenizer
    except (OSError, ValueError) as error:
        raise AttitudesError(f"The encoder {name} can't be loaded from a folder or Hugging Face: {error}") from error
    if model.config.model_type not in _FAMILIES:
        raise AttitudesError(f"{name} is a {model.config.model_type}. These work: {', '.join(_FAMILIES)}.")
    if layers > len(model.encoder.layer):
        raise AttitudesError(f"{name} has only {len(model.encoder.layer)} layers. Lower the encoder's `layers`.")
    model.encoder.layer, model.pooler = model.encoder.layer[:layers], None
    return model.requires_grad_(False), tokenizer


def _transformers() -> Any:
    import transformers

    transformers.logging.set_verbosity_error()  # It would list the weights of the layers that we leave out.
    transformers.logging.disable_progress_bar()
    return transformers
