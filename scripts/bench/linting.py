"""Times `lint`: of a whole corpus in turns with an earlier binary, and of one file."""

import subprocess
from argparse import Namespace
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

from contest import BASELINE, Contest, Run, cpu_of_children, hold
from harness import Lead, binary, heading, table

# A round takes a tenth of a second.
MORE_ROUNDS = 5
LINT_RUNS = 200


def lint(program: Path, files: list[Path], form: str) -> Run:
    start, used = perf_counter(), cpu_of_children()
    command: list[str | Path] = [program, "lint", "--format", form, *files]
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if done.returncode not in (0, 1):
        raise SystemExit(f"{program} failed: {done.stderr}")
    return perf_counter() - start, cpu_of_children() - used, {}


def many_part(args: Namespace, _: Path) -> list[Lead]:
    files = sorted(args.corpus.iterdir())
    size = sum(path.stat().st_size for path in files)
    heading(f"`lint` of {len(files):,} files ({size / 1e6:.0f} MB)")
    contests: list[Contest] = []
    for form in ("text", "json", "sarif"):
        ours, theirs = (partial(lint, p, files, form) for p in (binary(), args.baseline))
        contests.append((f"`lint` of the corpus, as {form}", BASELINE, ours, theirs))
    return hold(contests, MORE_ROUNDS * args.rounds)


def one_part(args: Namespace, _: Path) -> None:
    files = sorted(args.corpus.iterdir(), key=lambda path: (path.stat().st_size, path.name))
    file = files[len(files) // 2]
    heading(f"`lint` of the median file ({file.stat().st_size:,} bytes), whole process")
    # The system's own: a version manager's shim or a venv's packages would slow its start.
    commands: dict[str, list[str | Path]] = {
        "robocensus lint": [binary(), "lint", file],
        "python3 -c pass": ["/usr/bin/python3", "-c", "pass"],
    }
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _round in range(LINT_RUNS):
        for name, command in commands.items():
            started = perf_counter()
            done = subprocess.run(command, capture_output=True, text=True)
            times[name].append((perf_counter() - started) * 1000)
            if done.returncode not in (0, 1):
                raise SystemExit(f"{name} failed: {done.stderr}")
    ours = median(times["robocensus lint"])
    rows = ([f"`{n}`", f"{median(ms):.2f}", f"{median(ms) / ours:.1f}x"] for n, ms in times.items())
    table(["Command", f"ms, median of {LINT_RUNS}", "Our lead"], rows)
