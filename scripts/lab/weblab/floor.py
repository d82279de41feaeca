"""`lab floor`: the CPU time that any client must spend on a site of the lab's mix."""

import subprocess
from collections.abc import Callable, Iterator

from weblab import LabError, dns, nginx, peers
from weblab.model import SHAPES, Shape
from weblab.servers import on_cores


def time_steps(cores: frozenset[int]) -> dict[str, float]:
    """Microseconds for each step that peers/rust/src/bin/floor.rs times."""
    program = peers.rust_program("floor")
    if not program.exists():
        raise LabError("the floor is not built; run `lab setup --peers` with cargo on the PATH")
    servers = [f"{ip}:{port}" for ip, port in (nginx.READY, dns.ADDRESS)]
    output = subprocess.check_output([*on_cores(cores), program, *servers], text=True)
    return {step: float(cost) for step, cost in map(str.split, output.splitlines())}


def weigh(steps: dict[str, float]) -> dict[str, float]:
    """An intermediate's signature is left out, since a client can remember it."""

    def over_the_mix(key: Callable[[Shape], str]) -> float:
        return sum(steps[key(shape)] * shape.percent / 100 for shape in SHAPES)

    parts = {
        "X25519 key generation and agreement": steps["x25519"],
        "the leaf's signature": over_the_mix(lambda shape: shape.intermediate),
        "CertificateVerify": over_the_mix(lambda shape: shape.leaf),
        "TCP connect, one request, close": steps["tcp"],
        "one DNS exchange over UDP": steps["dns"],
    }
    return parts | {"total": sum(parts.values())}


def describe(parts: dict[str, float]) -> Iterator[str]:
    yield "| unavoidable for each site | µs |"
    yield "|---|--:|"
    for name, cost in parts.items():
        yield f"| {name} | {cost:.0f} |"
