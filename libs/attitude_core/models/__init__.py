"""Running a model: the document record, the steps that fill it, and the extractor."""
