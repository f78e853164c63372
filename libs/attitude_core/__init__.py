"""Who is for or against whom in Russian news, with the sentence that shows it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from attitude_core.dataframes import extract, read_store

__all__ = ["extract", "read_store"]


def __getattr__(name: str) -> Any:
    """They are imported on first use, so that the command starts without pandas."""
    if name in __all__:
        return getattr(import_module("attitude_core.dataframes"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
