#!/usr/bin/env python3
"""Recomputes a survey's effect figures with the real Google parser and the real Protego.

The survey must have been imported from FOLDER. It supplies only the list of crawlers, which files
were read, and the class of each User-agent line. docs/effects.md defines the figures.
"""

import csv
import json
import re
import sys
from argparse import ArgumentParser
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from jwm.robotstxt.googlebot import ParseRobotsTxt, RobotsMatcher, RobotsParseHandler
from protego import Protego

ROOT = "http://example.com/"
SIZE_LIMIT = 512_000
AI_PURPOSES = {"training", "ai-search", "user-fetch"}


class AgentValues(RobotsParseHandler):  # type: ignore[misc]
    """The value of each User-agent line that Google's parser reports, by line number."""

    def __init__(self, body: bytes) -> None:
        super().__init__()
        self.values: dict[int, str] = {}
        # The binding hands values over as text.
        ParseRobotsTxt(body.decode(errors="replace").encode(), self)

    def HandleUserAgent(self, line: int, value: str) -> None:
        self.values[line] = value

    def ignore(self, *_: object) -> None:
        pass

    HandleRobotsStart = HandleRobotsEnd = HandleAllow = HandleDisallow = ignore
    HandleSitemap = HandleUnknownAction = ReportLineMetadata = ignore


def whole_lines(body: bytes) -> bytes:
    if len(body) <= SIZE_LIMIT:
        return body
    return body[: max(body.rfind(end, 0, SIZE_LIMIT) for end in (b"\r", b"\n")) + 1]


def meant_names(value: str, cut_class: str) -> list[str]:
    if cut_class == "catch_all":
        return ["*"]
    if cut_class in ("legal", "suffix"):
        return [RobotsMatcher.ExtractUserAgent(value)]
    names = (part.split("/")[0].strip(" \t") for part in re.split("[,;|()]", value))
    return [name for name in names if name not in ("", "*")]


def stand_in(name: str) -> str:
    """A legal token that stands for this name, whatever its case, and for no other."""
    digits = name.encode().lower().hex()
    return name if name == "*" else digits.translate(str.maketrans("0123456789", "ghijklmnop"))


def uncut(body: bytes, meant: dict[int, list[str]]) -> bytes:
    lines = body.splitlines()
    for number, names in meant.items():
        tokens = [stand_in(name) for name in names] or ["nobody_at_all"]
        lines[number - 1] = "\n".join(f"User-agent: {token}" for token in tokens).encode()
    return b"\n".join(lines)


def ask_google(body: bytes, agent: str) -> tuple[bool, bool]:
    """Whether the agent is blocked, and whether it is named."""
    matcher = RobotsMatcher()
    blocked = not matcher.OneAgentAllowedByRobots(body, agent, ROOT)
    return blocked, matcher.ever_seen_specific_agent()


def ask_protego(robots: Protego, agent: str) -> tuple[bool, bool]:
    # Protego has no public way to tell which group it applied.
    group = robots._get_matching_rule_set(agent)
    return not robots.can_fetch(ROOT, agent), group is not None and group.user_agent != "*"


@cache
def figures_of(
    body: bytes, classes: tuple[str, ...], crawlers: tuple[tuple[str, bool], ...]
) -> set[str]:
    """The figures in which a site with this body counts."""
    values = AgentValues(body).values.items()
    meant = {n: meant_names(v, cut) for (n, v), cut in zip(values, classes, strict=True)}
    rewritten = uncut(body, meant)
    protego = Protego.parse(body.decode("utf-8-sig", "ignore"))
    figures = {"sites"}
    for name, is_ai in crawlers:
        meant_denied, listed = ask_google(rewritten, stand_in(name))
        answers = {"google": ask_google(body, name), "protego": ask_protego(protego, name)}
        changed = answers["google"][0] != meant_denied
        holds = {
            "cut_changes": changed,
            "cut_changes_any_name": changed,
            "cut_changes_ai": changed and is_ai,
            "cut_lets_in": changed and meant_denied,
            "cut_shuts_out": changed and not meant_denied,
            "differs_from_google.protego": answers["protego"][0] != answers["google"][0],
            f"{name}.listed": listed,
            f"{name}.meant_blocked": listed and meant_denied,
            f"{name}.cut_changes": changed,
        }
        for dialect, (blocked, named) in answers.items():
            holds[f"{name}.{dialect}.named"] = named
            holds[f"{name}.{dialect}.blocked"] = blocked
            holds[f"{name}.{dialect}.missed"] = listed and meant_denied and not blocked
        figures |= {figure for figure, counts in holds.items() if counts}
    own = {name for names in meant.values() for name in names}
    if any(ask_google(body, name)[0] != ask_google(rewritten, stand_in(name))[0] for name in own):
        figures.add("cut_changes_any_name")
    return figures


def reported(effects: dict[str, Any]) -> Iterator[tuple[str, int]]:
    """The survey's figures that the two parsers decide."""
    yield from ((key, n) for key, n in effects.items() if key.startswith(("sites", "cut_")))
    yield "differs_from_google.protego", effects["differs_from_google"]["protego"]
    for crawler in effects["crawlers"]:
        for key in ("listed", "meant_blocked", "cut_changes"):
            yield f"{crawler['name']}.{key}", crawler[key]
        for dialect in ("google", "protego"):
            for key, sites in crawler["dialects"][dialect].items():
                yield f"{crawler['name']}.{dialect}.{key}", sites


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="robots.txt files, named by host")
    parser.add_argument("survey", type=Path, help="the folder that `robocensus import` wrote")
    args = parser.parse_args()
    effects = json.loads((args.survey / "summary.json").read_bytes()).get("effects")
    if not effects:
        parser.error(f"{args.survey} has no effect figures; run `robocensus report` on it")
    crawlers = tuple((each["name"], each["purpose"] in AI_PURPOSES) for each in effects["crawlers"])
    files = {path.name.lower(): path for path in args.folder.iterdir()}
    classes = defaultdict(list)
    for line in rows(args.survey / "agents.csv"):
        classes[line["domain"]].append(line["class"])

    counted: Counter[str] = Counter()
    for site in (
        row["domain"] for row in rows(args.survey / "sites.csv") if row["outcome"] == "ok"
    ):
        if site not in files:
            parser.error(f"{args.folder} has no file named {site}")
        body = whole_lines(files[site].read_bytes())
        counted.update(figures_of(body, tuple(classes[site]), crawlers))

    figures = dict(reported(effects))
    wrong = [figure for figure, sites in figures.items() if sites != counted[figure]]
    for figure in wrong:
        print(f"{figure}: the survey says {figures[figure]}, the real parsers {counted[figure]}")
    print(
        f"{len(figures) - len(wrong)} of {len(figures)} figures agree on {counted['sites']} sites"
    )
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
