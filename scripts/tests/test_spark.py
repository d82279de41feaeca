"""The Spark job, on two executor processes inside the lab, against one machine."""

import io
import itertools
import os
import shutil
import sys
from pathlib import Path

import duckdb
import pyspark
import pytest
from warcio.archiveiterator import ArchiveIterator
from warcio.warcwriter import WARCWriter

from labkit import SCRIPTS, Lab, findings, rows, run

SETTINGS = {
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.host": "127.0.0.1",
    "spark.log.level": "WARN",
    "spark.ui.enabled": "false",
}


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    return Lab(tmp_path_factory.mktemp("vast"), "vast")


@pytest.fixture(scope="module")
def alone(web, robocensus, tmp_path_factory):
    out = tmp_path_factory.mktemp("alone")
    web.run(*web.survey_command(robocensus), "--out", out)
    return out


@pytest.fixture
def spark(web, robocensus, tmp_path):
    """Both modes run in the lab, whose only interface is loopback, and which ends all it starts."""
    tools = Path(sys.executable).parent
    # The workers keep every job's files under Spark's home.
    home = tmp_path / "home"
    home.mkdir()
    for name in ("bin", "jars", "python"):
        (home / name).symlink_to(Path(pyspark.__file__).with_name(name))
    environment = os.environ | {
        "SPARK_HOME": str(home),
        "PATH": f"{tools}:{os.environ['PATH']}",
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_LOCAL_DIRS": str(tmp_path / "spark"),
        "SPARK_LOCAL_HOSTNAME": "localhost",
        "SPARK_LOCAL_IP": "127.0.0.1",
        "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",  # starts in half the time
    }
    submit = [tools / "spark-submit", "--master", "local-cluster[2,1,1024]"]
    submit += [word for item in SETTINGS.items() for word in ("--conf", "=".join(item))]

    def job(*arguments, kill_at=None, status=0):
        killer = [sys.executable, SCRIPTS / "tests/kill_executor.py", kill_at] if kill_at else []
        script = [SCRIPTS / "spark/robocensus_spark.py", *arguments, "--binary", robocensus]
        done = web.run(*killer, *submit, *script, env=environment, cwd=tmp_path, status=status)
        assert ("ExecutorLostFailure" in done.stderr) == bool(kill_at), done.stderr[-4000:]
        assert not list(tmp_path.rglob("home/work/*/*/*/")), "scratch files were left behind"
        return done

    return job


def assert_same(robocensus, spread, one, tmp_path):
    assert findings(spread) == findings(one)
    for table in ("sites.csv", "agents.csv", "values.csv"):
        ours, theirs = (
            [row | {"fetched_at": ""} for row in rows(f / table)] for f in (spread, one)
        )
        assert ours == theirs
    assert (spread / "report.html").stat().st_size > 0

    run(robocensus, "export", one, "--format", "parquet", "--out", tmp_path / "tables")
    for table, columns in {"sites": "domain, outcome", "agents": "*", "verdicts": "*"}.items():
        expected = duckdb.sql(f"select {columns} from '{tmp_path}/tables/{table}.parquet'")
        dataset = duckdb.read_parquet(
            f"{spread}/dataset/{table}/**/*.parquet", hive_partitioning=True
        )
        found = dataset.select(*expected.columns).order("all").fetchall()
        assert found == expected.order("all").fetchall() != []
    assert (spread / "dataset/sites/outcome=ok").is_dir()


def last_error(done):
    return [line for line in (done.stdout + done.stderr).splitlines() if line[:7] == "error: "][-1]


@pytest.mark.parametrize("kill_at", [None, "--shard"])
def test_a_survey_in_shards_equals_one_run(spark, web, alone, robocensus, tmp_path, kill_at):
    out, sites = tmp_path / "my survey", shutil.copy(web.list, tmp_path / "my list.csv")
    job = ["survey", sites, "--shards=2", "--out", out]
    if not kill_at:  # a slip is named, and does not use up the folder
        assert "'--allow-privat'" in last_error(spark(*job, "--options=--allow-privat", status=2))
    spark(*job, "--options=--allow-private", kill_at=kill_at)
    web.assert_perfect(out / "sites.csv")
    assert_same(robocensus, out, alone, tmp_path)


@pytest.mark.parametrize("kill_at", [None, "--partial"])
def test_many_archives_equal_one_import(spark, web, alone, robocensus, tmp_path, kill_at):
    archives, out = tmp_path / "archives", tmp_path / "out"
    archives.mkdir()
    run(robocensus, "export", alone, "--format", "warc", "--out", tmp_path / "all.warc.gz")
    deal_responses(tmp_path / "all.warc.gz", archives)
    run(robocensus, "import", archives, "--list", web.list, "--out", tmp_path / "one")

    job = ["warc", archives, "--list", web.list, "--with-store", "--out", out]
    if not kill_at:  # after a failed merge the job goes on from its parts
        assert "'soon'" in last_error(spark(*job, "--date=soon", status=2))
        shutil.rmtree(archives)
    spark(*job, kill_at=kill_at)
    assert len(list(out.glob("parts/*.parquet"))) > 1
    assert_same(robocensus, out, tmp_path / "one", tmp_path)
    assert findings(out)["counts"] == findings(alone)["counts"]
    run(robocensus, "report", out, "--no-effects")


def deal_responses(source, folder):
    """Parts each redirect from its target, and puts each response in two of four files."""
    halves = [io.BytesIO(), io.BytesIO()]
    with source.open("rb") as file:
        responses = (record for record in ArchiveIterator(file) if record.rec_type == "response")
        for record, half in zip(responses, itertools.cycle(halves)):
            # Without our own field it is a response like Common Crawl's.
            assert record.rec_headers.remove_header("Robocensus-Site")
            WARCWriter(half).write_record(record)
    for number in range(4):
        # Repeated so that reading a file lasts long enough for a kill to land.
        (folder / f"{number}.warc.gz").write_bytes(halves[number % 2].getvalue() * 100)


def test_a_folder_in_use_is_left_alone(spark, web, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/report.md").write_text("mine")
    done = spark("survey", web.list, "--shards=2", "--out", tmp_path / "out", status=2)
    assert "choose another --out" in last_error(done)
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["report.md"]
    assert web.audit()["requests"] == 0
