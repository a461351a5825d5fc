"""Starting and stopping Spark. PySpark is imported only once it is known to be there."""

from __future__ import annotations

import os
import re
import shutil
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from ukg.errors import UkgError
from ukg.system.local import LOOPBACK

if TYPE_CHECKING:
    from pyspark import SparkContext

LOCAL = re.compile(r"local(\[(\*|[1-9]\d*)(, *\d+)?\])?|local-cluster\[ *\d+ *, *\d+ *, *\d+ *\]")
STANDALONE = re.compile(r"spark://[^/,]+:\d{1,5}(,[^/,]+:\d{1,5})*")
MANAGED = re.compile(r"yarn|k8s://.+")
CONNECT_SECONDS = 10
UNCHANGED = "The graph is unchanged."


def require_spark(master: str) -> None:
    """What can be told at once, before any source is pulled."""
    if not find_spec("pyspark"):
        raise UkgError(f"--engine spark needs PySpark. {UNCHANGED} Install it with `pip install '.[spark]'`.")
    home = os.environ.get("JAVA_HOME")
    if not shutil.which(f"{home}/bin/java" if home else "java"):
        raise UkgError(
            f"--engine spark needs Java 17 or later, and there is none {'in JAVA_HOME' if home else 'on the PATH'}. "
            f"{UNCHANGED} Install it, or set JAVA_HOME to where it is."
        )
    if STANDALONE.fullmatch(master):
        # Spark itself would try for a minute, and then give no reason.
        if not any(map(_answers, master.removeprefix("spark://").split(","))):
            raise UkgError(
                f"The Spark master {master} cannot be reached. {UNCHANGED} "
                "Start it, or name another with --master or `spark: master:` in ukg.yaml."
            )
    elif not LOCAL.fullmatch(master) and not MANAGED.fullmatch(master):
        raise UkgError(
            f"`{master}` is not a Spark master. {UNCHANGED} Give local[*], local[THREADS], "
            "local-cluster[EXECUTORS,CORES,MEGABYTES], spark://HOST:PORT, yarn or k8s://URL."
        )


def _answers(address: str) -> bool:
    host, _, port = address.rpartition(":")
    try:
        socket.create_connection((host.strip("[]"), int(port)), CONNECT_SECONDS).close()
    except (OSError, OverflowError, UnicodeError):
        return False
    return True


@contextmanager
def spark_context(master: str, scratch: Path, log: Path) -> Iterator[SparkContext]:
    """The process's own context if it has one, since it cannot have two. Otherwise a new one.

    Java's output goes to `log`, which is kept only after a failure.
    """
    from py4j.protocol import Py4JError
    from pyspark import SparkConf, SparkContext
    from pyspark.errors import PySparkException
    from pyspark.java_gateway import launch_gateway

    if running := SparkContext._active_spark_context:
        yield running
        return
    options, variables = _local_setup(master, scratch) if LOCAL.fullmatch(master) else ({}, {})
    conf = SparkConf(loadDefaults=False).setMaster(master).setAppName("ukg").setAll(list(options.items()))
    conf.set("spark.ui.showConsoleProgress", "false")
    conf.set("spark.graphx.pregel.checkpointInterval", "20")  # or a long chain of pairs overflows Java's stack
    with ExitStack() as stack:
        output = stack.enter_context(log.open("wb"))
        if threading.current_thread() is threading.main_thread():  # Spark takes Ctrl-C over, for good
            stack.callback(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT))
        try:
            with _environment(variables):
                if not SparkContext._gateway:
                    gateway = launch_gateway(conf, {"stdout": output, "stderr": output})  # type: ignore[no-untyped-call]
                    SparkContext._gateway, SparkContext._jvm = gateway, gateway.jvm
                    stack.callback(_stop_java)
                context = SparkContext(conf=conf)
        except (Py4JError, PySparkException) as error:
            raise UkgError(
                f"Spark did not start with master {master}. {UNCHANGED} It needs Java 17 or later, "
                f"and a master that accepts this version of PySpark. Its own words are in {log}."
            ) from error
        stack.callback(context.stop)
        yield context
    log.unlink(missing_ok=True)


def _local_setup(master: str, scratch: Path) -> tuple[dict[str, str], dict[str, str]]:
    """Spark's options, and environment variables: nothing listens beyond this machine."""
    from pyspark.find_spark_home import _find_spark_home

    home = Path(_find_spark_home())
    options = {
        "spark.driver.bindAddress": LOOPBACK,
        "spark.driver.host": LOOPBACK,
        "spark.ui.enabled": "false",
        "spark.master.rest.enabled": "false",
        "spark.local.dir": str(scratch),  # shuffled records stay as private as the rest
        "spark.executorEnv.POLARS_MAX_THREADS": "1",  # Spark already runs a task on every core
    }
    variables = {
        "SPARK_LOCAL_IP": LOOPBACK,
        "SPARK_LOCAL_HOSTNAME": "localhost",
        "SPARK_HOME": str(home),
        "PYSPARK_PYTHON": sys.executable,
    }
    if not master.startswith("local-cluster"):  # which cannot make up a secret of its own
        options["spark.authenticate"] = "true"
    return options, variables


@contextmanager
def _environment(variables: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(before)


def _stop_java() -> None:
    """PySpark leaves it running until Python exits, and the steps that follow need its memory."""
    from pyspark import SparkContext

    gateway, SparkContext._gateway, SparkContext._jvm = SparkContext._gateway, None, None
    if gateway:
        gateway.shutdown()
        if java := gateway.proc:
            with suppress(OSError):
                java.stdin.close()  # its sign to exit
            java.wait()
