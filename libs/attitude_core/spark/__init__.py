"""Spark jobs. The only importer of pyspark."""
