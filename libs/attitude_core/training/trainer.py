"""The training loop of both papers' networks."""

import time
from collections.abc import Sequence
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

_POOL_BATCHES = 32


class Lesson(Protocol):
    def build(self) -> nn.Module: ...

    def plan(self, epoch: int, random: np.random.Generator) -> Sequence[np.ndarray]:
        """An epoch's batches."""

    def loss(self, network: nn.Module, batch: np.ndarray) -> tuple[torch.Tensor, int]:
        """And the number of contexts read."""

    def review(self, network: Any, epoch: int) -> tuple[dict[str, float], bool]:
        """After an epoch, counted from 1: points for the curves, and whether to stop."""


@dataclass
class History:
    epochs: int = 0
    stopped: bool = False
    contexts: int = 0  # of this process
    cpu_seconds: float = 0.0
    wall_seconds: float = 0.0
    curves: dict[str, list[tuple[int, float]]] = field(default_factory=dict)

    def metrics(self, machine: Machine) -> dict[str, float]:
        # On a CPU the process's own time is the figure that other programs don't disturb.
        seconds = self.cpu_seconds if machine.device.type == "cpu" else self.wall_seconds
        return {"epochs": self.epochs, "contexts_per_second": round(self.contexts / seconds)}


def fit(lesson: Lesson, schedule: Schedule, machine: Machine, checkpoint: Path, title: str) -> tuple[Any, History]:
    """Goes on from `checkpoint` if it exists, and ends where an unbroken run would."""
    torch.manual_seed(schedule.seed)
    network = lesson.build().to(machine.device)
    optimizer = _optimizer(network, schedule)
    history = History(**load_checkpoint(checkpoint, network, optimizer)) if checkpoint.exists() else History()
    shared = DistributedDataParallel(network) if machine.processes > 1 else network
    scaler = torch.amp.GradScaler(machine.device.type, enabled=machine.number_type(schedule) == torch.float16)
    with progress(f"{title}, epochs", schedule.epochs - history.epochs) as advance:
        while history.epochs < schedule.epochs and not history.stopped:
            loss = _epoch(lesson, shared, optimizer, scaler, schedule, machine, history)
            if not np.isfinite(loss):
                raise AttitudesError(f"{title}: the loss is {loss} in epoch {history.epochs}. Lower `learning_rate`.")
            with machine.autocast(schedule):
                points, stop = lesson.review(network, history.epochs)
            history.stopped = machine.agree(stop)
            for name, value in {"loss": loss, **points}.items():
                history.curves.setdefault(name, []).append((history.epochs, value))
            if machine.leads:
                save_checkpoint(checkpoint, network, optimizer, asdict(history))
                advance(1)
    return network.eval(), history


def like_length_batches(lengths: np.ndarray, size: int, random: np.random.Generator) -> list[np.ndarray]:
    """Places in `lengths`, shuffled, then sorted within pools so that little of a batch is padding."""
    order, pool = random.permutation(len(lengths)), size * _POOL_BATCHES
    order = order[np.lexsort((lengths[order], np.arange(len(order)) // pool))]
    return [order[start : start + size] for start in random.permutation(np.arange(0, len(order), size))]


def _epoch(
    lesson: Lesson,
    network: nn.Module,
    optimizer: torch.optim.Optimizer,
    scaler: torch.amp.GradScaler,
    schedule: Schedule,
    machine: Machine,
    history: History,
) -> float:
    # Each epoch has seeds of its own, so that a checkpoint needs no generator's state.
    random = np.random.default_rng([schedule.seed, history.epochs])
    torch.manual_seed(int(random.integers(2**31)) + machine.rank)
    plan = lesson.plan(history.epochs, random)
    steps = -(-len(plan) // machine.processes)
    cpu, wall = time.process_time(), time.monotonic()
    total = torch.zeros((), device=machine.device)
    network.train()
    for step in range(steps):
        done = (history.epochs + step / steps) / schedule.epochs if schedule.decay == "linear" else 0
        optimizer.param_groups[0]["lr"] = schedule.learning_rate * (1 - done)
        with machine.autocast(schedule):
            # Every process must take as many steps, so the last round may wrap around.
            loss, contexts = lesson.loss(network, plan[(step * machine.processes + machine.rank) % len(plan)])
        optimizer.zero_grad()
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()
        total += loss.detach()
        history.contexts += contexts
    mean = total.item() / steps
    history.epochs += 1
    history.cpu_seconds += time.process_time() - cpu
    history.wall_seconds += time.monotonic() - wall
    return mean


def _optimizer(network: nn.Module, schedule: Schedule) -> torch.optim.Optimizer:
    if schedule.optimizer == "adam":
        return torch.optim.Adam(network.parameters(), schedule.learning_rate, weight_decay=schedule.l2, fused=True)
    return torch.optim.Adadelta(network.parameters(), schedule.learning_rate, 0.95, 1e-6, weight_decay=schedule.l2)
