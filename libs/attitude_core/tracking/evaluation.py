"""Measure logged models of every kind in one way, and keep the figures with their runs."""

import sys
from collections.abc import Callable
from pathlib import Path

from attitude_core.errors import AttitudesError
from attitude_core.experiments.comparison import BENCHMARKS, SHIPPED
from attitude_core.nn import bundle
from attitude_core.tracking.client import tracking
from attitude_core.tracking.registry import resolve_model
from attitude_core.tracking.runs import LoggedRun, finished_runs, get_run, log_run, model_of

_SHIPPED_TAG = "shipped"


def evaluated(run: LoggedRun) -> LoggedRun:
    """The run with those of BENCHMARKS that can be measured here. Each is measured once."""
    missing = [name for name in BENCHMARKS if name not in run.metrics]
    model = model_of(run) if missing and run.parameters.get("scale") != "2" else None
    if not missing or not (model or is_shipped(run)):
        return run
    folder = resolve_model(f"models:/{model}" if model else None)
    measures: dict[str, Callable[[Path], float]] = dict(zip(BENCHMARKS, (_news_f1, _rusentrel_f1), strict=True))
    for name in missing:
        print(f"Measuring {name} of {run.name}.", file=sys.stderr)
        try:
            figure = measures[name](folder)
        except AttitudesError as error:
            print(f"attitudes: {name} is left out: {error}", file=sys.stderr)
            continue
        with tracking() as mlflow:
            mlflow.MlflowClient().log_metric(run.id, name, figure)
    return get_run(run.id)


def is_shipped(run: LoggedRun) -> bool:
    """Whether the run stands for the model that is in the package now."""
    return _SHIPPED_TAG in run.tags and run.tags[_SHIPPED_TAG] == bundle.model_id(bundle.DEFAULT_MODEL)


def log_shipped() -> None:
    """Adds a run, with no files, to hold the figures of the model in the package."""
    if not any(map(is_shipped, finished_runs())):
        log_run(SHIPPED, {"split": "test"}, {}, {}, None, tags={_SHIPPED_TAG: bundle.model_id(bundle.DEFAULT_MODEL)})


def _news_f1(folder: Path) -> float:
    from attitude_core.metrics.news import scores
    from attitude_core.sources.corpora.news import NewsCorpus
    from attitude_core.training.evaluation import evaluate_news  # Only measuring needs torch.

    found = evaluate_news(folder, NewsCorpus.open(), "dev", None)
    return scores(found.attitudes, found.attitude_threshold).f1


def _rusentrel_f1(folder: Path) -> float:
    from attitude_core.training.benchmarks import evaluate_rusentrel

    return evaluate_rusentrel([folder], None, 3).f1
