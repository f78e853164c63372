"""Where training runs: the device, its precision, and the other processes under `torchrun`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import torch
from torch import distributed

from attitude_core.config import Schedule
from attitude_core.devices import has_bfloat16, training_device


class Machine(NamedTuple):
    device: torch.device
    rank: int = 0
    processes: int = 1

    @property
    def leads(self) -> bool:
        """Only the leading process writes and prints."""
        return self.rank == 0

    def number_type(self, schedule: Schedule) -> torch.dtype:
        if schedule.precision == "mixed" and has_bfloat16(self.device):
            return torch.bfloat16
        return torch.float16 if schedule.precision == "mixed" and self.device.type == "cuda" else torch.float32

    def autocast(self, schedule: Schedule) -> torch.autocast:
        kind = self.number_type(schedule)
        return torch.autocast(self.device.type, kind, enabled=kind != torch.float32)

    def agree(self, decision: bool) -> bool:
        """The leader's decision, for which the others wait."""
        if self.processes == 1:
            return decision
        shared = torch.tensor(int(decision), device=self.device)
        distributed.broadcast(shared, src=0)
        return bool(shared)


@contextmanager
def open_machine() -> Iterator[Machine]:
    device = training_device()
    if device.type == "cuda":
        torch.set_float32_matmul_precision("high")  # TensorFloat-32 has digits enough for training.
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield Machine(device)
        return
    if device.type == "cuda":
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield Machine(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
