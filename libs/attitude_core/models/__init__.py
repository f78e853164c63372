"""Networks, training and inference. The only importer of torch."""
