"""What is worked out once per word or name is kept, within bounds."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, Protocol, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])
_ENTRIES = 8000  # all the caches together take some 12 KB for a name
_caches: list[Any] = []
_tables: list["Clearable"] = []


class Clearable(Protocol):
    def __len__(self) -> int: ...

    def clear(self) -> None: ...


WordTable = TypeVar("WordTable", bound=Clearable)


def register(table: WordTable) -> WordTable:
    """Let `trim` empty a table that has an entry for each word."""
    _tables.append(table)
    return table


def cached(function: Function) -> Function:
    _caches.append(lru_cache(_ENTRIES)(function))
    return cast(Function, _caches[-1])


class Table(dict[str, int]):
    """For a function that every token goes through: on a hit it is twice as quick as `cached`."""

    def __init__(self, function: Callable[[str], int]) -> None:
        self._function = function
        register(self)

    def __missing__(self, word: str) -> int:
        if len(self) >= 8 * _ENTRIES:
            self.clear()
        value = self[word] = self._function(word)
        return value


def trim(entries: int) -> None:
    """Empty the caches that have grown past a size, for a job that would rather stay small."""
    for cache in _caches:
        if cache.cache_info().currsize > entries:
            cache.cache_clear()
    for table in _tables:
        if len(table) > 8 * entries:
            table.clear()
