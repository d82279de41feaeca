"""Runs two programs in turns on the same files, and compares their CPU time."""

import random
import resource
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

from harness import Lead, table

BASELINE = "the baseline"

# Wall seconds, CPU seconds, and the counts that show that the same work was done.
Run = tuple[float, float, dict[str, int]]
# The work, the peer's name, our run and the peer's.
Contest = tuple[str, str, Callable[[], Run], Callable[[], Run]]


def make_files(corpus: Path, folder: Path, count: int, seed: int) -> int:
    """Gives the bytes written. Each body has a rule of its own, so no work on it can be shared."""
    bodies = [path.read_bytes() for path in sorted(corpus.iterdir())]
    folder.mkdir()
    return sum(
        (folder / f"site{n}.test").write_bytes(body + b"\nDisallow: /copy-%d/\n" % n)
        for n, body in enumerate(random.Random(seed).choices(bodies, k=count))
    )


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(command: Sequence[str | Path]) -> tuple[float, float, str]:
    """Wall seconds, CPU seconds and standard output."""
    start, used = time.perf_counter(), cpu_of_children()
    output = subprocess.check_output(command, text=True)
    return time.perf_counter() - start, cpu_of_children() - used, output


def hold(contests: Sequence[Contest], rounds: int) -> list[Lead]:
    """Prints a table of the contests' medians."""
    leads, rows = [], []
    for work, peer, ours, theirs in contests:
        pairs = [(ours(), theirs()) for _ in range(rounds)]
        for (*_, counts), (*_, peers) in pairs:
            if any(counts[key] != count for key, count in peers.items()):
                raise SystemExit(f"not the same work: we count {counts} and the peer {peers}")
        leads.append(Lead(work, peer, [b[1] / a[1] for a, b in pairs]))
        seconds = [f"{median(run[1] for run in side):.2f}" for side in zip(*pairs, strict=True)]
        rows.append([*leads[-1].cells(), *seconds, f"{median(b[0] / a[0] for a, b in pairs):.1f}x"])
    table(["Work", "Peer", "Our lead", "Range", "Our CPU s", "Peer's", "Lead in wall time"], rows)
    return leads
