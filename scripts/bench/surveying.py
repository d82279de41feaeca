"""The parts of the benchmark that survey a lab."""

import json
import re
import shlex
import subprocess
from argparse import Namespace
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from harness import UNLIMITED_IP_RATE, Lead, binary, build_lab, heading, lab, table

Row = dict[str, Any]

OURS, WITH_EFFECTS, DEFAULT_RATES = "robocensus", "with effects", "at default rates"
TUNED_PEER = "reqwest-x25519"
SETTINGS = {
    OURS: f"--no-effects --ip-rate {UNLIMITED_IP_RATE}",
    WITH_EFFECTS: f"--ip-rate {UNLIMITED_IP_RATE}",
    DEFAULT_RATES: "--no-effects",  # last, so that the lab's log is of this run
}
DEFAULT_IP_RATE = 20
# A site that never answers is given 10 s, then 10 s on port 80, and later a second try.
TIME_OUTS_S = 3 * 10
# The kinds of `wild` site whose file a client with no fallback or retry reads too.
READ_BY_ALL = "plain,to_www,to_other_domain,to_shared_host,empty,oversize"
LINKS = {
    "80 ms": "--round-trip=80",
    "80 ms, 1% loss": "--round-trip=80 --loss=1",
    "80 ms, 2 Mbit/s down, 0.5 up, a 1.5 s queue": "--round-trip=80 --down=2 --up=0.5",
}
# Whose code a symbol is. The first match counts.
OWNERS = {
    "Kernel": r"^\[k\]",
    "Cryptography (aws-lc)": r"aws_lc|25519|nistz256|p384|jent_|rol64",
    "TLS (rustls)": r"rustls|webpki",
    "HTTP (reqwest, hyper)": r"reqwest|hyper|http::|httparse|tower",
    "Runtime (tokio)": r"tokio|futures|mio::",
    "Allocating and copying, for all of these": r"mi_|alloc|free|mem(move|cpy|set|cmp)",
    "DNS, limits, gzip, lint, the store, the report and the rest": r"",
}


def race(
    args: Namespace, web: Path, *more: str, settings: Iterable[str] = SETTINGS
) -> dict[str, Row]:
    survey = f'{shlex.quote(str(binary()))} survey "$LAB_LIST" --allow-private --out "$LAB_OUT"'
    options = [f"--also={name}=exec {survey} {SETTINGS[name]}" for name in settings]
    options += more
    if args.peers is not None:
        options.append(f"--peers={args.peers}")
    rows = json.loads(lab("bench", web, "--pin", "--json", "--rounds", args.rounds, *options))
    return {row["name"]: row for row in rows}


def print_race(rows: dict[str, Row]) -> None:
    def rate(name: str) -> int:
        return int(rows[name]["sites_per_cpu_s"])

    def cells(name: str) -> list[str]:
        row = rows[name]
        return [
            f"{OURS}, {name}" if name in (WITH_EFFECTS, DEFAULT_RATES) else name,
            f"{row['sites_ok']:,}",
            f"{row['wall_s']:.1f}",
            f"{row['cpu_s']:.2f}",
            f"{rate(name):,}",
            row["peak_rss_mib"],
            f"{rate(OURS) / rate(name):.2f}x" if rate(name) else "-",
        ]

    peers = sorted(rows.keys() - SETTINGS.keys(), key=rate, reverse=True)
    header = ["Crawler", "Right bodies", "Wall s", "CPU s", "Per CPU s", "Peak MiB", "Our lead"]
    table(header, map(cells, [*(name for name in SETTINGS if name in rows), *peers]))


def leads(work: str, rows: dict[str, Row]) -> list[Lead]:
    """Our leads over the best stock peer and over the tuned one, in right bodies per CPU second."""

    def cost(run: Row) -> float:
        return float(run["cost"]["cpu_s"] / max(run["sites_ok"], 1))

    def lead(peer: str) -> Lead:
        rounds = zip(rows[OURS]["runs"], rows[peer]["runs"], strict=True)
        return Lead(work, peer, [cost(theirs) / cost(ours) for ours, theirs in rounds])

    stock = sorted(rows.keys() - {*SETTINGS, TUNED_PEER}, key=lambda n: rows[n]["sites_per_cpu_s"])
    return [lead(peer) for peer in (*stock[-1:], TUNED_PEER) if peer in rows]


def survey_part(profile: str, args: Namespace, work: Path) -> list[Lead]:
    sites = getattr(args, f"{profile}_sites")
    heading(f"`{profile}`, {sites:,} sites, medians of {args.rounds}")
    web = build_lab(args, profile, sites, work / profile)
    rows = race(args, web)
    print_race(rows)
    found = leads(f"Survey, `{profile}`", rows)

    busiest = json.loads(lab("audit", web, "--json"))["most_in_all_to_address"]["value"]
    forced = {
        f"Forced by the busiest address ({busiest} requests)": (busiest - 1) / DEFAULT_IP_RATE
    }
    if profile == "wild":
        forced["Forced by a time-out, its fallback and its second try"] = TIME_OUTS_S
    walls = forced | {"Actual": rows[DEFAULT_RATES]["wall_s"]}
    table(["Wall time at default rates", "s"], ([name, f"{s:.1f}"] for name, s in walls.items()))

    if profile == "clean":
        cost, least = rows[OURS]["cpu_s"] / sites * 1e6, floor_of(web)["total"]
        print(f"{cost:.0f} µs a site, {cost / least:.2f} times the floor of {least:.0f} µs.\n")
    else:
        heading("The same, on the kinds of site that every crawler reads")
        rows = race(args, web, f"--kinds={READ_BY_ALL}", settings=[OURS])
        print_race(rows)
        found += leads("Survey, `wild`, the kinds that both read", rows)
    return found


def link_part(args: Namespace, work: Path) -> None:
    """Every `clean` site has a file, so each one that is not read is a wrong outcome."""
    web = build_lab(args, "clean", args.link_sites, work / "link")
    heading(f"`clean`, {args.link_sites:,} sites, over a link, one round")
    lines = []
    for link, flags in LINKS.items():
        rows = race(args, web, "--rounds=1", *flags.split(), settings=[OURS, DEFAULT_RATES])
        for name, row in rows.items():
            crawler = f"{OURS}, {name}" if name == DEFAULT_RATES else name
            wrong = args.link_sites - row["sites_ok"]
            lines.append([link, crawler, f"{row['wall_s']:.1f}", f"{wrong:,}"])
    table(["Link", "Crawler", "Wall s", "Wrong outcomes"], lines)


def profile_part(args: Namespace, work: Path) -> None:
    """Shows how much of a site's cost lies in the kernel and the libraries. Needs `perf`."""
    web, data = build_lab(args, "clean", args.clean_sites, work / "profile"), work / "perf.data"
    heading(f"Where the time goes, `clean`, {args.clean_sites:,} sites")
    survey = [binary(), "survey", web / "list.csv", "--allow-private", "--out", work / "profiled"]
    record = ["perf", "record", "--quiet", "--output", data]
    lab("run", web, "--pin", "--", *record, *survey, *SETTINGS[OURS].split())
    report = ["perf", "report", "--stdio", "--show-nr-samples", "--sort=symbol", f"--input={data}"]
    lines = subprocess.run(report, capture_output=True, text=True, check=True).stdout
    samples: Counter[str] = Counter()
    for count, symbol in re.findall(r"% +(\d+) +(\[.*)", lines):
        owner = next(name for name, pattern in OWNERS.items() if re.search(pattern, symbol))
        samples[owner] += int(count)
    shares = ([name, f"{samples[name] / samples.total():.1%}"] for name in OWNERS)
    table(["Code", "Share of CPU time"], shares)


def floor_of(web: Path) -> dict[str, float]:
    parts: dict[str, float] = json.loads(lab("floor", web, "--pin", "--json"))
    return parts


def floor_part(args: Namespace, work: Path) -> None:
    heading("The floor")
    print(lab("floor", build_lab(args, "clean", 1, work / "floor"), "--pin"))
