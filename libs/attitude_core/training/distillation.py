"""Soft labels: a teacher's probabilities for the documents of a corpus, for a student to learn from."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from attitude_core.devices import training_device
from attitude_core.errors import AttitudesError
from attitude_core.io.atomic import atomic_file
from attitude_core.io.batching import batched_by_size
from attitude_core.models.loading import load_predictor
from attitude_core.models.model import Model
from attitude_core.nn.labels import UNLABELLED, Example, Labels, renumber
from attitude_core.nn.terms import concatenate, join
from attitude_core.progress import progress

_TERMS_AT_ONCE = 200_000


def pseudo_labelled(teacher: Path, examples: Sequence[Example], kept: Path) -> list[Example]:
    """The labels are worked out once, and then read from the file `kept`."""
    first_terms = np.cumsum([0] + [len(example.terms.codes) for example in examples])
    first_entities = np.cumsum([0] + [example.terms.entity_offsets[-1] for example in examples])
    if not kept.exists():
        model, parts, done = load_predictor(teacher, training_device().type, torch.get_num_threads()), [], 0
        if not isinstance(model, Model):
            raise AttitudesError(f"{teacher} holds one of the papers' models, which can't teach.")
        with progress("documents labelled by the teacher", len(examples)) as advance:
            for batch in batched_by_size(examples, lambda example: len(example.terms.codes), _TERMS_AT_ONCE):
                parts.append([renumber(own, first_terms[done], first_entities[done]) for own in _labels(model, batch)])
                done += len(batch)
                advance(len(batch))
        with atomic_file(kept) as file:
            np.savez(file, *map(concatenate, zip(*parts, strict=True)))
    columns = []
    with np.load(kept) as stored:
        for records, owner in zip(stored.values(), ("subject", "entity"), strict=True):
            records = records[records[owner].argsort(kind="stable")]
            cuts = records[owner].searchsorted(first_entities)
            renumber(records, -first_terms[:-1].repeat(np.diff(cuts)), -first_entities[:-1].repeat(np.diff(cuts)))
            columns.append(np.split(records, cuts[1:-1]))
    return [example._replace(labels=Labels(*own)) for example, *own in zip(examples, *columns, strict=True)]


def _labels(teacher: Model, examples: Sequence[Example]) -> Labels:
    """An entity's tone goes with its surest mention."""
    found = teacher.probabilities(join([example.terms for example in examples]))
    tones = found.tones[np.argsort(-found.tones["probabilities"].max(axis=1), kind="stable")]
    tones = tones[np.unique(tones["entity"], return_index=True)[1]]
    tones["probabilities"] = found.sentiments[tones["entity"]]
    statements = found.statements
    statements["cue_start"][statements["cue_start"] < 0] = UNLABELLED  # A pair head gives no cue.
    return Labels(statements, tones)
