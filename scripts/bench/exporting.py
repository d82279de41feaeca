"""Times `export` in each format, in turns with an earlier binary."""

import gzip
from argparse import Namespace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow.parquet

from contest import BASELINE, Contest, Run, hold, make_files, timed
from harness import Lead, binary, heading, table

FORMATS = {"parquet": "data", "jsonl": "data", "warc": "survey.warc.gz"}
# JSONL takes 150 kB for each file.
FEWER = 4


def count_sites(out: Path, kind: str) -> int:
    """The sites in an export. In a WARC file, each has a metadata record, as has the manifest."""
    if kind == "parquet":
        return int(pyarrow.parquet.read_metadata(out / "sites.parquet").num_rows)
    if kind == "jsonl":
        return (out / "sites.jsonl").read_bytes().count(b"\n")
    with gzip.open(out) as file:
        return sum(line == b"WARC-Type: metadata\r\n" for line in file) - 1


def export(program: Path, survey: Path, kind: str, sizes: dict[str, int]) -> Run:
    """Notes in `sizes` how many bytes it wrote, under the survey's name."""
    with TemporaryDirectory(dir=survey.parent) as folder:
        out = Path(folder, FORMATS[kind])
        wall, cpu, _ = timed([program, "export", survey, "--format", kind, "--out", out])
        files = (path for path in Path(folder).rglob("*") if path.is_file())
        sizes[survey.name] = sum(path.stat().st_size for path in files)
        return wall, cpu, {"sites": count_sites(out, kind)}


def export_part(args: Namespace, work: Path) -> list[Lead]:
    sizes: dict[str, int] = {}

    def contest(name: str, files: Path, kind: str) -> Contest:
        """Each program exports a survey that it made itself."""
        runs = []
        for side, program in [("ours", binary()), ("baseline", args.baseline)]:
            survey = work / f"{files.name}-{kind}-{side}"
            timed([program, "import", files, "--no-effects", "--out", survey])
            runs.append(partial(export, program, survey, kind, sizes))
        return f"`export --format {kind}`, {name}", BASELINE, runs[0], runs[1]

    files, count = work / "files", args.files // FEWER
    size = make_files(args.corpus, files, count, args.seed)
    heading(f"`export`, of the corpus and of {count:,} distinct files ({size / 1e6:.0f} MB)")
    contests = [contest("the corpus as it is", args.corpus, "parquet")]
    contests += [contest("distinct files", files, kind) for kind in FORMATS]
    leads = hold(contests, args.rounds)
    table(["Export", "MB written"], ([name, f"{size / 1e6:,.1f}"] for name, size in sizes.items()))
    return leads
