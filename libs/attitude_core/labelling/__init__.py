"""Tasks for labelling tools, and their answers turned into a corpus. docs/labelling.md is the manual."""
