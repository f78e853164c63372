"""Put finished runs into MLflow, each once: as a grid goes, or afterwards from what a host without MLflow wrote."""

from collections.abc import Iterator
from pathlib import Path

from attitude_core.errors import AttitudesError
from attitude_core.experiments.results import MODEL, PREDICTIONS, RECORD, Record, read_records
from attitude_core.nn import bundle
from attitude_core.tracking.runs import COMMIT_TAG, finished_runs, log_run, open_experiment

_IDENTITY_TAG = "identity"


class Logbook:
    def __init__(self) -> None:
        open_experiment()
        self._logged = {run.tags.get(_IDENTITY_TAG) for run in finished_runs()}

    def add(self, record: Record, folder: Path | None) -> str | None:
        """The URI, or nothing if the run is there already. Without its folder a run has only its figures."""
        bare = record.model_dump_json(include={"name", "finished", "data"})
        whole = f"{bare} with files"
        if whole in self._logged or (folder is None and bare in self._logged):
            return None
        identity = whole if folder else bare
        folders = [folder / name for name in (PREDICTIONS, MODEL) if folder and (folder / name).is_dir()]
        # IAN is kept as plain files, since `score` can't use it.
        scores = "encoder" in record.parameters or "network" in record.parameters
        model = folders.pop() if folder and folder / MODEL in folders and scores else None
        tags = {COMMIT_TAG: record.commit, "data": record.data, "machine": record.machine, _IDENTITY_TAG: identity}
        uri = log_run(record.name, record.parameters, record.metrics, record.curves, model, tags=tags, folders=folders)
        self._logged.add(identity)
        return uri

    def add_path(self, path: Path) -> Iterator[tuple[str, str | None]]:
        """A grid's `out`, one run's folder, a list of runs, or a model's folder. Yields names and `add`'s results."""
        if (path / bundle.MANIFEST).is_file():
            yield self._add_model(path)
            return
        files = [path] if path.is_file() else sorted([*path.glob(RECORD), *path.glob(f"*/{RECORD}")])
        if not files:
            raise AttitudesError(f"{path} holds no finished run: there is no {RECORD} in it or in its folders.")
        for file in files:
            for record in read_records(file).values():
                yield record.name, self.add(record, file.parent if file.name == RECORD else None)

    def _add_model(self, folder: Path) -> tuple[str, str | None]:
        manifest, identity = bundle.read_manifest(folder), bundle.model_id(folder)
        if (folder.parent / RECORD).is_file():
            raise AttitudesError(f"{folder} is the model of a grid's run. Log the whole run: {folder.parent}")
        training = manifest.get("training", {})
        split = {"split": training["split"]} if "split" in training else {}
        name = "-".join([manifest["name"].removesuffix(f"-{split.get('split')}"), *split.values()])
        if identity in self._logged:
            return name, None
        # The commit of this checkout says nothing of a model trained elsewhere.
        tags = {COMMIT_TAG: "", _IDENTITY_TAG: identity}
        uri = log_run(name, training.get("config", {}) | split, {}, {}, folder, tags=tags)
        self._logged.add(identity)
        return name, uri
