"""Give a run's model an alias in the registry, unless it is clearly worse than the alias's holder."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

from attitude_core.errors import AttitudesError
from attitude_core.experiments.comparison import BENCHMARKS, row_name
from attitude_core.tracking.client import tracking
from attitude_core.tracking.evaluation import evaluated
from attitude_core.tracking.runs import LoggedRun, finished_runs, get_run, model_of

# These are the figures that say how well a run finds attitudes in documents that it did not learn from.
_QUALITY = (*BENCHMARKS, "f1", "validation_attitude_best_f1", "inner_attitude_f1")
_CLEARLY_WORSE = 0.05


class Promotion(NamedTuple):
    version: str
    comparison: str


def promote(run: str, name: str, alias: str, force: bool = False) -> Promotion:
    """`run` is an id, a run's name or a row of `compare`."""
    chosen = _find(run)
    if chosen.parameters.get("scale") == "2":
        raise AttitudesError(f"{chosen.name} only signs pairs, and can't find attitudes. Promote a run with scale 3.")
    if not (model := model_of(chosen)):
        raise AttitudesError(
            f"{chosen.name} has no model that `score` can use: it is IAN or a baseline, or it was logged from a "
            "list of runs and not from its folder."
        )
    with tracking() as mlflow:
        client = mlflow.MlflowClient()
        # Unlike the client's methods, these two functions read every page.
        registered = any(own.name == name for own in mlflow.search_registered_models())
        versions = [v for v in mlflow.search_model_versions(filter_string=f"run_id = '{chosen.id}'") if v.name == name]
        held = client.get_registered_model(name).aliases.get(alias) if registered else None
        holder = client.get_model_version(name, held).run_id if held else None
        comparison = _weigh(chosen, get_run(holder) if holder and holder != chosen.id else None, force)
        if not registered:
            client.create_registered_model(name)
        versions = versions or [client.create_model_version(name, f"models:/{model}", chosen.id, model_id=model)]
        client.set_registered_model_alias(name, alias, versions[0].version)
    return Promotion(str(versions[0].version), comparison)


def _weigh(candidate: LoggedRun, holder: LoggedRun | None, force: bool) -> str:
    """Gives a line of figures for each run. Runs that logged no figure in common are evaluated first."""
    if holder is None:
        return _line("candidate", candidate, _shared(candidate, candidate))
    if not force and not _shared(candidate, holder):
        candidate, holder = evaluated(candidate), evaluated(holder)
    shared = _shared(candidate, holder)
    lines = f"{_line('candidate', candidate, shared)}\n{_line('holder', holder, shared)}"
    worse = [key for key in shared if candidate.metrics[key] < holder.metrics[key] - _CLEARLY_WORSE]
    if worse and not force:
        raise AttitudesError(f"The candidate is clearly worse in {worse[0]}. --force promotes it anyway.\n{lines}")
    return lines


def _shared(one: LoggedRun, other: LoggedRun) -> list[str]:
    return [key for key in _QUALITY if key in one.metrics and key in other.metrics]


def _line(role: str, run: LoggedRun, keys: Sequence[str]) -> str:
    figures = ", ".join(f"{key} {run.metrics[key]:.3f}" for key in keys)
    return f"{role:<9}  {run.name}: {figures or 'no figure to compare'}"


def _find(run: str) -> LoggedRun:
    """Of several that fit, it is the newest, and in a row of `compare` the newest on the test split."""
    runs = finished_runs()
    in_row = sorted(
        (own for own in runs if row_name(own) == run), key=lambda own: own.parameters.get("split") == "test"
    )
    if found := [own for own in runs if run in (own.id, own.name)] or in_row:
        return found[-1]
    close = get_close_matches(run, set(map(row_name, runs)))
    hint = f"The closest: {', '.join(close)}." if close else "`attitudes compare` lists the names."
    raise AttitudesError(f"No finished run has the name or id {run!r}. {hint}")
