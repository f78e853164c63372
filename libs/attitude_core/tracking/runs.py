"""Log a training run."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from attitude_core.tracking.client import EXPERIMENT, tracking
from attitude_core.tracking.registry import log_model


def open_experiment() -> None:
    with tracking() as mlflow:
        mlflow.set_experiment(EXPERIMENT)


def log_run(
    name: str,
    parameters: Mapping[str, Any],
    metrics: Mapping[str, float],
    curves: Mapping[str, Sequence[tuple[int, float]]],
    model: Path,
    registered_name: str | None = None,
) -> str:
    """Returns the model's URI."""
    open_experiment()
    with tracking() as mlflow, mlflow.start_run(run_name=name) as run:
        mlflow.log_params(dict(_flatten(parameters)))
        mlflow.log_metrics(dict(metrics))
        points = [
            mlflow.entities.Metric(key, value, run.info.start_time, step)
            for key, curve in curves.items()
            for step, value in curve
        ]
        mlflow.MlflowClient().log_batch(run.info.run_id, points)
        return log_model(model, registered_name)


def _flatten(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
