"""Grids of experiments: running them, and their tables and statistics."""
