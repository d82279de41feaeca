#!/usr/bin/env python3
"""The peer of `import`: counts illegal names in a folder with Google's parser, and no more."""

import json
import re
import sys
from pathlib import Path

from jwm.robotstxt.googlebot import ParseRobotsTxt, RobotsParseHandler

SIZE_LIMIT = 512_000
LEGAL = re.compile(r"[A-Za-z_-]+\Z|\*(\s|\Z)", re.ASCII)


class Values(RobotsParseHandler):  # type: ignore[misc]
    """Collects User-agent values. The binding wants every other callback too."""

    def __init__(self) -> None:
        super().__init__()
        self.values: list[str] = []

    def HandleUserAgent(self, line_num: int, value: str) -> None:
        self.values.append(value)

    def ignore(self, *arguments: object, **named: object) -> None:
        pass

    HandleRobotsStart = HandleRobotsEnd = HandleAllow = HandleDisallow = ignore
    HandleSitemap = HandleUnknownAction = ReportLineMetadata = ignore


def main() -> None:
    counts = {"sites": 0, "with_user_agent": 0, "illegal": 0}
    handler = Values()
    for path in Path(sys.argv[1]).iterdir():
        handler.values.clear()
        ParseRobotsTxt(path.read_bytes()[:SIZE_LIMIT].decode(errors="replace"), handler)
        counts["sites"] += 1
        counts["with_user_agent"] += bool(handler.values)
        counts["illegal"] += not all(map(LEGAL.match, handler.values))
    print(json.dumps(counts))


if __name__ == "__main__":
    main()
