"""Times `export` in each format, in turns with an earlier binary."""

import shutil
from argparse import Namespace
from functools import partial
from pathlib import Path

from contest import BASELINE, Contest, Run, hold, make_files, timed
from harness import Lead, binary, heading

FORMATS = {"parquet": "data", "jsonl": "data", "warc": "survey.warc.gz"}
# JSONL takes 150 kB for each file.
FEWER = 4


def export(program: Path, survey: Path, kind: str, out: Path) -> Run:
    wall, cpu, _ = timed(
        [program, "export", survey, "--format", kind, "--out", out / FORMATS[kind]]
    )
    shutil.rmtree(out)
    return wall, cpu, {}


def export_part(args: Namespace, work: Path) -> list[Lead]:
    def contest(name: str, files: Path, kind: str) -> Contest:
        """Each program exports a survey that it made itself."""
        runs = []
        for side, program in enumerate([binary(), args.baseline]):
            survey = work / f"{files.name}-{kind}-{side}"
            timed([program, "import", files, "--no-effects", "--out", survey])
            runs.append(partial(export, program, survey, kind, work / "out"))
        return f"`export --format {kind}`, {name}", BASELINE, runs[0], runs[1]

    files, count = work / "files", args.files // FEWER
    size = make_files(args.corpus, files, count, args.seed)
    heading(f"`export`, of the corpus and of {count:,} distinct files ({size / 1e6:.0f} MB)")
    contests = [contest("the corpus as it is", args.corpus, "parquet")]
    contests += [contest("distinct files", files, kind) for kind in FORMATS]
    return hold(contests, args.rounds)
