"""A frozen vector for each word of each sentence: static, or a Hugging Face encoder's, in place of ELMo's."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson
import torch

from attitude_core.config import Schedule
from attitude_core.errors import AttitudesError
from attitude_core.io.atomic import atomic_file
from attitude_core.morphology.analyzer import fold
from attitude_core.papers.vectors import navec_vectors
from attitude_core.papers.vocabulary import embed, token_name
from attitude_core.progress import progress
from attitude_core.training.machine import Machine

FORMAT_VERSION = 1
_SENTENCES_AT_ONCE = 32
_MOST_PIECES = 512
Sentences = Sequence[Sequence[str]]


class WordStates(NamedTuple):
    vectors: np.ndarray  # all the words, end to end; mapped from a file
    starts: np.ndarray  # of each sentence, and the end


def word_states(sentences: Sentences, name: str, folder: Path, machine: Machine) -> WordStates:
    """Computed once, and kept in `folder`."""
    starts = np.cumsum([0] + [len(sentence) for sentence in sentences])
    path = folder / f"{hashlib.sha256(orjson.dumps([FORMAT_VERSION, name, sentences])).hexdigest()[:16]}.npy"
    if not path.exists():
        with atomic_file(path) as file, progress(f"vectors from {name}", len(sentences)) as advance:
            stored = None
            for number, vectors in _static(sentences) if name == "navec" else _contextual(sentences, name, machine):
                if stored is None:
                    stored = np.lib.format.open_memmap(file, "w+", np.float16, (int(starts[-1]), vectors.shape[1]))
                stored[starts[number] : starts[number + 1]] = vectors
                advance(1)
            del stored  # This flushes it.
    return WordStates(np.asarray(np.load(path, mmap_mode="r")), starts)


def _static(sentences: Sentences) -> Iterator[tuple[int, np.ndarray]]:
    rows = {word: row for row, word in enumerate({word for sentence in sentences for word in sentence})}
    table = embed([fold(word) if word[0].isalpha() else token_name(word) for word in rows], navec_vectors())
    return ((number, table[[rows[word] for word in sentence]]) for number, sentence in enumerate(sentences))


def _contextual(sentences: Sentences, name: str, machine: Machine) -> Iterator[tuple[int, np.ndarray]]:
    """A word is the mean of its pieces in the last layer. Words past the encoder's reach get zeros."""
    from transformers import AutoModel, AutoTokenizer

    try:
        tokenizer = AutoTokenizer.from_pretrained(name)
        encoder = AutoModel.from_pretrained(name, use_safetensors=True)
    except (OSError, ValueError) as error:
        raise AttitudesError(f"vectors: {name!r} is neither navec nor an encoder that loads: {error}") from error
    encoder = encoder.to(machine.device, machine.number_type(Schedule())).eval()
    order = sorted(range(len(sentences)), key=lambda number: sum(len(word) + 2 for word in sentences[number]))
    for start in range(0, len(order), _SENTENCES_AT_ONCE):
        numbers = order[start : start + _SENTENCES_AT_ONCE]
        pieces = tokenizer(
            [list(sentences[number]) for number in numbers],
            is_split_into_words=True,
            padding=True,
            pad_to_multiple_of=4,
            truncation=True,
            max_length=_MOST_PIECES,
            return_tensors="pt",
        )
        with torch.inference_mode():
            states = encoder(**pieces.to(machine.device)).last_hidden_state.float().cpu().numpy()
        for row, number in enumerate(numbers):
            owners = np.array([-1 if word is None else word for word in pieces.word_ids(row)])
            belongs = (owners == np.arange(len(sentences[number]))[:, None]).astype(np.float32)
            yield number, belongs @ states[row] / np.maximum(belongs.sum(axis=1, keepdims=True), 1)
