"""`attitudes report` for spark-submit, with the same arguments. The driver does all the work."""

import sys
from contextlib import suppress

from attitude_core.cli import main
from attitude_core.errors import AttitudesError
from attitude_core.spark.session import spark_session

if __name__ == "__main__":
    # YARN counts a driver that makes no SparkContext as failed. Nothing else needs one, so it is stopped at once.
    with suppress(AttitudesError), spark_session("attitudes report"):
        pass
    main(["report", *sys.argv[1:]])
