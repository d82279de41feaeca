"""Measures the figures of docs/speed.md and prints them as Markdown. Needs a quiet machine."""

import os
import subprocess
import sys
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from exporting import export_part
from harness import HERE, Lead, binary, heading, parser, table
from importing import import_part
from linting import many_part, one_part
from surveying import floor_part, link_part, profile_part, survey_part

NEED_BASELINE = {"export", "lint-many"}


def script_part(script: str, title: str, args: Namespace, _: Path) -> None:
    heading(title)
    command: list[str | Path] = [sys.executable, "-B", HERE / script, "--corpus", args.corpus]
    command += ["--seed", str(args.seed)]
    subprocess.run(command, env=os.environ | {"ROBOCENSUS": str(binary())}, check=True)
    print()


# Each prints its own tables. The leads that it gives go into the last one.
PARTS: dict[str, Callable[[Namespace, Path], list[Lead] | None]] = {
    "clean": partial(survey_part, "clean"),
    "wild": partial(survey_part, "wild"),
    "export": export_part,
    "import": import_part,
    "lint-many": many_part,
    "link": link_part,
    "profile": profile_part,
    "floor": floor_part,
    "lint": one_part,
    "engine": partial(script_part, "engine.py", "The engine"),
    "check": partial(script_part, "check.py", "`diff` and `check --urls`"),
    "python": partial(script_part, "from_python.py", "From Python"),
    "web": partial(script_part, "web.py", "The web checker"),
}


def main() -> None:
    options = parser(__doc__)
    options.prog = "scripts/bench/run"
    options.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)} (all)")
    options.add_argument("--peers", metavar="A,B", help="default: all that are installed")
    options.add_argument("--baseline", type=Path, help="an earlier binary to compare with")
    options.add_argument("--rounds", type=int, default=3)
    options.add_argument("--files", type=int, default=20_000, metavar="N", help="for `import`")
    options.add_argument("--clean-sites", type=int, default=20_000, metavar="N")
    options.add_argument("--wild-sites", type=int, default=5_000, metavar="N")
    options.add_argument("--link-sites", type=int, default=3_000, metavar="N")
    args = options.parse_args()
    if unknown := set(args.parts) - PARTS.keys():
        options.error(f"no such part: {', '.join(sorted(unknown))}")
    parts = args.parts or list(PARTS)
    if args.baseline:
        args.baseline = args.baseline.resolve()
    elif lacking := NEED_BASELINE.intersection(parts):
        print(f"Left out for want of --baseline: {', '.join(sorted(lacking))}.\n")
        parts = [part for part in parts if part not in lacking]
    leads = []
    for part in parts:
        with TemporaryDirectory() as work:
            leads += PARTS[part](args, Path(work)) or []
        sys.stdout.flush()
    if leads:
        heading("All leads, in CPU time")
        table(["Work", "Peer", "Our lead", "Range"], (lead.cells() for lead in leads))


if __name__ == "__main__":
    main()
