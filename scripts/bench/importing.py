#!/usr/bin/env python3
"""Times `import` to its finished report, for each kind of input, in turns with its peers."""

import json
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median

from harness import HERE, binary, parser, table
from import_inputs import write_archives, write_tables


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


# Wall seconds, CPU seconds, and the counts that show that the same work was done.
Run = tuple[float, float, dict[str, int]]


def run_import(program: Path, source: Path, out: Path, flags: Sequence[str]) -> Run:
    wall, cpu, _ = timed([program, "import", source, "--out", out, *flags])
    counts = json.loads((out / "summary.json").read_text())["counts"]
    shutil.rmtree(out)
    return wall, cpu, {key: counts[key] for key in ("sites", "with_user_agent", "illegal")}


def run_report(program: Path, survey: Path) -> Run:
    wall, cpu, _ = timed([program, "report", survey, "--no-effects"])
    return (
        wall,
        cpu,
        {"sites": json.loads((survey / "summary.json").read_text())["counts"]["sites"]},
    )


def run_counter(files: Path) -> Run:
    wall, cpu, output = timed([sys.executable, HERE / "count_only.py", files])
    return wall, cpu, json.loads(output)


def run_fastwarc(archives: Path) -> Run:
    wall, cpu, output = timed([sys.executable, HERE / "read_warc.py", archives])
    return wall, cpu, {"sites": int(output)}


def compare(ours: Callable[[], Run], theirs: Callable[[], Run], rounds: int) -> list[str]:
    """Median CPU seconds of each, then the ratios of CPU time and of wall time."""
    pairs = [(ours(), theirs()) for _ in range(rounds)]
    for (*_, counts), (*_, peers) in pairs:
        if any(counts[key] != count for key, count in peers.items()):
            raise SystemExit(f"not the same work: we count {counts} and the peer {peers}")
    wall, cpu = [b[0] / a[0] for a, b in pairs], [b[1] / a[1] for a, b in pairs]
    seconds = [f"{median(run[1] for run in side):.2f} s" for side in zip(*pairs, strict=True)]
    spread = f"{min(cpu):.1f} to {max(cpu):.1f}"
    return [*seconds, f"{median(cpu):.2f}x", spread, f"{median(wall):.1f}x"]


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--files", type=int, default=100_000)
    options.add_argument("--rounds", type=int, default=3)
    options.add_argument("--baseline", type=Path, help="an earlier binary to compare with")
    args = options.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch, files = Path(name), Path(name, "files")
        size = make_files(args.corpus, files, args.files, args.seed)
        warcs = write_archives(files, scratch / "warcs")

        def importing(program: Path, source: Path, *flags: str) -> Callable[[], Run]:
            return partial(run_import, program, source, scratch / "out", flags)

        def reporting(program: Path, folder: str) -> Callable[[], Run]:
            timed([program, "import", files, "--no-effects", "--out", scratch / folder])
            return partial(run_report, program, scratch / folder)

        ours, lean = binary(), "--no-effects"
        of_folder, of_warcs = importing(ours, files, lean), importing(ours, warcs, lean)
        counter = partial(run_counter, files)
        contests: list[tuple[str, str, Callable[[], Run], Callable[[], Run]]] = [
            ("Folder", "counting script", of_folder, counter),
            ("WARC", "FastWARC, reading only", of_warcs, partial(run_fastwarc, warcs)),
        ]
        for path in write_tables(files, scratch):
            of_table = importing(ours, path, lean)
            contests.append((f"`{path.suffix}`", "counting script", of_table, counter))
        if args.baseline:
            old = args.baseline.resolve()
            contests += [
                ("Folder", "baseline", of_folder, importing(old, files, lean)),
                ("WARC", "baseline", of_warcs, importing(old, warcs, lean)),
                ("Folder, whole census", "baseline", importing(ours, files), importing(old, files)),
                ("WARC, whole census", "baseline", importing(ours, warcs), importing(old, warcs)),
                ("`report`", "baseline", reporting(ours, "ours"), reporting(old, "old")),
            ]
        rows = [[work, peer, *compare(a, b, args.rounds)] for work, peer, a, b in contests]

    print(
        f"{args.files:,} distinct files ({size / 1e6:.0f} MB) drawn from `{args.corpus.name}`; "
        f"medians of {args.rounds} rounds. All but the whole census is with `--no-effects`.\n"
    )
    table(["Input", "Peer", "Our CPU", "Peer's CPU", "Ratio", "Range", "Wall ratio"], rows)


if __name__ == "__main__":
    main()
