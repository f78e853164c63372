"""Readers for labelled corpora and lexicons."""
