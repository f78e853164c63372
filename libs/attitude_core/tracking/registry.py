"""Models in MLflow: logging one, and fetching one by URI."""

import atexit
import shutil
import tempfile
import warnings
from pathlib import Path
from typing import Any

from attitude_core.errors import AttitudesError
from attitude_core.nn import bundle
from attitude_core.tracking.client import experiment_name, tracking

_SCHEMES = ("models:/", "runs:/")


def resolve_model(model: str | None) -> Path:
    """A local folder for the shipped model, a folder or an MLflow URI. An alias is looked up once, here."""
    if model is None:
        return bundle.DEFAULT_MODEL
    folder = bundle.model_folder(model)
    if model.startswith(_SCHEMES):
        folder = Path(tempfile.mkdtemp(prefix="attitudes-model-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        with tracking() as mlflow:
            # Only the files are fetched: nothing that the model's author logged is run.
            mlflow.artifacts.download_artifacts(model, dst_path=str(folder))
        manifests = sorted(folder.rglob(bundle.MANIFEST))
        if not manifests:
            raise AttitudesError(f"{model} is not an attitudes model: it has no {bundle.MANIFEST}.")
        folder = manifests[0].parent
    bundle.read_manifest(folder)
    return folder


def log_model(folder: Path, registered_name: str | None = None) -> str:
    """Log a model folder, to the active run if there is one, and return its URI."""
    if bundle.can_have_graphs(folder) and not bundle.has_graphs(folder):
        from attitude_core.training.exporting import export

        export(folder)  # MLflow keeps a model as it was logged, and those who score with it may have no torch.
    with tracking() as mlflow, warnings.catch_warnings():
        if not mlflow.active_run():
            mlflow.set_experiment(experiment_name())
        # An example would only serve to infer the signature, which is given.
        warnings.filterwarnings("ignore", message=".*input example was not provided")
        logged = mlflow.pyfunc.log_model(
            name="model",
            python_model=str(Path(__file__).with_name("pyfunc.py")),
            artifacts={"bundle": str(folder)},
            signature=_signature(),
            pip_requirements=[],  # the package is on no index, where its name could be a stranger's
            registered_model_name=registered_name,
        )
    return str(logged.model_uri)


def _signature() -> Any:
    import pyarrow as pa
    from mlflow.models import ModelSignature
    from mlflow.types.schema import AnyType, Array, ColSpec, Object, Property, Schema

    from attitude_core.store.format import RESULT

    def mlflow_type(kind: pa.DataType) -> Any:
        if pa.types.is_list(kind):
            return Array(mlflow_type(kind.value_type))
        if pa.types.is_struct(kind):
            return Object([Property(field.name, mlflow_type(field.type), required=False) for field in kind])
        return "long" if pa.types.is_integer(kind) else str(kind)

    outputs: list[Any] = [*(ColSpec(mlflow_type(f.type), f.name) for f in RESULT), ColSpec("string", "error")]
    # pandas reads a column with no values as floats, which MLflow would refuse for a string.
    inputs: list[Any] = [ColSpec(AnyType(), "title", required=False), ColSpec("string", "text")]
    return ModelSignature(Schema(inputs), Schema(outputs))
