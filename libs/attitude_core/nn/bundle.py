"""A model on disk: a folder with `model.json` and `weights.safetensors`, and no pickles."""

import hashlib
import json
from pathlib import Path
from typing import Any

from attitude_core.errors import AttitudesError

FORMAT_VERSION = 2
DEFAULT_MODEL = Path(__file__).parents[1] / "data" / "model"
ACCURATE_MODEL = DEFAULT_MODEL.with_name("accurate")
MANIFEST = "model.json"
WEIGHTS = "weights.safetensors"
GRAPHS = ("words.onnx", "network.onnx")  # A model may also have these, which are made from its weights.
GRAPH_ENCODERS = ("arcs", "context", "convolutions")
FILES = (MANIFEST, WEIGHTS, *GRAPHS)


def model_folder(name: str) -> Path:
    """A folder, or `accurate` for that model in the package."""
    folder = Path(name).expanduser()
    return ACCURATE_MODEL if name == ACCURATE_MODEL.name and not (folder / MANIFEST).exists() else folder


def read_manifest(folder: Path) -> dict[str, Any]:
    for name in (MANIFEST, WEIGHTS):
        if not (folder / name).is_file():
            raise AttitudesError(f"{folder} is not a model: it has no {name}. `attitudes train` writes model folders.")
    try:
        manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
        version, _name = manifest["format_version"], manifest["name"]
    except (ValueError, KeyError, TypeError) as error:
        raise AttitudesError(f"{folder / MANIFEST} is damaged: {error!r}") from error
    if version not in range(1, FORMAT_VERSION + 1):
        raise AttitudesError(
            f"{folder} has model format {version}, and this release reads up to format "
            f"{FORMAT_VERSION}. Upgrade attitudes."
        )
    return manifest


def check_writable(folder: Path) -> None:
    """A model may replace another model, and nothing else."""
    if folder.is_file() or (folder.exists() and {path.name for path in folder.iterdir()} - set(FILES)):
        raise AttitudesError(f"{folder} holds something other than a model. Set `out` to a new folder.")


def check_takes_background(folder: Path) -> None:
    manifest = read_manifest(folder)
    if not manifest.get("reranker" if manifest["format_version"] > 1 else "weighing", {}).get("background"):
        raise AttitudesError(
            f"The model in {folder} has not learnt to weigh background. Train it with rusentrel among its features."
        )


def write(folder: Path, weights: bytes, name: str, **fields: Any) -> None:
    """Until the new model is whole, the folder holds the old one."""
    from attitude_core.io.atomic import atomic_folder  # These load Arrow, which `extract` can do without.
    from attitude_core.io.location import Location

    check_writable(folder)
    manifest = {"format_version": FORMAT_VERSION, "name": name, **fields}
    with atomic_folder(Location.parse(folder.resolve()), MANIFEST) as staged:
        (staged / WEIGHTS).write_bytes(weights)
        (staged / MANIFEST).write_bytes(f"{json.dumps(manifest, indent=2, ensure_ascii=False)}\n".encode())


def has_graphs(folder: Path) -> bool:
    return all((folder / name).is_file() for name in GRAPHS)


def can_have_graphs(folder: Path) -> bool:
    """The other parts read their terms in NumPy, and an ensemble is not for speed."""
    match read_manifest(folder).get("networks"):
        case [{"heads": {"attitudes": {"type": "cues"}, "sentiment": {"type": "tones"}}, "encoders": list(encoders)}]:
            return all(isinstance(own, dict) and own.get("type") in GRAPH_ENCODERS for own in encoders)
    return False


def graph_source(folder: Path) -> str:
    """A hash of all that the graphs are made from."""
    networks = json.dumps(read_manifest(folder).get("networks"), sort_keys=True)
    return hashlib.sha256(networks.encode() + (folder / WEIGHTS).read_bytes()).hexdigest()


def model_id(folder: Path) -> str:
    """The name and a hash of the content, so that a model has one id wherever it is loaded from."""
    manifest = read_manifest(folder)
    digest = hashlib.sha256(json.dumps(manifest, sort_keys=True).encode() + (folder / WEIGHTS).read_bytes())
    return f"{manifest['name']}-{digest.hexdigest()[:12]}"
