"""What the benchmarks share: the lab, their common options, and Markdown tables."""

import os
import subprocess
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
LAB = HERE.parent / "lab/lab"
# High enough not to set the pace, while the limiter still does its work.
UNLIMITED_IP_RATE = "100000"


class Lead(NamedTuple):
    """For each round, a peer's CPU time over ours."""

    work: str
    peer: str
    ratios: list[float]

    def cells(self) -> list[str]:
        spread = f"{min(self.ratios):.2f} to {max(self.ratios):.2f}"
        return [self.work, self.peer, f"{median(self.ratios):.2f}x", spread]


def binary() -> Path:
    path = Path(os.environ.get("ROBOCENSUS", HERE.parent.parent / "target/release/robocensus"))
    if not path.is_file():
        raise SystemExit(f"{path} is missing; run `cargo build --release` or set ROBOCENSUS")
    return path.resolve()


def parser(description: str | None) -> ArgumentParser:
    result = ArgumentParser(description=description)
    result.add_argument("--corpus", type=Path, required=True, help="a folder of robots.txt files")
    result.add_argument("--seed", type=int, default=1)
    return result


def lab(*arguments: object) -> str:
    """Returns the lab's standard output; progress passes through."""
    command = [str(each) for each in (LAB, *arguments)]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        raise SystemExit(f"{done.stdout}`lab {arguments[0]}` exited with {done.returncode}")
    return done.stdout


def build_lab(args: Namespace, profile: str, sites: int, out: Path) -> Path:
    plan = ("--profile", profile, "--sites", sites, "--seed", args.seed, "--corpus", args.corpus)
    lab("build", *plan, "--out", out)
    return out


def heading(title: str) -> None:
    print(f"## {title}\n", flush=True)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [header, ["---", *["--:"] * (len(header) - 1)], *rows]
    print("".join(f"| {' | '.join(map(str, line))} |\n" for line in lines), flush=True)
