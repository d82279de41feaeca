"""The robots.txt files from which a lab draws its bodies."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from weblab import LabError
from weblab.layout import SOURCE

SAMPLES = SOURCE.parent.parent / "data/demo/bodies.txt"
_HEADING = re.compile(rb"^==> (.+) <==\n", re.MULTILINE)


class Entry(NamedTuple):
    name: str
    read: Callable[[], bytes]


def entries(corpus: Path | None) -> list[Entry]:
    """The files of a folder or, with none given, the demo's samples."""
    if corpus is None:
        _, *parts = _HEADING.split(SAMPLES.read_bytes())
        pairs = zip(parts[::2], parts[1::2], strict=True)
        return [Entry(name.decode(), partial(bytes, body)) for name, body in pairs]
    if not corpus.is_dir():
        raise LabError(f"the corpus {corpus} is not a folder")
    return [Entry(p.name, p.read_bytes) for p in sorted(corpus.iterdir()) if p.is_file()]
