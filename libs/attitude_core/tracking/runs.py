"""Log a training run, and list those that are logged."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from attitude_core.provenance import git_commit
from attitude_core.tracking.client import EXPERIMENT, tracking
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
        mlflow.set_experiment(EXPERIMENT)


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
    """Oldest first. MLflow keeps a curve's last point as a metric; those are left out."""
    with tracking() as mlflow:
        if mlflow.get_experiment_by_name(EXPERIMENT) is None:
            return []
        found = mlflow.search_runs(
            experiment_names=[EXPERIMENT],
            filter_string="attributes.status = 'FINISHED'",
            order_by=["attributes.start_time ASC"],
            output_format="list",
        )
    return [
        LoggedRun(
            run.info.run_id,
            run.info.run_name,
            run.data.params,
            {
                key: value
                for key, value in run.data.metrics.items()
                if key not in run.data.tags.get("curves", "").split()
            },
            run.data.tags,
        )
        for run in found
    ]


def _flatten(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, list) and value and isinstance(value[0], Mapping):
            value = dict(enumerate(value))
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
