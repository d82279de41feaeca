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


def arguments(pid):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/cmdline").read_text().split("\0")
    return []


def descendants(pid, executor=None):
    """Yields the id of each process, and of the executor that it runs under."""
    if "org.apache.spark.executor.CoarseGrainedExecutorBackend" in arguments(pid):
        executor = executor or pid
    yield pid, executor
    with contextlib.suppress(OSError):
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            with contextlib.suppress(OSError):
                for child in children.read_text().split():
                    yield from descendants(int(child), executor)


marker, *command = sys.argv[1:]
job = subprocess.Popen(command)
while job.poll() is None:
    for binary, executor in descendants(job.pid):
        if executor and marker in arguments(binary):
            # Stopped, it can neither finish its task first nor end by itself afterwards.
            with contextlib.suppress(ProcessLookupError):
                os.kill(binary, signal.SIGSTOP)
                os.kill(executor, signal.SIGKILL)
                status = job.wait()
                sys.exit("the binary outlived it" if marker in arguments(binary) else status)
    time.sleep(0.05)
sys.exit("the job ended before an executor could be killed")
