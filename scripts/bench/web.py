#!/usr/bin/env python3
"""Loads the web checker on one core with a median file, then watches its memory under abuse."""

import json
import os
import socket
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from io import BufferedReader
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from harness import binary, parser, table

CONNECTIONS = 16
SLOW_CLIENTS = 100
SAMPLES = 6

Address = tuple[str, int]


def post(path: str, body: str) -> bytes:
    head = f"POST {path} HTTP/1.1\r\nHost: checker\r\nContent-Length: {len(body)}\r\n\r\n"
    return (head + body).encode("ascii")


def status(answers: BufferedReader) -> int:
    """Reads one whole answer."""
    code, length = int(answers.readline().split()[1]), 0
    while line := answers.readline().strip():
        if line.startswith(b"content-length:"):
            length = int(line.split()[1])
    answers.read(length)
    return code


def checks_per_second(address: Address, request: bytes, seconds: float) -> float:
    """Keeps one request under way on each connection. Any answer but 200 ends the benchmark."""
    with ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_connection(address)) for _ in range(CONNECTIONS)
        ]
        pairs = [(each, stack.enter_context(each.makefile("rb"))) for each in sockets]
        start, answered = time.monotonic(), 0
        for each in sockets:
            each.sendall(request)
        while time.monotonic() - start < seconds:
            for each, answers in pairs:
                if (code := status(answers)) != 200:
                    raise SystemExit(f"a check was answered with {code}")
                each.sendall(request)
            answered += len(pairs)
        return answered / (time.monotonic() - start)


def abuse(address: Address, sent: bytes, stop: threading.Event) -> Counter[int]:
    """Sends the same bytes on one connection after another, and counts the answers (0 for none)."""
    answers: Counter[int] = Counter()
    while not stop.wait(0.1):
        code = 0
        with suppress(OSError, IndexError), socket.create_connection(address) as connection:
            connection.sendall(sent)
            code = status(connection.makefile("rb"))
        answers[code] += 1
    return answers


def resident_megabytes(process: int) -> float:
    pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def under_abuse(address: Address, large: str, measure: Callable[[], list[str]]) -> None:
    whole = post("/api/check", json.dumps({"text": large}))
    endless = b"POST /api/check HTTP/1.1\r\nHost: checker\r\nTransfer-Encoding: chunked\r\n\r\n"
    kinds = {
        "head never ends": [whole[:30]] * (SLOW_CLIENTS // 2),
        "body stalls after 100 kB": [whole[:100_000]] * (SLOW_CLIENTS // 2),
        "8 MB, announced": [post("/api/check", " " * 8_000_000)],
        "8 MB, chunked": [endless + b"7a1200\r\n" + b" " * 8_000_000],
        "a 500 KiB file": [whole],
    }
    stop = threading.Event()
    with ThreadPoolExecutor(sum(map(len, kinds.values()))) as pool:
        clients = {k: [pool.submit(abuse, address, s, stop) for s in v] for k, v in kinds.items()}
        try:
            samples = [[f"{n + 1} of {SAMPLES}", *measure()] for n in range(SAMPLES)]
        finally:
            stop.set()
    table(["Interval", "Checks/s meanwhile", "Resident MB"], samples)
    rows = []
    for kind, futures in clients.items():
        answers = sum((future.result() for future in futures), Counter[int]())
        rows.append([kind, ", ".join(f"{n} x {code or 'closed'}" for code, n in answers.items())])
    table(["Other requests", "Answers"], rows)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--seconds", type=float, default=5, help="for each rate")
    options.add_argument("--soak", type=float, default=60, help="seconds of abuse; 0 skips it")
    args = options.parse_args()
    paths = sorted(args.corpus.iterdir(), key=lambda path: (path.stat().st_size, path))
    text = paths[len(paths) // 2].read_text(errors="replace")
    check = post("/api/check", json.dumps({"text": text}))

    *others, core = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, {core})
    command = [str(binary()), "serve", "--listen=0", "--client-rate=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        os.sched_setaffinity(0, others or {core})
        try:
            line = next(line for line in server.stderr or () if line.startswith("listening"))
            address = ("127.0.0.1", urlsplit(line.split()[-1]).port or 0)
            print(f"The median file of `{args.corpus.name}` has {len(text):,} characters.\n")
            requests = {
                "`POST /api/check`": check,
                "the page": post("/", urlencode({"text": text})),
            }
            rates = {k: checks_per_second(address, r, args.seconds) for k, r in requests.items()}
            table(["On one core", "Checks/s"], ([k, f"{rate:,.0f}"] for k, rate in rates.items()))

            def measure() -> list[str]:
                rate = checks_per_second(address, check, args.soak / SAMPLES)
                return [f"{rate:,.0f}", f"{resident_megabytes(server.pid):.0f}"]

            if args.soak:
                under_abuse(address, (text * (512_000 // len(text) + 1))[:512_000], measure)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
