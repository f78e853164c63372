"""The store of scored documents, read and written through Arrow with no Spark. docs/store.md gives the format."""

from attitude_core.store.store import Store

__all__ = ["Store"]
