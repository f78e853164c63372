"""Starting Spark, from the command or under spark-submit."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyspark
from py4j.protocol import Py4JError, Py4JJavaError
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from attitude_core.errors import AttitudesError
from attitude_core.extras import missing_extra
from attitude_core.spark.master import LOCAL, is_submitted

MIN_JAVA = 17
MIN_SPARK = (4, 1)
HOW_TO_GET_JAVA = (
    "Install it with `apt install default-jre-headless`, `brew install openjdk@17` or "
    "`conda install -c conda-forge openjdk=17`, then put `java` on PATH or set JAVA_HOME."
)
QUIET_LOG = Path(__file__).parents[1] / "data" / "log4j2.properties"
# For a JVM that the command starts. The work is done in Python, and Java's optimizing compiler only takes its cores.
JAVA_OPTIONS = f"-Dlog4j2.configurationFile={QUIET_LOG.as_uri()} -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m"
# Each gives way to --conf and spark-defaults.conf.
DEFAULTS = {
    "spark.log.level": "FATAL",  # a failed job is reported once, by `spark_context`
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.execution.arrow.maxBytesPerBatch": str(8 * 2**20),
    # Arrow's own allocator reserves 1 GB of addresses, and spark.executor.pyspark.memory counts those.
    "spark.executorEnv.ARROW_DEFAULT_MEMORY_POOL": "system",
    # Huge pages make a worker a few per cent faster. Only glibc 2.35 and later read this.
    "spark.executorEnv.GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
    "spark.python.sql.dataFrameDebugging.enabled": "false",
}
LOCAL_DEFAULTS = {
    "spark.ui.enabled": "false",
    "spark.driver.host": "127.0.0.1",  # a local run needs no open port, nor a host name that resolves
    "spark.driver.bindAddress": "127.0.0.1",
}


@contextmanager
def spark_session(name: str, master: str | None = None) -> Iterator[SparkSession]:
    """With no `master`, that of spark-submit or else local[*]. A session that is already active is used and left on."""
    is_own = SparkContext._active_spark_context is None
    with spark_context(name, master):
        spark = SparkSession.getActiveSession() or SparkSession.builder.getOrCreate()
        try:
            yield spark
        finally:
            if is_own:
                spark.stop()


@contextmanager
def spark_context(name: str, master: str | None = None) -> Iterator[SparkContext]:
    """The same without Spark SQL."""
    check_spark(pyspark.__version__)
    active = SparkContext._active_spark_context
    try:
        context = active or _start(name, master)
        try:
            check_spark(context.version)
            yield context
        finally:
            if active is None:
                context.stop()
    except (PySparkException, Py4JJavaError) as error:
        raise AttitudesError(_cause(error)) from error
    except (Py4JError, ConnectionRefusedError) as error:
        raise AttitudesError(f"Spark's Java process has gone, perhaps killed for lack of memory: {error}") from error


def check_spark(version: str) -> None:
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < MIN_SPARK:
        raise AttitudesError(
            f"attitudes needs Spark {MIN_SPARK[0]}.{MIN_SPARK[1]} or later, and this is Spark {version}."
        )


def check_java() -> None:
    java = str(Path(os.environ["JAVA_HOME"], "bin", "java")) if os.environ.get("JAVA_HOME") else "java"
    try:
        banner = subprocess.run([java, "-version"], capture_output=True, text=True, check=True).stderr
    except (OSError, subprocess.CalledProcessError) as error:
        raise AttitudesError(
            f"Spark needs Java {MIN_JAVA} or later, and `{java}` does not run. {HOW_TO_GET_JAVA}"
        ) from error
    version = re.search(r'version "(?:1\.)?(\d+)', banner)
    if version and int(version[1]) < MIN_JAVA:
        raise AttitudesError(
            f"Spark needs Java {MIN_JAVA} or later, and `{java}` is Java {version[1]}. {HOW_TO_GET_JAVA}"
        )


def _start(name: str, master: str | None) -> SparkContext:
    if not is_submitted():  # spark-submit has found Java already
        check_java()
        os.environ["SPARK_SUBMIT_OPTS"] = f"{JAVA_OPTIONS} {os.environ.get('SPARK_SUBMIT_OPTS', '')}"
    # Only a running JVM knows what spark-submit and spark-defaults.conf have set.
    SparkContext._ensure_initialized()
    conf = SparkConf().setAppName(name).set("spark.ui.showConsoleProgress", "false")
    if master:
        conf.setMaster(master)
    is_local = LOCAL.fullmatch(conf.get("spark.master", "local")) is not None
    for key, value in (DEFAULTS | LOCAL_DEFAULTS if is_local else DEFAULTS).items():
        conf.setIfMissing(key, value)
    if is_local:
        os.environ["PYSPARK_PYTHON"] = sys.executable
    else:
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    return SparkContext(conf=conf)


def _cause(error: PySparkException | Py4JJavaError) -> str:
    """The line that says what went wrong, out of a worker's traceback or the JVM's."""
    text = str(error)
    ours = re.search(r"^attitude_core\.[\w.]+Error: (.+)", text, re.MULTILINE)
    if ours:
        return ours[1]
    causes = re.findall(r"^(?:Caused by: |: )?([\w.]+(?:Error|Exception)\b.*)", text, re.MULTILINE)
    cause = causes[-1] if causes else text.strip().partition("\n")[0]
    if advice := missing_extra(cause):
        return f"Spark's workers lack a package. {advice}"
    return f"Spark failed: {cause}\nFor Spark's own log, run the job with `spark-submit --conf spark.log.level=WARN`."
