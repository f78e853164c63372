"""The one training loop, with validation, early stopping, resuming and `torchrun`."""

import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from torch import nn
from torch.nn.parallel import DistributedDataParallel

from attitude_core.config import Schedule
from attitude_core.errors import AttitudesError
from attitude_core.progress import progress
from attitude_core.training.checkpoint import load_checkpoint, save_checkpoint
from attitude_core.training.machine import Machine

VALIDATION_F1 = "validation_f1"
_POOL_BATCHES = 32

Curve = list[tuple[int, float]]


class Objective(Protocol):
    """What is learnt, and from what."""

    def build(self) -> nn.Module: ...

    def plan(self, epoch: int, random: np.random.Generator) -> Sequence[Any]:
        """An epoch's batches."""

    def loss(self, network: nn.Module, batch: Any) -> tuple[torch.Tensor, int]:
        """Gives the loss and the number of examples read."""

    def validate(self, network: Any, epoch: int) -> tuple[dict[str, float], bool]:
        """After an epoch, counted from 1: points for the curves, and whether to stop."""


@dataclass
class History:
    epochs: int = 0
    stopped: bool = False
    contexts: int = 0  # of this process
    cpu_seconds: float = 0.0
    wall_seconds: float = 0.0
    curves: dict[str, Curve] = field(default_factory=dict)

    def epochs_since_best(self) -> int:
        curve = self.curves.get(VALIDATION_F1)
        return self.epochs - max(curve, key=lambda point: point[1])[0] if curve else 0

    def metrics(self, machine: Machine) -> dict[str, float]:
        # On a CPU the process's own time is the figure that other programs don't disturb.
        seconds = self.cpu_seconds if machine.device.type == "cpu" else self.wall_seconds
        return {"epochs": self.epochs, "contexts_per_second": round(self.contexts / seconds)}


def fit(
    objective: Objective, schedule: Schedule, machine: Machine, checkpoint: Path, title: str
) -> tuple[Any, History]:
    """Goes on from `checkpoint` if it exists, and ends where an unbroken run would."""
    torch.manual_seed(schedule.seed)
    network = objective.build().to(machine.device)
    optimizer = _optimizer(network, schedule)
    history = History(**load_checkpoint(checkpoint, network, optimizer)) if checkpoint.exists() else History()
    shared = DistributedDataParallel(network, find_unused_parameters=True) if machine.processes > 1 else network
    scaler = torch.amp.GradScaler(machine.device.type, enabled=machine.number_type(schedule) == torch.float16)
    best = checkpoint.with_stem(f"{checkpoint.stem}-best")
    with progress(f"{title}, epochs", schedule.epochs - history.epochs) as advance:
        while history.epochs < schedule.epochs and not history.stopped:
            loss = _epoch(objective, shared, optimizer, scaler, schedule, machine, history, advance)
            if not np.isfinite(loss):
                raise AttitudesError(f"{title}: the loss is {loss} in epoch {history.epochs}. Lower `learning_rate`.")
            with machine.autocast(schedule):
                points, stop = objective.validate(network, history.epochs)
            for name, value in {"loss": loss, **points}.items():
                history.curves.setdefault(name, []).append((history.epochs, value))
            waited = history.epochs_since_best()
            history.stopped = machine.agree(stop or waited >= (schedule.patience or schedule.epochs))
            if machine.leads:
                if schedule.patience and not waited:
                    save_checkpoint(best, network, optimizer, asdict(history))
                save_checkpoint(checkpoint, network, optimizer, asdict(history))
                advance(1)
    if schedule.patience and machine.leads and history.epochs_since_best():
        load_checkpoint(best, network, optimizer)
    return network.eval(), history


def like_length_batches(lengths: np.ndarray, size: int, random: np.random.Generator) -> list[np.ndarray]:
    """Places in `lengths`, shuffled, then sorted within pools so that little of a batch is padding."""
    order, pool = random.permutation(len(lengths)), size * _POOL_BATCHES
    order = order[np.lexsort((lengths[order], np.arange(len(order)) // pool))]
    return [order[start : start + size] for start in random.permutation(np.arange(0, len(order), size))]


def _epoch(
    objective: Objective,
    network: nn.Module,
    optimizer: torch.optim.Optimizer,
    scaler: torch.amp.GradScaler,
    schedule: Schedule,
    machine: Machine,
    history: History,
    advance: Callable[[int], None],
) -> float:
    # Each epoch has seeds of its own, so that a checkpoint needs no generator's state.
    random = np.random.default_rng([schedule.seed, history.epochs])
    torch.manual_seed(int(random.integers(2**31)) + machine.rank)
    plan = objective.plan(history.epochs, random)
    steps = -(-len(plan) // machine.processes)
    cpu, wall = time.process_time(), time.monotonic()
    total = torch.zeros((), device=machine.device)
    network.train()
    for step in range(steps):
        done, one_step = (history.epochs + step / steps) / schedule.epochs, 1 / steps / schedule.epochs
        rate = schedule.learning_rate * (1 - done if schedule.decay == "linear" else 1)
        optimizer.param_groups[0]["lr"] = rate * min(1, (done + one_step) / (schedule.warmup or one_step))
        with machine.autocast(schedule):
            # Every process must take as many steps, so the last round may wrap around.
            loss, contexts = objective.loss(network, plan[(step * machine.processes + machine.rank) % len(plan)])
        optimizer.zero_grad()
        scaler.scale(loss).backward()
        if schedule.clip:
            scaler.unscale_(optimizer)
            nn.utils.clip_grad_norm_(network.parameters(), schedule.clip)
        scaler.step(optimizer)
        scaler.update()
        total += loss.detach()
        history.contexts += contexts
        advance(0)
    mean = total.item() / steps
    history.epochs += 1
    history.cpu_seconds += time.process_time() - cpu
    history.wall_seconds += time.monotonic() - wall
    return mean


def _optimizer(network: nn.Module, schedule: Schedule) -> torch.optim.Optimizer:
    if schedule.optimizer != "adadelta":
        adam = torch.optim.AdamW if schedule.optimizer == "adamw" else torch.optim.Adam
        return adam(network.parameters(), schedule.learning_rate, weight_decay=schedule.l2, fused=True)
    return torch.optim.Adadelta(network.parameters(), schedule.learning_rate, 0.95, 1e-6, weight_decay=schedule.l2)
