"""Cleaning, tokens, sentences, names and identity."""
