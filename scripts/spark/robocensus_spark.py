"""Runs robocensus on Spark: a list surveyed in shards, or many WARC files analysed.

All the logic is in the binary. This job ships it to the executors and moves its files, as rows of
chunks, through Spark's own file systems. See docs/scale.md.
"""

import ctypes
import json
import os
import random
import re
import shlex
import shutil
import signal
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from subprocess import DEVNULL, PIPE
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from py4j.protocol import Py4JJavaError
from pyspark import RDD, SparkFiles, TaskContext
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, Row, SparkSession
from pyspark.sql.functions import col

Chunk = tuple[str, int, bytes]
CHUNK_SCHEMA = "name string, offset long, data binary"
CHUNK_BYTES = 1 << 20
STORE = "survey.db"
PARTITION_COLUMNS = {"sites": ["outcome"], "agents": ["class"], "verdicts": []}
PR_SET_PDEATHSIG = 1


class JobError(Exception):
    """A failure that the user can act on."""


# On executors


@dataclass(frozen=True)
class Shipped:
    """A file that Spark has copied to every executor."""

    name: str

    def __fspath__(self) -> str:
        return SparkFiles.get(self.name)


Argument = str | Path | Shipped


def run(*command: Argument, folder: str | None = None) -> None:
    """The binary's last message goes into the error, which Spark carries to the driver."""
    with subprocess.Popen(
        command, cwd=folder, stdin=DEVNULL, stderr=PIPE, preexec_fn=end_with_parent
    ) as child:
        tail = b""
        for line in child.stderr or ():
            sys.stderr.buffer.write(line)
            sys.stderr.buffer.flush()
            tail = (tail + line)[-4000:]
    if child.returncode:
        last = tail.decode(errors="replace").rpartition("error: ")[2]
        raise JobError(f"robocensus exited with {child.returncode}: {' '.join(last.split())}")


def end_with_parent() -> None:
    """A survey that outlived its killed task would run beside the task's next attempt."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def scratch() -> TemporaryDirectory[str]:
    """A folder on one of Spark's local disks, which it clears even after an executor dies."""
    return TemporaryDirectory(dir=random.choice(os.environ["SPARK_LOCAL_DIRS"].split(",")))


def split(path: Path, name: str) -> Iterator[Chunk]:
    with path.open("rb") as file:
        for offset in range(0, max(path.stat().st_size, 1), CHUNK_BYTES):
            yield name, offset, file.read(CHUNK_BYTES)


def assemble(chunks: Iterable[Row], folder: Path) -> None:
    for name, offset, data in chunks:
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        with path.open("r+b") as file:
            file.seek(offset)
            file.write(data)


def survey_shard(command: list[Argument], shards: int, shard: int) -> Iterator[Chunk]:
    with scratch() as out:
        # The merged report has the effects; a shard's own report is thrown away.
        run(*command, "--shard", f"{shard}/{shards}", "--no-effects", "--out", out)
        yield from split(Path(out, STORE), f"{shard:06}/{STORE}")


def read_archives(binary: Shipped, files: Iterable[Row]) -> Iterator[Chunk]:
    task = TaskContext.get()
    assert task is not None
    with scratch() as folder:
        archives = []
        for number, (uri, content) in enumerate(files):
            archives.append(Path(folder, str(number), Path(urlsplit(uri).path).name))
            archives[-1].parent.mkdir()
            archives[-1].write_bytes(content)
        if archives:
            run(binary, "import", "--partial", *archives, "--out", Path(folder, "part"))
            name = f"{task.partitionId():06}/responses.db"
            yield from split(Path(folder, "part/responses.db"), name)


def merge(
    binary: Shipped, options: list[Argument], with_store: bool, chunks: Iterable[Row]
) -> Iterator[Chunk]:
    with scratch() as folder:
        parts, out = Path(folder, "parts"), Path(folder, "out")
        assemble(chunks, parts)
        run(binary, "import", parts.name, *options, "--out", out.name, folder=folder)
        shutil.rmtree(parts)
        effects = [option for option in options if option == "--no-effects"]
        run(binary, "export", out, *effects, "--format", "parquet", "--out", out / "tables")
        for path in sorted(out.rglob("[!.]*")):
            is_store = path.name.startswith(STORE)
            if path.is_file() and (not is_store or (with_store and path.name == STORE)):
                yield from split(path, path.relative_to(out).as_posix())


# On the driver


class Folder:
    """A folder on any file system that Spark can write to."""

    def __init__(self, spark: SparkSession, uri: str) -> None:
        context = spark.sparkContext
        assert context._jvm is not None
        self._path = context._jvm.org.apache.hadoop.fs.Path
        self._fs = self._path(uri).getFileSystem(context._jsc.hadoopConfiguration())
        self._fs.setWriteChecksum(False)
        self.uri = str(self._fs.makeQualified(self._path(uri)).toString())

    def __truediv__(self, name: str) -> str:
        return f"{self.uri}/{name}"

    def has(self, name: str) -> bool:
        return bool(self._fs.exists(self._path(self / name)))

    def is_empty(self) -> bool:
        return not self.has(".") or not len(self._fs.listStatus(self._path(self.uri)))

    def put(self, local: Path, name: str) -> None:
        self._fs.copyFromLocalFile(False, True, self._path(local.as_uri()), self._path(self / name))

    def delete(self, name: str) -> None:
        self._fs.delete(self._path(self / name), True)


def claim(spark: SparkSession, out: Folder, inputs: dict[str, object]) -> None:
    """Takes an empty folder, or that of an unfinished run whose parts, if any, are this job's."""
    job = json.dumps({"robocensus": inputs})
    earlier = spark.read.text(out / "job.json").first() if out.has("job.json") else None
    if not (out.is_empty() or (earlier and earlier.value.startswith('{"robocensus"'))):
        raise JobError(f"{out.uri} is not empty; choose another --out")
    if out.has("_SUCCESS"):
        raise JobError(f"a job has finished in {out.uri}; choose another --out")
    if earlier and earlier.value != job and out.has("parts/_SUCCESS"):
        raise JobError(f"{out.uri} holds the parts of {earlier.value}; choose another --out")
    with TemporaryDirectory() as folder:
        Path(folder, "job").write_text(job)
        out.put(Path(folder, "job"), "job.json")


def ship(spark: SparkSession, uri: str) -> Shipped:
    spark.sparkContext.addFile(uri)
    return Shipped(Path(urlsplit(uri).path).name)


def save(spark: SparkSession, chunks: RDD[Chunk], uri: str) -> None:
    """Spark commits one attempt of each task, so a retry adds no rows."""
    frame = spark.createDataFrame(chunks, CHUNK_SCHEMA)
    frame.write.option("maxRecordsPerFile", 32).parquet(uri, "overwrite", compression="none")


def load(spark: SparkSession, uri: str) -> DataFrame:
    return spark.read.schema(CHUNK_SCHEMA).parquet(uri)


def survey_parts(spark: SparkSession, binary: Shipped, args: Namespace) -> RDD[Chunk]:
    command: list[Argument] = [binary, "survey", ship(spark, args.list), *shlex.split(args.options)]
    if args.exclude:
        command += ["--exclude", ship(spark, args.exclude)]
    shards = spark.sparkContext.parallelize(range(1, args.shards + 1), args.shards)
    return shards.flatMap(partial(survey_shard, command, args.shards))


def warc_parts(spark: SparkSession, binary: Shipped, args: Namespace) -> RDD[Chunk]:
    reader = spark.read.format("binaryFile").option("recursiveFileLookup", True)
    files = reader.option("pathGlobFilter", "*.{warc,warc.gz}").load(args.paths)
    if files.select("path").isEmpty():
        raise JobError(f"no .warc or .warc.gz file in {' '.join(args.paths)}")
    return files.select(col("path"), col("content")).rdd.mapPartitions(
        partial(read_archives, binary)
    )


def merge_options(spark: SparkSession, args: Namespace) -> list[Argument]:
    options: list[Argument] = ["--no-effects"] if args.no_effects else []
    if args.mode == "warc" and args.list:
        options += ["--list", ship(spark, args.list)]
    if args.mode == "warc" and args.date:
        options += ["--date", args.date]
    return options


def publish(spark: SparkSession, results: DataFrame, out: Folder) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        assemble(results.toLocalIterator(), folder)
        for table in (folder / "tables").glob("*.parquet"):
            out.put(table, f"work/{table.name}")
            writer = spark.read.parquet(out / f"work/{table.name}").write
            columns = PARTITION_COLUMNS.get(table.stem, [])
            writer.parquet(out / f"dataset/{table.stem}", "overwrite", columns, "zstd")
        shutil.rmtree(folder / "tables")
        for path in folder.rglob("*"):
            if path.is_file():
                out.put(path, path.relative_to(folder).as_posix())
        out.delete("work")
        (folder / "_SUCCESS").touch()
        out.put(folder / "_SUCCESS", "_SUCCESS")


def job(spark: SparkSession, args: Namespace) -> None:
    out = Folder(spark, args.out)
    # What is asked of the merge may change between tries; what the parts hold may not.
    inputs = (
        ("mode", "list", "shards", "options", "exclude") if args.mode == "survey" else ("paths",)
    )
    claim(spark, out, {name: getattr(args, name) for name in inputs})
    binary = ship(spark, args.binary)
    last_step = partial(merge, binary, merge_options(spark, args), args.with_store)
    if not out.has("parts/_SUCCESS"):
        parts = survey_parts if args.mode == "survey" else warc_parts
        save(spark, parts(spark, binary, args), out / "parts")
    merged = load(spark, out / "parts").coalesce(1).rdd.mapPartitions(last_step)
    save(spark, merged, out / "work/results")
    publish(spark, load(spark, out / "work/results"), out)
    print(out / "report.html")


def cause(error: Exception) -> str:
    """Spark wraps a task's failure in stack traces, which its own log has shown already."""
    text = str(error.java_exception if isinstance(error, Py4JJavaError) else error)
    ours = re.search(r"robocensus exited with -?\d+: .*", str(error))
    return ours[0] if ours else text.strip().partition("\n\tat ")[0]


def parser() -> ArgumentParser:
    common = ArgumentParser(add_help=False)
    common.add_argument("--out", required=True, help="an empty folder that all executors can reach")
    common.add_argument("--binary", required=True, help="robocensus, built for the executors")
    common.add_argument("--no-effects", action="store_true", help="leave out crawlers' verdicts")
    common.add_argument(
        "--with-store", action="store_true", help=f"also copy out {STORE}, through the driver"
    )
    top = ArgumentParser(description=__doc__)
    modes = top.add_subparsers(dest="mode", required=True)

    survey = modes.add_parser("survey", parents=[common], help="survey a list in shards")
    survey.add_argument("list", help="a ranked list")
    survey.add_argument("--shards", type=int, required=True, help="how many can run at once")
    survey.add_argument("--exclude", help="domains and address ranges to leave alone")
    survey.add_argument(
        "--options", default="", help="for `robocensus survey`, as in --options='--contact URL'"
    )

    warc = modes.add_parser("warc", parents=[common], help="analyse WARC files")
    warc.add_argument("paths", nargs="+", help="files, folders or patterns")
    warc.add_argument("--list", help="a ranked list to join")
    warc.add_argument("--date", help="the date to record")
    return top


def main() -> int:
    args = parser().parse_args()
    if args.mode == "survey" and args.shards < 1:
        parser().error("--shards must be 1 or more")
    builder = SparkSession.builder.appName(f"robocensus {args.mode}")
    # A speculative copy of a task would visit its sites twice.
    builder = builder.config("spark.speculation", "false")
    # The default batch of 4,096 rows would hold as many mebibytes.
    builder = builder.config("spark.sql.parquet.columnarReaderBatchSize", "32")
    builder = builder.config(
        "spark.hadoop.mapreduce.fileoutputcommitter.marksuccessfuljobs", "true"
    )
    with builder.getOrCreate() as spark:
        try:
            job(spark, args)
        except (JobError, Py4JJavaError, PySparkException) as error:
            print(f"error: {cause(error)}", file=sys.stderr)
            return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
