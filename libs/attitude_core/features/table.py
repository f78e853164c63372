"""The stored feature table: Parquet, a row per sentence. What format 1 lacks of these columns is read as null."""

import json
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.dataset as ds

from attitude_core.errors import AttitudesError

FORMAT_VERSION = 2
MANIFEST = "_features.json"
LEXICAL_COLUMNS = ("kinds", "lemmas", "parts_of_speech", "polarity", "effect", "author")


def _records(**fields: pa.DataType) -> pa.DataType:
    return pa.list_(pa.struct(fields))


SCHEMA = pa.schema(
    {
        "corpus": pa.string(),
        "document": pa.string(),
        "sentence": pa.int32(),
        **{name: pa.list_(pa.string()) for name in ("terms", "kinds", "lemmas", "parts_of_speech")},
        **{name: pa.list_(pa.int8()) for name in ("polarity", "effect", "author")},
        "parents": pa.list_(pa.int32()),
        "relations": pa.list_(pa.int8()),
        "mentions": _records(
            term=pa.int32(),
            type=pa.string(),
            cases=pa.int8(),
            entity=pa.string(),
            form=pa.string(),
            genders=pa.int8(),
            country=pa.string(),
        ),
        "statements": _records(
            **dict.fromkeys(("subjects", "objects"), pa.list_(pa.string())),
            **dict.fromkeys(("label", "kind"), pa.string()),
            **dict.fromkeys(("cue_start", "cue_stop", "subject_term", "object_term", "attitude"), pa.int32()),
            doubtful=pa.bool_(),
        ),
        "attitudes": _records(subject=pa.string(), object=pa.string(), label=pa.string()),
        "sentiments": _records(entity=pa.string(), label=pa.string(), doubtful=pa.bool_()),
    }
)


def read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError) as error:
        raise AttitudesError(f"{folder} holds no features. Make them with `attitudes featurize`.") from error
    if manifest.get("format_version") not in range(1, FORMAT_VERSION + 1):
        raise AttitudesError(
            f"{folder} has feature format {manifest.get('format_version')}, and this release reads up to format "
            f"{FORMAT_VERSION}. Upgrade attitudes."
        )
    return manifest


def check_has(folder: Path, corpus: str) -> None:
    if corpus not in (corpora := read_manifest(folder)["corpora"]):
        raise AttitudesError(f"{folder} has no features of {corpus!r}. It has: {', '.join(corpora)}.")


def read_corpus(folder: Path, corpus: str) -> pa.Table:
    """A corpus's rows, in no set order, with the columns that our networks learn from."""
    check_has(folder, corpus)
    columns = [name for name in SCHEMA.names if name not in LEXICAL_COLUMNS]
    try:
        return ds.dataset(folder, SCHEMA).to_table(columns, filter=ds.field("corpus") == corpus)
    except (pa.ArrowException, OSError) as error:
        raise AttitudesError(f"{folder} holds a damaged file: {error}. Run `attitudes featurize` again.") from error
