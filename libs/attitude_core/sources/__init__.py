"""Readers for news archives, labelled corpora and lexicons."""
