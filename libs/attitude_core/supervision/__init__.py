"""Distant supervision: rules that label an article from its title. docs/collecting.md is the manual."""
