#!/usr/bin/env python3
"""Times the engine and its peers in turns on one core, and prints the ratios as Markdown."""

import json
import os
import subprocess
import time
from pathlib import Path
from statistics import median
from typing import Any

from protego import Protego

from harness import HERE, parser, table


def build() -> str:
    command = ["cargo", "bench", "--locked", "--bench", "engine", "--no-run"]
    output = subprocess.check_output([*command, "--message-format=json"], cwd=HERE, text=True)
    messages = [json.loads(line) for line in output.splitlines()]
    built = (m for m in messages if m.get("executable") and "bench" in m["target"]["kind"])
    return str(next(built)["executable"])


def time_protego(bodies: list[bytes], agents: list[str]) -> dict[str, float]:
    start, denials = time.perf_counter(), 0
    for body in bodies:
        robots = Protego.parse(body.decode("utf-8-sig", "ignore"))
        denials += sum(not robots.can_fetch("http://example.com/", agent) for agent in agents)
    return {"seconds": time.perf_counter() - start, "count": denials}


def one_round(bench: str, corpus: Path, bodies: list[bytes]) -> dict[str, Any]:
    result: dict[str, Any] = json.loads(subprocess.check_output([bench, corpus]))
    result["protego"] = time_protego(bodies, result["agents"])
    ours, theirs = result["verdicts"]["protego"]["count"], result["protego"]["count"]
    if ours != theirs:
        raise SystemExit(f"not the same work: we count {ours} denials and Protego {theirs}")
    return result


def row(work: str, peer: str, unit: str, pairs: list[tuple[float, float]]) -> list[str]:
    """Each pair holds our rate and the peer's in one round."""
    ratios = [ours / theirs for ours, theirs in pairs]
    ours, theirs = (f"{median(rates):,.0f} {unit}" for rates in zip(*pairs, strict=True))
    spread = f"{min(ratios):.1f} to {max(ratios):.1f}"
    return [work, ours, peer, theirs, f"{median(ratios):.1f}x", spread]


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--rounds", type=int, default=5)
    options.add_argument("--bench", help="benches/engine.rs already built; the default builds it")
    args = options.parse_args()
    bench = args.bench or build()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    bodies = [path.read_bytes() for path in args.corpus.iterdir()]
    rounds = [one_round(bench, args.corpus, bodies) for _ in range(args.rounds)]

    megabytes, files = rounds[0]["line_bytes"] / 1e6, len(bodies)
    pairs = [
        (megabytes / r["lines"]["seconds"], megabytes / r["peer_lines"]["seconds"]) for r in rounds
    ]
    rows = [row("Find and classify User-agent lines", "crate `robotstxt`", "MB/s", pairs)]
    for dialect in rounds[0]["verdicts"]:
        pairs = [
            (files / r["verdicts"][dialect]["seconds"], files / r["protego"]["seconds"])
            for r in rounds
        ]
        work = f"Bytes to {len(rounds[0]['agents'])} verdicts on `/`, `{dialect}`"
        rows.append(row(work, "Protego", "files/s", pairs))
    print(f"{files:,} files of `{args.corpus.name}`; medians of {args.rounds} rounds.\n")
    table(["Work", "robocensus", "Peer", "Its rate", "Ratio", "Range"], rows)


if __name__ == "__main__":
    main()
