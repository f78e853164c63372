"""`attitudes train` for spark-submit, with the same arguments."""

import sys

from attitude_core.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
