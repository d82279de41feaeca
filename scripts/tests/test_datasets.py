"""Runs the commands and queries of docs/datasets.md, and reads the exports with other tools."""

import csv
import json
import re
import shlex
import subprocess
import sys
from collections import Counter
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
import pytest
from warcio.archiveiterator import ArchiveIterator

PAGE = (Path(__file__).parents[2] / "docs/datasets.md").read_text()
TYPES = {
    "int64": "integer",
    "bool": "boolean",
    "string": "text",
    "binary": "binary",
    "timestamp[ms, tz=UTC]": "time",
}


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def summary(survey):
    return json.loads((survey / "summary.json").read_text())


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def exported(robocensus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("datasets")
    for line in ["robocensus survey --demo --out january", *blocks("sh")[0].splitlines()]:
        subprocess.run([robocensus, *shlex.split(line)[1:]], cwd=folder, check=True)
    return folder


@pytest.fixture
def here(exported, monkeypatch):
    monkeypatch.chdir(exported)
    return exported


def test_duckdb_recomputes_the_reports_figures(here):
    headline, values, missed, sitemaps = (duckdb.sql(query) for query in blocks("sql"))
    report = summary(here / "january")
    assert headline.fetchall() == [tuple(report["counts"][name] for name in headline.columns)]
    most = [int(row["sites"]) for row in rows(here / "january/values.csv")[:10]]
    assert [sites for _, _, sites in values.fetchall()] == most
    reported = {c["name"]: c["dialects"]["google"]["missed"] for c in report["effects"]["crawlers"]}
    assert dict(missed.fetchall()) == {name: sites for name, sites in reported.items() if sites}
    assert 0 < sitemaps.fetchall()[0][0] < report["outcomes"]["ok"]


def test_the_pandas_example_covers_every_file(here):
    names = {}
    exec(blocks("python")[0], names)
    by_tld, counts = names["by_tld"], summary(here / "january")["counts"]
    assert by_tld.files.sum() == counts["with_user_agent"]
    assert (by_tld.files * by_tld.share).sum() == pytest.approx(counts["illegal"])


@pytest.mark.parametrize("table", ["sites", "agents", "verdicts", "bodies"])
def test_the_dictionary_lists_every_column_with_its_type(here, table):
    section = PAGE.split(f"### {table}\n")[1].split("\n#")[0]
    schema = pq.read_schema(f"data/{table}.parquet")
    documented = re.findall(r"^\| `(\w+)` \| (\w+) \|", section, re.MULTILINE)
    assert documented == [(field.name, TYPES[str(field.type)]) for field in schema]
    assert json.loads(schema.metadata[b"robocensus.manifest"])["kind"] == "demo"


@pytest.mark.parametrize("table", ["sites", "agents"])
def test_parquet_and_jsonl_hold_the_same_rows(here, table):
    typed = pq.read_table(f"data/{table}.parquet").to_pylist()
    for row in typed:
        if row.get("fetched_at"):
            time = row["fetched_at"].isoformat(timespec="milliseconds")
            row["fetched_at"] = time.replace("+00:00", "Z")
    with (here / f"lines/{table}.jsonl").open() as lines:
        assert [json.loads(line) for line in lines] == typed
    assert len(typed) == len(rows(here / f"january/{table}.csv"))


def test_warcio_accepts_the_archive_and_it_imports_back(robocensus, here):
    check = [sys.executable, "-m", "warcio.cli", "check", "-v", "january.warc.gz"]
    verdicts = subprocess.check_output(check, text=True)
    with (here / "january.warc.gz").open("rb") as file:
        kinds = Counter(record.rec_type for record in ArchiveIterator(file))
    assert verdicts.count("digest pass") == kinds.total()
    subprocess.run([robocensus, "import", "january.warc.gz", "--out", "back"], check=True)
    first, back = summary(here / "january"), summary(here / "back")
    assert kinds["metadata"] == first["counts"]["sites"] + 1
    assert (back["counts"], back["outcomes"]) == (first["counts"], first["outcomes"])
    assert rows(here / "back/sites.csv") == rows(here / "january/sites.csv")
