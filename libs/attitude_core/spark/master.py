"""Whether a job is meant for this machine alone, found without starting Spark."""

import os
import re
import sys
from contextlib import closing, suppress
from importlib.util import find_spec
from math import ceil
from pathlib import Path

LOCAL = re.compile(r"local(?:\[(\d+|\*)(?:\s*,\s*\d+)?\])?")
# Settings that only Spark can honour, such as a task's GPU.
_SPARKS_OWN = ("spark.executor", "spark.task.", "spark.eventLog.")
_CGROUP = Path("/sys/fs/cgroup")
# The files that hold a container's quota and its period, in the second version of cgroups and in the first.
_QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])


def is_submitted() -> bool:
    return "PYSPARK_GATEWAY_PORT" in os.environ


def local_slots(master: str | None) -> int:
    """How many tasks a local master would run at once. It is 0 for any other job, and for one that configures Spark."""
    pyspark = sys.modules.get("pyspark")
    if pyspark and pyspark.SparkContext._active_spark_context and not master:
        return 0
    if is_submitted():
        settings = _submitted_settings()
        if any(name.startswith(_SPARKS_OWN) for name in settings):
            return 0
        master = master or settings["spark.master"]
    elif _has_spark_defaults():
        return 0
    local = LOCAL.fullmatch(master or os.environ.get("MASTER") or "local[*]")
    return 0 if local is None else _cores() if local[1] == "*" else int(local[1] or 1)


def _submitted_settings() -> dict[str, str]:
    """From the JVM of spark-submit. Importing pyspark to ask it would take a tenth of a night's time."""
    from py4j.java_gateway import GatewayParameters, JavaGateway

    port, secret = int(os.environ["PYSPARK_GATEWAY_PORT"]), os.environ["PYSPARK_GATEWAY_SECRET"]
    with closing(JavaGateway(gateway_parameters=GatewayParameters(port=port, auth_token=secret))) as gateway:
        properties = gateway.jvm.System.getProperties()
        return {name: properties[name] for name in properties if name.startswith("spark.")}


def _has_spark_defaults() -> bool:
    package = find_spec("pyspark")  # it is Spark's home where nothing names another
    home = os.environ.get("SPARK_HOME") or Path((package and package.origin) or os.devnull).parent
    folder = os.environ.get("SPARK_CONF_DIR") or Path(home, "conf")
    return "PYSPARK_SUBMIT_ARGS" in os.environ or Path(folder, "spark-defaults.conf").exists()


def _cores() -> int:
    """Those that this process may use, within its container's limit."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for names in _QUOTA_FILES:
        with suppress(OSError, ValueError):  # with no limit the quota is "max" or -1
            quota, period = (int(number) for name in names for number in (_CGROUP / name).read_text().split())
            if quota > 0:
                return min(cores, ceil(quota / period))
    return cores
