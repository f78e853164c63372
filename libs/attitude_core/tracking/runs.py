"""Log a training run, and list those that are logged."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from attitude_core.provenance import git_commit
from attitude_core.tracking.client import experiment_name, tracking
from attitude_core.tracking.registry import log_model

COMMIT_TAG = "mlflow.source.git.commit"


class LoggedRun(NamedTuple):
    id: str
    name: str
    parameters: dict[str, str]
    metrics: dict[str, float]
    tags: dict[str, str]


def open_experiment() -> None:
    with tracking() as mlflow:
        mlflow.set_experiment(experiment_name())


def log_run(
    name: str,
    parameters: Mapping[str, Any],
    metrics: Mapping[str, float],
    curves: Mapping[str, Sequence[tuple[int, float]]],
    model: Path | None,
    registered_name: str | None = None,
    *,
    tags: Mapping[str, str] | None = None,
    folders: Sequence[Path] = (),
) -> str:
    """Returns the model's URI, or the run's if it has no model. `folders` are kept as artifacts."""
    open_experiment()
    with tracking() as mlflow, mlflow.start_run(run_name=name, tags={COMMIT_TAG: git_commit(), **(tags or {})}) as run:
        mlflow.log_params(dict(_flatten(parameters)))
        mlflow.log_metrics(dict(metrics))
        points = [
            mlflow.entities.Metric(key, value, run.info.start_time, step)
            for key, curve in curves.items()
            for step, value in curve
        ]
        mlflow.MlflowClient().log_batch(run.info.run_id, points)
        mlflow.set_tag("curves", " ".join(curves))
        for folder in folders:
            mlflow.log_artifacts(str(folder), folder.name)
        return log_model(model, registered_name) if model else f"runs:/{run.info.run_id}"


def finished_runs() -> list[LoggedRun]:
    """The oldest comes first."""
    with tracking() as mlflow:
        if mlflow.get_experiment_by_name(experiment_name()) is None:
            return []
        found = mlflow.search_runs(
            experiment_names=[experiment_name()],
            filter_string="attributes.status = 'FINISHED'",
            order_by=["attributes.start_time ASC"],
            output_format="list",
        )
    return list(map(_logged, found))


def get_run(run_id: str) -> LoggedRun:
    with tracking() as mlflow:
        return _logged(mlflow.get_run(run_id))


def model_of(run: LoggedRun) -> str | None:
    """MLflow's id for the model that the run logged, if `score` can use it."""
    with tracking() as mlflow:
        outputs = mlflow.get_run(run.id).outputs
    return outputs.model_outputs[-1].model_id if outputs and outputs.model_outputs else None


def _logged(run: Any) -> LoggedRun:
    """MLflow keeps a curve's last point as a metric. Those are left out."""
    curves = run.data.tags.get("curves", "").split()
    metrics = {key: value for key, value in run.data.metrics.items() if key not in curves}
    return LoggedRun(run.info.run_id, run.info.run_name, run.data.params, metrics, run.data.tags)


def _flatten(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, list) and value and isinstance(value[0], Mapping):
            value = dict(enumerate(value))
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
