"""Times `import` to its finished report, for each kind of input, in turns with its peers."""

import json
import shutil
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from contest import BASELINE, Contest, Run, hold, make_files, timed
from harness import HERE, Lead, binary, heading
from import_inputs import write_archives, write_tables

LEAN = "--no-effects"
SCRIPT, FASTWARC = "a script that only counts", "FastWARC, which only reads"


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


def import_part(args: Namespace, work: Path) -> list[Lead]:
    files = work / "files"
    size = make_files(args.corpus, files, args.files, args.seed)
    warcs = write_archives(files, work / "warcs")
    heading(f"`import`, {args.files:,} distinct files ({size / 1e6:.0f} MB)")

    def importing(program: Path, source: Path, *flags: str) -> Callable[[], Run]:
        return partial(run_import, program, source, work / "out", flags)

    def reporting(program: Path, folder: str) -> Callable[[], Run]:
        timed([program, "import", files, LEAN, "--out", work / folder])
        return partial(run_report, program, work / folder)

    ours, old = binary(), args.baseline
    of_folder, of_warcs = importing(ours, files, LEAN), importing(ours, warcs, LEAN)
    counter = partial(run_counter, files)
    contests: list[Contest] = [
        ("`import` of WARC files", FASTWARC, of_warcs, partial(run_fastwarc, warcs)),
        ("`import` of a folder", SCRIPT, of_folder, counter),
    ]
    for path in write_tables(files, work):
        contests.append(
            (f"`import` of `{path.suffix}`", SCRIPT, importing(ours, path, LEAN), counter)
        )
    if old:
        census = importing(ours, files), importing(old, files)
        contests += [
            ("`import` of WARC files", BASELINE, of_warcs, importing(old, warcs, LEAN)),
            ("`import` of a folder", BASELINE, of_folder, importing(old, files, LEAN)),
            ("`import` of a folder, with the whole census", BASELINE, *census),
            ("`report --no-effects`", BASELINE, reporting(ours, "ours"), reporting(old, "old")),
        ]
    return hold(contests, args.rounds)
