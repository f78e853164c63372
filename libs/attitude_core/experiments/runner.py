"""Run what a grid has not run yet."""

import hashlib
import shutil
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple, Protocol

from attitude_core.experiments.grid import Grid, Trial
from attitude_core.experiments.results import MODEL, PREDICTIONS, RECORD, Outcome, Record, read_records, write_records
from attitude_core.experiments.tables import write_tables
from attitude_core.provenance import git_commit
from attitude_core.training.machine import Machine, open_machine


class Task(Protocol):
    def fingerprint(self, trial: Trial) -> str: ...

    def run(self, trial: Trial, folder: Path, checkpoint: Path) -> Outcome | None:
        """Writes the model and the predictions. Only the leading process has an outcome."""


class Finished(NamedTuple):
    record: Record
    folder: Path | None  # none if it ran elsewhere, and only the grid's list knows it
    skipped: bool


def run_grid(grid: Grid) -> Iterator[Finished]:
    """Yields each run as it ends or is found done. Under `torchrun`, only the leading process yields."""
    trials, commit = grid.trials(), git_commit()
    grid.out.mkdir(parents=True, exist_ok=True)
    listed, current = read_records(grid.list_of_runs), {}
    with open_machine() as machine:
        task = _task(grid, trials, machine)
        fingerprints = [task.fingerprint(trial) for trial in trials]  # bad data is reported before any training
        for trial, data in zip(trials, fingerprints, strict=True):
            folder = grid.out / trial.name
            local = _if_same(read_records(folder / RECORD).get(trial.name), trial, data)
            record = local or _if_same(listed.get(trial.name), trial, data)
            skipped = machine.agree(record is not None)
            if not skipped:
                record = local = _run(task, trial, data, folder, machine, commit)
            if record and machine.leads:
                listed[trial.name] = current[trial.name] = record.model_copy(update={"curves": {}})
                write_records(grid.list_of_runs, listed.values())
                if not skipped or trial is trials[-1]:
                    write_tables(grid, current)
                yield Finished(record, folder if local else None, skipped)


def _task(grid: Grid, trials: list[Trial], machine: Machine) -> Task:
    if grid.task == "attitudes":
        from attitude_core.experiments.attitude_task import AttitudeTask

        return AttitudeTask(grid, trials, machine)
    if grid.task == "news":
        from attitude_core.experiments.news_task import NewsTask

        return NewsTask(grid, trials, machine)
    from attitude_core.experiments.sentiment_task import SentimentTask

    return SentimentTask(grid, trials, machine)


def _if_same(record: Record | None, trial: Trial, data: str) -> Record | None:
    """A setting that is newer than the record counts as its default."""
    defaults = type(trial.settings)().model_dump(mode="json")
    same = record and record.data == data and defaults | record.parameters == trial.settings.model_dump(mode="json")
    return record if same else None


def _run(task: Task, trial: Trial, data: str, folder: Path, machine: Machine, commit: str) -> Record | None:
    # The name ties a checkpoint to its settings and data: after a change of either, the run starts anew.
    key = hashlib.sha256(f"{trial.settings.model_dump_json()} {data}".encode()).hexdigest()[:12]
    if machine.leads:
        folder.mkdir(exist_ok=True)
        (folder / RECORD).unlink(missing_ok=True)
        for name in (MODEL, PREDICTIONS):
            shutil.rmtree(folder / name, ignore_errors=True)
    outcome = task.run(trial, folder, folder / f"checkpoint-{key}.safetensors")
    if outcome is None:
        return None
    record = Record(
        **dict(outcome),
        name=trial.name,
        parameters=trial.settings.model_dump(mode="json"),
        data=data,
        commit=commit,
        machine=f"{machine.processes} × {machine.device.type}, {machine.number_type(trial.settings)}",
        finished=datetime.now(UTC).isoformat(timespec="seconds"),
    )
    write_records(folder / RECORD, [record])
    for checkpoint in folder.glob("checkpoint-*"):
        checkpoint.unlink()
    return record
