#!/usr/bin/env python3
"""Times `import` to its finished report, in turns with a script that only counts."""

import json
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from harness import HERE, binary, parser, table


def make_files(corpus: Path, folder: Path, count: int, seed: int) -> int:
    """Gives the bytes written. No two bodies are equal, so none is spared as a duplicate."""
    bodies = [path.read_bytes() for path in sorted(corpus.iterdir())]
    folder.mkdir()
    return sum(
        (folder / f"site{n}.test").write_bytes(body + b"\n# copy %d\n" % n)
        for n, body in enumerate(random.Random(seed).choices(bodies, k=count))
    )


def timed(command: Sequence[str | Path]) -> tuple[float, float, str]:
    """Wall seconds, CPU seconds and standard output."""

    def cpu() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start, used = time.perf_counter(), cpu()
    output = subprocess.check_output(command, text=True)
    return time.perf_counter() - start, cpu() - used, output


def one_round(files: Path, out: Path, flags: list[str]) -> tuple[float, float, float, float]:
    """Wall and CPU seconds: ours, then the script's."""
    wall, cpu, _ = timed([binary(), "import", files, "--out", out, *flags])
    ours = json.loads((out / "summary.json").read_text())["counts"]
    shutil.rmtree(out)
    peer_wall, peer_cpu, output = timed([sys.executable, HERE / "count_only.py", files])
    theirs = json.loads(output)
    if any(ours[key] != count for key, count in theirs.items()):
        raise SystemExit(f"not the same work: we count {ours} and the script {theirs}")
    return wall, cpu, peer_wall, peer_cpu


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--files", type=int, default=100_000)
    options.add_argument("--rounds", type=int, default=3)
    options.add_argument("--effects", action="store_true", help="time it with the verdicts")
    args = options.parse_args()
    flags = [] if args.effects else ["--no-effects"]
    with tempfile.TemporaryDirectory() as scratch:
        files, out = Path(scratch, "files"), Path(scratch, "out")
        size = make_files(args.corpus, files, args.files, args.seed)
        rounds = [one_round(files, out, flags) for _ in range(args.rounds)]

    def row(name: str, pairs: list[tuple[float, float]]) -> list[str]:
        ratios = [theirs / ours for ours, theirs in pairs]
        seconds = [f"{median(column):.2f} s" for column in zip(*pairs, strict=True)]
        return [name, *seconds, f"{median(ratios):.1f}x", f"{min(ratios):.1f} to {max(ratios):.1f}"]

    print(
        f"{args.files:,} distinct files ({size / 1e6:.0f} MB) drawn from `{args.corpus.name}`; "
        f"medians of {args.rounds} rounds.\n"
    )
    table(
        ["Time", f"`{' '.join(['import', *flags])}`", "Counting script", "Ratio", "Range"],
        [row("Wall", [(r[0], r[2]) for r in rounds]), row("CPU", [(r[1], r[3]) for r in rounds])],
    )


if __name__ == "__main__":
    main()
