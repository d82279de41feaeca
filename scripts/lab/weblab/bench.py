"""`lab bench`: runs crawlers against the same servers and compares their cost."""

import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import median_low

from weblab import sandbox, score, truth
from weblab.bodies import kept_sha256
from weblab.layout import LabDir
from weblab.measure import Cost, Job, measure
from weblab.model import Outcome
from weblab.servers import Cores, Servers
from weblab.truth import Truth

_RUN_LIMIT_S = 1800


@dataclass(frozen=True)
class Run:
    sites_ok: int
    cost: Cost


@dataclass(frozen=True)
class Row:
    """Medians over one crawler's runs."""

    name: str
    sites_ok: int
    wall_s: float
    cpu_s: float
    sites_per_cpu_s: int
    peak_rss_mib: int
    against_first: float | None  # CPU per right body, over the first crawler's in the same round
    runs: list[Run]


@dataclass(frozen=True)
class Method:
    cores: Cores
    rounds: int
    concurrency: int
    together: bool  # at the same moment, so that the machine's moods fall on all alike


def bench(
    lab: LabDir, truths: list[Truth], commands: dict[str, list[str]], method: Method
) -> list[Row]:
    servers = Servers(lab, method.cores.servers)
    site_list = lab.run / "list.csv"
    truth.write_list(site_list, truths)
    environment = sandbox.environment(lab)
    environment |= {"LAB_LIST": str(site_list), "LAB_CONCURRENCY": str(method.concurrency)}

    heats = [commands] if method.together else [dict([entry]) for entry in commands.items()]
    runs: dict[str, list[Run]] = {name: [] for name in commands}
    for round_ in range(1, method.rounds + 1):
        for heat in heats:
            servers.reset()
            results = _race(list(heat.values()), environment, method.cores.client, truths)
            servers.settle()
            for name, run in zip(heat, results, strict=True):
                runs[name].append(run)
                progress = f"{run.sites_ok} ok, {run.cost.cpu_s} CPU s, exit {run.cost.exit_status}"
                print(f"round {round_}, {name}: {progress}", file=sys.stderr)
    first = next(iter(runs.values()))
    return [_summarise(name, group, first) for name, group in runs.items()]


def describe(rows: list[Row]) -> Iterator[str]:
    yield "| crawler | sites ok | wall s | CPU s | ok sites per CPU s | peak RSS MiB | cost |"
    yield "|---|--:|--:|--:|--:|--:|--:|"
    for row in rows:
        ratio = "-" if row.against_first is None else f"{row.against_first:.3f}"
        yield (
            f"| {row.name} | {row.sites_ok} | {row.wall_s:.1f} | {row.cpu_s:.2f} "
            f"| {row.sites_per_cpu_s} | {row.peak_rss_mib} | {ratio} |"
        )


def _race(
    commands: list[list[str]],
    environment: dict[str, str],
    cores: frozenset[int],
    truths: list[Truth],
) -> list[Run]:
    bound = ["timeout", "--foreground", "-k", "10", str(_RUN_LIMIT_S)]
    with ExitStack() as stack:
        # In memory, so that the disk is not part of the comparison.
        outs = [stack.enter_context(tempfile.TemporaryDirectory(dir="/dev/shm")) for _ in commands]
        jobs = [
            Job([*bound, *command], environment | {"LAB_OUT": out}, sys.stderr.fileno())
            for command, out in zip(commands, outs, strict=True)
        ]
        costs = measure(jobs, cores)
        if any(cost.exit_status == 128 + signal.SIGINT for cost in costs):
            raise KeyboardInterrupt
        return [
            Run(_sites_ok(truths, Path(out)), cost) for out, cost in zip(outs, costs, strict=True)
        ]


def _sites_ok(truths: list[Truth], out: Path) -> int:
    """Counts the right bodies, given in sites.csv or as files in bodies/ named by domain."""
    if (out / "sites.csv").exists():
        hashes = {row.domain: row.body_sha256 for row in score.read_results(out / "sites.csv")}
    else:
        hashes = {path.name: kept_sha256(path.read_bytes()) for path in out.glob("bodies/*")}
    return sum(t.outcome == Outcome.OK and hashes.get(t.domain) == t.body_sha256 for t in truths)


def _summarise(name: str, runs: list[Run], first: list[Run]) -> Row:
    ratios = [
        run.cost.cpu_s * control.sites_ok / (control.cost.cpu_s * run.sites_ok)
        for run, control in zip(runs, first, strict=True)
        if run.sites_ok and control.sites_ok and control.cost.cpu_s
    ]
    sites_ok = median_low(run.sites_ok for run in runs)
    cpu_s = median_low(run.cost.cpu_s for run in runs)
    return Row(
        name=name,
        sites_ok=sites_ok,
        wall_s=median_low(run.cost.wall_s for run in runs),
        cpu_s=cpu_s,
        sites_per_cpu_s=round(sites_ok / cpu_s) if cpu_s else 0,
        peak_rss_mib=round(median_low(run.cost.peak_rss_kib for run in runs) / 1024),
        against_first=median_low(ratios) if ratios else None,
        runs=runs,
    )
