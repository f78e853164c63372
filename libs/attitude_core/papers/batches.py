"""Contexts as padded tensors, with the pair masked and each term's position features."""

from typing import NamedTuple

import numpy as np
import torch

from attitude_core.papers.contexts import Contexts
from attitude_core.papers.vocabulary import OBJECT, PADDING, SUBJECT


class ContextBatch(NamedTuple):
    vectors: torch.Tensor  # contexts, terms, word vector
    # contexts, terms, 6: distance from the subject and from the object, from the nearest synonym of each,
    # part of speech, polarity
    features: torch.Tensor
    mask: torch.Tensor  # contexts, terms: false for padding
    ends: torch.Tensor  # contexts, 2: the subject's term and the object's


def rounded(size: int) -> int:
    """The CPU's kernels are compiled for each shape that they meet, so batches come in few shapes."""
    return size + -size % (4 if size < 32 else 8)


def padded_terms(table: Contexts, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The term records of some contexts, masked for their pairs; which of them are real; and the pairs' places."""
    contexts = table.contexts[numbers]
    places = np.arange(rounded(int(contexts["length"].max())))
    mask = places < contexts["length"][:, None]
    terms = table.terms[contexts["start"][:, None] + places * mask]
    ends = np.stack([contexts["subject"], contexts["object"]], axis=1).astype(np.int64)
    terms["word"][~mask] = PADDING
    np.put_along_axis(terms["word"], ends, np.array([[SUBJECT, OBJECT]]), axis=1)
    return terms, mask, ends


def make_batch(table: Contexts, vectors: torch.Tensor, numbers: np.ndarray) -> ContextBatch:
    """`vectors` has a row for each of the table's words, and its device is the batch's."""
    terms, mask, ends = padded_terms(table, numbers)
    places = np.arange(mask.shape[1])
    entities = np.take_along_axis(terms["entity"], ends, axis=1)
    features = [places - ends[:, [end]] for end in (0, 1)]
    features += [_distance_to((terms["entity"] == entities[:, [end]]) & mask) for end in (0, 1)]
    features += [terms["tag"], terms["polarity"]]
    words, *rest = (
        torch.from_numpy(array).to(vectors.device)
        for array in (terms["word"].astype(np.int64), np.stack(features, axis=2), mask, ends)
    )
    return ContextBatch(torch.nn.functional.embedding(words, vectors), *rest)


def _distance_to(marked: np.ndarray) -> np.ndarray:
    """From each term to the nearest marked one of its row."""
    width = marked.shape[1]
    places = np.arange(width)
    last = np.maximum.accumulate(np.where(marked, places, -width), axis=1)
    following = np.minimum.accumulate(np.where(marked, places, 2 * width)[:, ::-1], axis=1)[:, ::-1]
    return np.minimum(places - last, following - places)
