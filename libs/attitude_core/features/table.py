"""The stored feature table: Parquet, a row per sentence."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.dataset as ds

from attitude_core.errors import AttitudesError

FORMAT_VERSION = 1
MANIFEST = "_features.json"


def _records(**fields: pa.DataType) -> pa.DataType:
    return pa.list_(pa.struct(fields))


SCHEMA = pa.schema(
    {
        "corpus": pa.string(),
        "document": pa.string(),
        "sentence": pa.int32(),
        **{name: pa.list_(pa.string()) for name in ("terms", "kinds", "lemmas", "parts_of_speech")},
        **{name: pa.list_(pa.int8()) for name in ("polarity", "effect", "author")},
        "mentions": _records(term=pa.int32(), type=pa.string(), cases=pa.int8(), entity=pa.string()),
        "attitudes": _records(subject=pa.string(), object=pa.string(), label=pa.string()),
        "sentiments": _records(entity=pa.string(), label=pa.string()),
    }
)


def read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError) as error:
        raise AttitudesError(f"{folder} holds no features. Make them with `attitudes featurize`.") from error
    if manifest.get("format_version") != FORMAT_VERSION:
        raise AttitudesError(
            f"{folder} has feature format {manifest.get('format_version')}, and this release reads format "
            f"{FORMAT_VERSION}. Upgrade attitudes."
        )
    return manifest


def read_rows(folder: Path, corpus: str) -> Iterator[dict[str, Any]]:
    """A corpus's rows, in no set order, with the columns that the default model learns from."""
    corpora = read_manifest(folder)["corpora"]
    if corpus not in corpora:
        raise AttitudesError(f"{folder} has no features of {corpus!r}. It has: {', '.join(corpora)}.")
    columns = [name for name in SCHEMA.names if name not in ("kinds", "lemmas", "parts_of_speech")]
    try:
        for batch in ds.dataset(folder, SCHEMA).to_batches(columns, filter=ds.field("corpus") == corpus):
            yield from batch.to_pylist()
    except (pa.ArrowException, OSError) as error:
        raise AttitudesError(f"{folder} holds a damaged file: {error}. Run `attitudes featurize` again.") from error
