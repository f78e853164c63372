"""A model on disk: a folder with `model.json` and `weights.safetensors`, and no pickles."""

import hashlib
import json
from pathlib import Path
from typing import Any

from attitude_core.errors import AttitudesError

FORMAT_VERSION = 1
DEFAULT_MODEL = Path(__file__).parents[1] / "data" / "model"
MANIFEST = "model.json"
WEIGHTS = "weights.safetensors"


def read_manifest(folder: Path) -> dict[str, Any]:
    for name in (MANIFEST, WEIGHTS):
        if not (folder / name).is_file():
            raise AttitudesError(f"{folder} is not a model: it has no {name}. `attitudes train` writes model folders.")
    try:
        manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
        version, _name = manifest["format_version"], manifest["name"]
    except (ValueError, KeyError, TypeError) as error:
        raise AttitudesError(f"{folder / MANIFEST} is damaged: {error!r}") from error
    if version != FORMAT_VERSION:
        raise AttitudesError(
            f"{folder} has model format {version}, and this release reads format {FORMAT_VERSION}. Upgrade attitudes."
        )
    return manifest


def check_writable(folder: Path) -> None:
    """A model may replace another model, and nothing else."""
    if folder.is_file() or (folder.exists() and {path.name for path in folder.iterdir()} - {MANIFEST, WEIGHTS}):
        raise AttitudesError(f"{folder} holds something other than a model. Set `out` to a new folder.")


def check_takes_background(folder: Path) -> None:
    if not read_manifest(folder).get("weighing", {}).get("background"):
        raise AttitudesError(
            f"The model in {folder} has not learnt to weigh background. Train it with rusentrel among its corpora."
        )


def write_manifest(folder: Path, name: str, **fields: Any) -> None:
    manifest = {"format_version": FORMAT_VERSION, "name": name, **fields}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2, ensure_ascii=False) + "\n", "utf-8")


def model_id(folder: Path) -> str:
    """The name and a hash of the content, so that a model has one id wherever it is loaded from."""
    manifest = read_manifest(folder)
    digest = hashlib.sha256(json.dumps(manifest, sort_keys=True).encode() + (folder / WEIGHTS).read_bytes())
    return f"{manifest['name']}-{digest.hexdigest()[:12]}"
