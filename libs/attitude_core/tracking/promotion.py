"""Give a run's model an alias in the registry."""

from difflib import get_close_matches

from attitude_core.errors import AttitudesError
from attitude_core.tracking.client import tracking
from attitude_core.tracking.runs import LoggedRun, finished_runs


def promote(run: str, name: str, alias: str) -> str:
    """`run` is an id, or the name of the newest run that has it. Returns the version that the alias now points to."""
    chosen = _find(run)
    if chosen.parameters.get("scale") == "2":
        raise AttitudesError(f"{chosen.name} only signs pairs, and can't find attitudes. Promote a run with scale 3.")
    with tracking() as mlflow:
        client = mlflow.MlflowClient()
        outputs = client.get_run(chosen.id).outputs
        if not outputs or not outputs.model_outputs:
            raise AttitudesError(
                f"{chosen.name} has no model that `score` can use: it is IAN or a baseline, or it was logged from a "
                "list of runs and not from its folder."
            )
        versions = [v for v in client.search_model_versions(f"run_id = '{chosen.id}'") if v.name == name]
        if not versions:
            if not any(model.name == name for model in client.search_registered_models(max_results=1000)):
                client.create_registered_model(name)
            model = outputs.model_outputs[-1].model_id
            versions = [client.create_model_version(name, f"models:/{model}", chosen.id, model_id=model)]
        client.set_registered_model_alias(name, alias, versions[0].version)
    return str(versions[0].version)


def _find(run: str) -> LoggedRun:
    runs = finished_runs()
    if found := [logged for logged in runs if run in (logged.id, logged.name)]:
        return found[-1]
    close = get_close_matches(run, {logged.name for logged in runs})
    hint = f"The closest: {', '.join(close)}." if close else "A name is a row of `attitudes compare` and its split."
    raise AttitudesError(f"No finished run has the name or id {run!r}. {hint}")
