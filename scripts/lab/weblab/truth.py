"""truth.csv: what a correct crawler reports for each site."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple


class Truth(NamedTuple):
    rank: str
    domain: str
    kind: str
    outcome: str
    final_url: str
    final_status: str
    body_sha256: str
    corpus_file: str


def write(path: Path, rows: Iterable[Truth]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(Truth._fields)
        writer.writerows(rows)


def read(path: Path) -> Iterator[Truth]:
    with path.open(newline="", encoding="utf-8") as file:
        rows = csv.reader(file)
        next(rows)
        yield from map(Truth._make, rows)


def write_list(path: Path, rows: Iterable[Truth]) -> None:
    """The ranked list that a crawler is given."""
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{row.rank},{row.domain}\n" for row in rows)
