"""Runs a Spark job and kills one of its executors while that has the binary running.

Usage: kill_executor.py MARKER COMMAND...   (MARKER is an argument of the binary's to wait for)
"""

import contextlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path


def descendants(pid, executor=None):
    """Yields each process's arguments, and the id of the executor that it runs under."""
    with contextlib.suppress(OSError):
        arguments = Path(f"/proc/{pid}/cmdline").read_text().split("\0")
        if "org.apache.spark.executor.CoarseGrainedExecutorBackend" in arguments:
            executor = executor or pid
        yield arguments, executor
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            with contextlib.suppress(OSError):
                for child in children.read_text().split():
                    yield from descendants(int(child), executor)


marker, *command = sys.argv[1:]
job = subprocess.Popen(command)
while job.poll() is None:
    busy = [executor for words, executor in descendants(job.pid) if executor and marker in words]
    if busy:
        os.kill(busy[0], signal.SIGKILL)
        sys.exit(job.wait())
    time.sleep(0.02)
sys.exit("the job ended before an executor could be killed")
