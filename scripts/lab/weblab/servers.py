"""Starts the lab's servers inside the sandbox, whose end is also theirs."""

import fcntl
import os
import shutil
import socket
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from weblab import LabError, dns, mischief, nginx
from weblab.install import tool
from weblab.layout import ENTRY, LabDir

_START_LIMIT_S = 900  # nginx loads every certificate before it listens
_HTTP_PROBE = b"GET / HTTP/1.0\r\n\r\n"
_DNS_PROBE = bytes.fromhex("0011 0001 0000 0001 0000 0000 0000 00 0006 0001")  # ". SOA" over TCP


@dataclass(frozen=True)
class Cores:
    servers: frozenset[int]
    client: frozenset[int]

    @classmethod
    def choose(cls, pin: bool) -> Self:
        cores = sorted(os.sched_getaffinity(0))
        if not pin:
            return cls(frozenset(cores), frozenset(cores))
        if len(cores) < 2:
            raise LabError("--pin needs two cores")
        return cls(frozenset(cores[:1]), frozenset(cores[-1:]))


def on_cores(cores: frozenset[int]) -> list[str]:
    return ["taskset", "--cpu-list", ",".join(map(str, sorted(cores)))]


class Servers:
    """nginx, NSD and the mischief server, all answering by the time this is constructed."""

    def __init__(self, lab: LabDir, cores: frozenset[int]) -> None:
        self._lab, self._cores = lab, cores
        self._lock()
        shutil.rmtree(lab.run, ignore_errors=True)
        lab.run.mkdir()
        options = ["-e", "stderr", "-g", f"worker_processes {min(len(cores), 8)};"]
        web = self._start("nginx", tool("nginx"), "-p", lab.root, "-c", lab.nginx_conf, *options)
        names = self._start("nsd", tool("nsd"), "-d", "-c", lab.nsd_conf)
        self.dns_group = names.pid  # it leads a session, so its children are in its group
        self._mischief = self._start_mischief()
        self._await("nsd", names, dns.ADDRESS, _DNS_PROBE)
        self._await("nginx", web, nginx.READY, _HTTP_PROBE)
        self._clear_logs()

    def reset(self) -> None:
        """Forgets every request so far, without the cost of restarting nginx."""
        self._mischief.kill()
        self._mischief.wait()
        self._mischief = self._start_mischief()
        self._clear_logs()

    def settle(self) -> None:
        """Waits for nginx to log the requests that a client left unfinished."""
        size = -1
        for _ in range(20):
            if size == (size := self._lab.access_log.stat().st_size):
                return
            time.sleep(0.5)

    def _lock(self) -> None:
        try:
            # Never closed: the lock lasts as long as this process.
            fcntl.flock(os.open(self._lab.root, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise LabError(f"{self._lab.root} is in use by another run") from None

    def _clear_logs(self) -> None:
        for log in (self._lab.access_log, self._lab.error_log):
            os.truncate(log, 0)

    def _start_mischief(self) -> subprocess.Popen[bytes]:
        process = self._start("mischief", ENTRY, "mischief", self._lab.root)
        self._await("mischief", process, mischief.ADDRESS, None)
        return process

    def _start(self, name: str, *command: str | Path) -> subprocess.Popen[bytes]:
        with (self._lab.run / f"{name}.out").open("wb") as output:
            return subprocess.Popen(
                [*on_cores(self._cores), *command],
                cwd=self._lab.root,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,  # out of reach of Ctrl-C while the client winds down
            )

    def _await(
        self,
        name: str,
        process: subprocess.Popen[bytes],
        address: tuple[str, int],
        probe: bytes | None,
    ) -> None:
        deadline = time.monotonic() + _START_LIMIT_S
        while process.poll() is None and time.monotonic() < deadline:
            try:
                with socket.create_connection(address, timeout=5) as connection:
                    if probe is None:
                        return
                    connection.sendall(probe)
                    if connection.recv(1):
                        return
            except OSError:
                time.sleep(0.05)
        output = (self._lab.run / f"{name}.out").read_text(errors="replace")
        raise LabError(f"{name} did not start:\n{output[-2000:]}")
