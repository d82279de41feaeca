#!/usr/bin/env python3
"""Measures the figures of docs/scale.md: surveys of `vast` labs, and work on their stores."""

import json
import subprocess
import sys
from argparse import Namespace
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory

from harness import UNLIMITED_IP_RATE, binary, build_lab, lab, parser, table


def timed(*arguments: str | Path) -> str:
    with NamedTemporaryFile("r") as cost:
        time = ["/usr/bin/time", "--format=%e %M", f"--output={cost.name}"]
        subprocess.run([*time, binary(), *arguments], stdout=sys.stderr, check=True)
        seconds, kib = map(float, cost.read().split())
    return f"{seconds:.1f} s, {kib / 1024:.0f} MiB"


def measure(args: Namespace, sites: int, work: Path) -> dict[str, str]:
    web, out = build_lab(args, "vast", sites, work / "lab"), work / "survey"
    options = ("--allow-private", "--no-effects", "--ip-rate", args.ip_rate, "--out", out)

    def survey() -> dict[str, float]:
        command = (binary(), "survey", web / "list.csv", *options)
        lab("run", web, "--pin", "--measure", work / "cost.json", "--", *command)
        cost: dict[str, float] = json.loads((work / "cost.json").read_text())
        return cost

    cost = survey()
    lab("score", web, out / "sites.csv")
    store = (out / "survey.db").stat().st_size
    return {
        "Survey: wall time": f"{cost['wall_s']:.0f} s",
        "Survey: CPU per site": f"{cost['cpu_s'] / sites * 1e6:.0f} µs",
        "Survey: peak memory": f"{cost['peak_rss_kib'] / 1024:.0f} MiB",
        "`survey.db`": f"{store / 1e6:,.0f} MB",
        "The same command again, with no site left": f"{survey()['wall_s']:.1f} s",
        "`report --no-effects`": timed("report", out, "--no-effects"),
        "`report`": timed("report", out),
        "`export --format parquet --no-effects`": timed(
            "export", out, "--format", "parquet", "--no-effects", "--out", work / "export"
        ),
        "`diff` with itself": timed("diff", out, out, "--out", work / "diff"),
    }


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--sites", type=int, nargs="+", default=[100_000, 1_000_000])
    options.add_argument("--ip-rate", default=UNLIMITED_IP_RATE, help="the survey's default is 20")
    options.add_argument("--keep", type=Path, metavar="DIR", help="work here, and leave the files")
    args = options.parse_args()

    columns = []
    for sites in args.sites:
        with TemporaryDirectory() as temporary:
            work = Path(args.keep or temporary, str(sites))
            if work.exists():
                raise SystemExit(f"{work} exists; a survey there would be resumed, not timed")
            columns.append(measure(args, sites, work))
        print(columns[-1], file=sys.stderr)  # so that a later failure does not lose it
    header = ["", *(f"{sites:,} sites" for sites in args.sites)]
    table(header, ([name, *(column[name] for column in columns)] for name in columns[0]))


if __name__ == "__main__":
    main()
