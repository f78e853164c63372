"""RuSentNE-2023: the sentiment toward one entity in a sentence."""

import csv
import io
from collections.abc import Iterator
from typing import Literal

from attitude_core.errors import AttitudesError
from attitude_core.records import EntityType
from attitude_core.sources.corpora.folder import corpus_file, read_text
from attitude_core.sources.corpora.labelled import LabelledDocument, LabelledMention, LabelledSentence, Tone

TONES: dict[str, Tone] = {"1": "pos", "-1": "neg", "0": "neu"}
TARGET = "target"
_FILES = {"train": "train_data.csv", "validation": "validation_data_labeled.csv"}
# Scoring knows three types, so the model is never told more than that.
_TYPES: dict[str, EntityType] = {
    "PERSON": "PER",
    "PROFESSION": "PER",
    "NATIONALITY": "PER",
    "ORGANIZATION": "ORG",
    "COUNTRY": "LOC",
}


def read_rusentne(part: Literal["train", "validation"] = "train") -> Iterator[LabelledDocument]:
    path = corpus_file("rusentne", _FILES[part])
    rows = csv.DictReader(io.StringIO(read_text(path), newline=""), delimiter="\t")
    for number, row in enumerate(rows):
        try:
            start, end = int(row["entity_pos_start_rel"]), int(row["entity_pos_end_rel"])
            sentence = LabelledSentence(
                row["sentence"], [LabelledMention(start, end, _TYPES[row["entity_tag"]], TARGET)]
            )
            tone = TONES[row["label"]]
            if sentence.text[start:end] != row["entity"]:
                raise ValueError(f"the offsets do not select {row['entity']!r}")
        except (KeyError, ValueError, TypeError) as error:
            raise AttitudesError(
                f"{path}, line {rows.line_num}: {error!r}. Use the file as published, separated by tabs."
            ) from error
        yield LabelledDocument(f"{part}-{number}", [sentence], {}, {TARGET: tone})
