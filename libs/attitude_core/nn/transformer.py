"""The layers of a BERT-like encoder, run over sentences that lie end to end."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from attitude_core.arrays import ranges
from attitude_core.devices import padded, padded_size, precision
from attitude_core.errors import AttitudesError
from attitude_core.nn.stand_ins import Passage

_FAMILIES = ("bert", "roberta", "xlm-roberta")
_MOST_PIECES = 256
_PIECES_AT_ONCE = 1500
_LENGTH_STEP = 16
# A multilingual vocabulary is most of an encoder's size, and Russian news with its names replaced needs little of it.
_NEEDED_PIECE = re.compile(r"[▁#]*([\W\dА-яЁё]*|[A-Za-z]{1,3})|[<\[].*[>\]]")


class Reading(NamedTuple):
    """Of one passage."""

    states: Tensor  # pieces, width
    terms: np.ndarray  # the term of each piece, or -1


class Encoder:
    """Embeddings and layers that no longer learn, so copies of a network share them and their readings can be kept."""

    def __init__(self, model: Any, tokenizer: Any, rows: Tensor) -> None:
        """`rows` gives each of the tokenizer's pieces its row of the model's embeddings."""
        self.model, self.tokenizer, self.rows = model.eval().requires_grad_(False), tokenizer, rows
        self.kept: dict[str, Reading] | None = None  # only in training
        tokenizer.no_padding()
        tokenizer.enable_truncation(min(_MOST_PIECES, model.config.max_position_embeddings - 2))

    def __deepcopy__(self, _: object) -> "Encoder":
        return self

    @classmethod
    def download(cls, name: str, layers: int) -> "Encoder":
        transformers = _transformers()
        try:
            model = transformers.AutoModel.from_pretrained(name, use_safetensors=True, dtype=torch.float32)
            tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        except (OSError, ValueError) as error:
            raise AttitudesError(f"The encoder {name} can't be loaded: {error}") from error
        if model.config.model_type not in _FAMILIES:
            raise AttitudesError(f"{name} is a {model.config.model_type}. These work: {', '.join(_FAMILIES)}.")
        if layers > len(model.encoder.layer):
            raise AttitudesError(f"{name} has only {len(model.encoder.layer)} layers. Lower encoder.layers.")
        vocabulary = tokenizer.get_vocab()
        needed = sorted(number for piece, number in vocabulary.items() if _NEEDED_PIECE.fullmatch(piece))
        rows = torch.full((max(vocabulary.values()) + 1,), needed.index(tokenizer.unk_token_id))
        rows[needed] = torch.arange(len(needed))
        model.set_input_embeddings(nn.Embedding.from_pretrained(model.get_input_embeddings().weight[needed]))
        model.encoder.layer, model.pooler = model.encoder.layer[:layers], None
        model.config.update({"vocab_size": len(needed), "num_hidden_layers": layers})
        return cls(model, tokenizer.backend_tokenizer, rows)

    @classmethod
    def restore(cls, settings: dict[str, Any], tensors: dict[str, Tensor]) -> "Encoder":
        transformers = _transformers()
        from tokenizers import Tokenizer

        if settings["model_type"] not in _FAMILIES:
            raise ValueError(f"its encoder is a {settings['model_type']}")
        model = transformers.AutoModel.from_config(
            transformers.AutoConfig.for_model(**settings), add_pooling_layer=False
        )
        tokenizer, rows = Tokenizer.from_str(tensors.pop("tokenizer").numpy().tobytes().decode()), tensors.pop("rows")
        model.load_state_dict(tensors)
        return cls(model, tokenizer, rows.long())

    def stored(self) -> tuple[dict[str, Any], dict[str, Tensor]]:
        """What `restore` takes. It is the whole encoder, so that scoring downloads nothing."""
        keys = "model_type vocab_size hidden_size num_hidden_layers num_attention_heads intermediate_size hidden_act"
        keys += " max_position_embeddings type_vocab_size layer_norm_eps pad_token_id"
        tensors = {key: value.bfloat16().cpu() for key, value in self.model.state_dict().items()}
        tensors["tokenizer"] = torch.frombuffer(bytearray(self.tokenizer.to_str().encode()), dtype=torch.uint8)
        return {key: getattr(self.model.config, key) for key in keys.split()}, tensors | {"rows": self.rows.int()}

    @property
    def width(self) -> int:
        return int(self.model.config.hidden_size)

    def release(self, count: int) -> nn.ModuleList:
        """Gives up its last layers, for them to learn."""
        layers = self.model.encoder.layer
        self.model.encoder.layer, self.kept = layers[: len(layers) - count], {}
        released: nn.ModuleList = layers[len(layers) - count :].float().requires_grad_()
        return released

    def take_back(self, layers: nn.ModuleList) -> None:
        self.model.encoder.layer.extend(layers.eval().requires_grad_(False))
        self.kept = {}

    @torch.no_grad()
    def read(self, passages: Sequence[Passage], device: torch.device) -> list[Reading]:
        known = {} if self.kept is None else self.kept
        new = list({passage.text: passage for passage in passages if passage.text not in known}.values())
        if new:
            self.model.to(device, precision(device))
            pieces = [self.tokenizer.encode(passage.text) for passage in new]
            order = np.argsort([len(own) for own in pieces], kind="stable")
            groups = np.cumsum([len(pieces[number]) for number in order]) // _PIECES_AT_ONCE
            for group in np.split(order, np.flatnonzero(np.diff(groups)) + 1):
                for number, states in zip(group, self._run([pieces[n].ids for n in group], device), strict=True):
                    starts, ends = np.array(pieces[number].offsets).T
                    terms = np.searchsorted(new[number].ends, ends)
                    known[new[number].text] = Reading(states, np.where(ends > starts, terms, -1))
        return [known[passage.text] for passage in passages]

    def _run(self, pieces: list[list[int]], device: torch.device) -> Sequence[Tensor]:
        lengths = [len(own) for own in pieces]
        first_position = 0 if self.model.config.model_type == "bert" else self.model.config.pad_token_id + 1
        positions = ranges(np.full(len(pieces), first_position), np.array(lengths))
        rows = self.rows[np.concatenate(pieces)]
        embeddings = self.model.embeddings
        with torch.autocast(device.type, enabled=False):
            states = embeddings.word_embeddings(rows.to(device)) + embeddings.token_type_embeddings.weight[0]
            states = embeddings.LayerNorm(
                states + embeddings.position_embeddings(torch.tensor(positions, device=device))
            )
            return through(self.model.encoder.layer, states, lengths).split(lengths)


def through(layers: nn.ModuleList, states: Tensor, lengths: list[int]) -> Tensor:
    """(pieces, width) of passages end to end. Only attention, a small part of the work, sees them apart."""
    if not len(layers):
        return states
    count, layout = len(states), _Layout(np.array(lengths), states.device)
    states = functional.pad(states, (0, 0, 0, padded_size(count) - count))
    layer: Any
    for layer in layers:
        own, first, last = layer.attention.self, layer.attention.output, layer.output
        heard = layout.attend(own.query(states), own.key(states), own.value(states), own.num_attention_heads)
        states = first.LayerNorm(states + first.dense(heard))
        states = last.LayerNorm(states + last.dense(layer.intermediate(states)))
    return states[:count]


class _Layout:
    """Passages in blocks of about equal length, each padded to its block's."""

    def __init__(self, lengths: np.ndarray, device: torch.device) -> None:
        sizes = -(-lengths // _LENGTH_STEP) * _LENGTH_STEP
        order, starts = np.argsort(sizes, kind="stable"), np.zeros_like(sizes)
        starts[order] = sizes[order].cumsum() - sizes[order]
        cells = ranges(starts, lengths)
        sources, silenced = np.zeros(sizes.sum(), int), np.full(sizes.sum(), -np.inf, np.float32)
        sources[cells], silenced[cells] = np.arange(len(cells)), 0
        self._spread, self._gather = torch.from_numpy(sources).to(device), torch.from_numpy(padded(cells)).to(device)
        widths, counts = np.unique(sizes, return_counts=True)
        self._cells = (widths * counts).tolist()
        blocks = torch.from_numpy(silenced).to(device).split(self._cells)
        self._masks = [block.view(count, 1, 1, -1) for block, count in zip(blocks, counts.tolist(), strict=True)]

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor, heads: int) -> Tensor:
        """Written out and in float32: on a CPU, torch's fused attention is four times slower to learn through."""
        parts = (states.index_select(0, self._spread).float().split(self._cells) for states in (queries, keys, values))
        heard = []
        with torch.autocast(queries.device.type, enabled=False):
            for mask, *block in zip(self._masks, *parts, strict=True):
                query, key, value = (part.view(len(mask), mask.shape[-1], heads, -1).transpose(1, 2) for part in block)
                weights = mask.add(query @ key.mT, alpha=query.shape[-1] ** -0.5).softmax(dim=-1)
                heard.append((weights @ value).transpose(1, 2).flatten(2).flatten(0, 1).type_as(values))
        return torch.cat(heard).index_select(0, self._gather)


def _transformers() -> Any:
    try:
        import transformers
    except ImportError as error:
        raise AttitudesError("The accurate model needs the transformers package: pip install transformers") from error
    transformers.logging.set_verbosity_error()  # it would list the weights of the layers that we leave out
    transformers.logging.disable_progress_bar()
    return transformers
