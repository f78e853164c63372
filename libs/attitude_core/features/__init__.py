"""The feature table: a row per sentence, shared by training and scoring."""
