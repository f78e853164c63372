"""MLflow with telemetry off, on MLFLOW_TRACKING_URI or else a SQLite file in the working folder."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

from attitude_core.errors import AttitudesError
from attitude_core.extras import naming_extras

DEFAULT_STORE = "sqlite:///mlflow.db"


def experiment_name() -> str:
    """Databricks requires a path in the workspace, such as /Users/me/attitudes."""
    return os.environ.get("MLFLOW_EXPERIMENT_NAME") or "attitudes"


@contextmanager
def tracking() -> Iterator[ModuleType]:
    # MLflow reads these as it is imported.
    os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
    os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
    with naming_extras():
        import mlflow

    for name in ("mlflow", "alembic"):
        logging.getLogger(name).setLevel(logging.ERROR)
    mlflow.set_tracking_uri(os.environ.get("MLFLOW_TRACKING_URI") or _chosen_uri(mlflow))
    try:
        yield mlflow
    except mlflow.MlflowException as error:
        raise AttitudesError(f"MLflow at {_without_password(mlflow.get_tracking_uri())}: {error.message}") from error
    except ModuleNotFoundError as error:
        uri = _without_password(mlflow.get_tracking_uri())
        raise AttitudesError(f"MLflow at {uri} needs the module {error.name}. Install its package with pip.") from error


def _without_password(uri: str) -> str:
    return re.sub(r"//.*@", "//", uri.partition("?")[0])


def _chosen_uri(mlflow: ModuleType) -> str:
    """A notebook may have chosen a store already."""
    return str(mlflow.get_tracking_uri()) if mlflow.is_tracking_uri_set() else DEFAULT_STORE
