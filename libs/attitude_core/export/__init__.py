"""Flat tables over a store, with no Spark. docs/export.md is the manual."""

from attitude_core.export.exporting import export_table

__all__ = ["export_table"]
