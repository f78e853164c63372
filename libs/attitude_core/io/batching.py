"""Cutting a stream into batches of about one size."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def batched_by_size(
    items: Iterable[Item], size: Callable[[Item], int], limit: float, most_items: float = float("inf")
) -> Iterator[list[Item]]:
    """A batch ends with the item that brings it to `limit`, so an item past the limit is never refused."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += size(item)
        if total >= limit or len(batch) >= most_items:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
