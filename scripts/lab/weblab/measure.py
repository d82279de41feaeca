"""Runs commands and reports what they cost."""

import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from weblab.install import tool
from weblab.servers import on_cores


@dataclass(frozen=True)
class Job:
    command: Sequence[str]
    environment: Mapping[str, str]
    stdout: int | None = None


@dataclass(frozen=True)
class Cost:
    """CPU time includes the children that the command waited for; RSS is the largest one's."""

    exit_status: int
    wall_s: float
    user_s: float
    sys_s: float
    cpu_s: float
    peak_rss_kib: int


def measure(jobs: Sequence[Job], cores: frozenset[int]) -> list[Cost]:
    """Runs the jobs at the same time."""
    # Ctrl-C is the commands' to handle. They would inherit SIG_IGN, but not a handler.
    handler = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        with ThreadPoolExecutor(len(jobs)) as pool:
            return list(pool.map(lambda job: _measure(job, cores), jobs))
    finally:
        signal.signal(signal.SIGINT, handler)


def _measure(job: Job, cores: frozenset[int]) -> Cost:
    # Peak RSS survives exec, so a direct child of this interpreter would report the
    # interpreter's. GNU time is a parent small enough not to matter.
    with tempfile.NamedTemporaryFile("r") as rss:
        timed = [*on_cores(cores), tool("time"), "--quiet", "--format=%M", f"--output={rss.name}"]
        started = time.monotonic()
        child = subprocess.Popen(
            [*timed, "--", *job.command], env=job.environment, stdout=job.stdout
        )
        _, status, usage = os.wait4(child.pid, 0)
        wall_s = time.monotonic() - started
        child.returncode = code = os.waitstatus_to_exitcode(status)
        return Cost(
            exit_status=code if code >= 0 else 128 - code,
            wall_s=round(wall_s, 3),
            user_s=round(usage.ru_utime, 3),
            sys_s=round(usage.ru_stime, 3),
            cpu_s=round(usage.ru_utime + usage.ru_stime, 3),
            peak_rss_kib=int(rss.read() or 0),
        )
