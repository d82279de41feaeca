"""The crawlers that the product is compared with. Their drivers are in peers/."""

import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from weblab.layout import SOURCE, cache

_DRIVERS = SOURCE / "peers"


@dataclass(frozen=True)
class Peer:
    program: Path  # the peer counts as installed when this exists
    command: list[str]


def rust_program(name: str) -> Path:
    return cache() / "target/release" / name


def installed() -> dict[str, list[str]]:
    return {name: peer.command for name, peer in _catalogue().items() if peer.program.exists()}


def _catalogue() -> dict[str, Peer]:
    """The `-conda` peers link a far newer and cheaper OpenSSL than Debian 12's."""

    def curl(program: Path) -> Peer:
        return Peer(program, ["sh", str(_DRIVERS / "curl.sh"), str(program)])

    def python(prefix: str, driver: str) -> Peer:
        program = cache() / prefix / "bin/python"
        return Peer(program, [str(program), "-B", str(_DRIVERS / driver)])

    reqwest = rust_program("peer-reqwest")
    return {
        "curl": curl(Path("/usr/bin/curl")),
        "curl-conda": curl(cache() / "conda/bin/curl"),
        "aiohttp": python("peers", "with_aiohttp.py"),
        "aiohttp-conda": python("conda", "with_aiohttp.py"),
        "scrapy": python("peers", "with_scrapy.py"),
        "reqwest": Peer(reqwest, [str(reqwest)]),
        "reqwest-x25519": Peer(reqwest, [str(reqwest), "--x25519-first"]),
    }


def install() -> None:
    """Installs the Python peers, and the others whose installer is at hand."""
    _run(sys.executable, "-m", "venv", cache() / "peers")
    _run(cache() / "peers/bin/pip", "install", "--quiet", "-r", _DRIVERS / "requirements.txt")
    if shutil.which("cargo"):
        where = (
            "--manifest-path",
            _DRIVERS / "rust/Cargo.toml",
            "--target-dir",
            cache() / "target",
        )
        # The same settings as ours, wherever this is run from.
        settings = ("--config", _DRIVERS.parents[2] / ".cargo/config.toml")
        _run("cargo", "build", "--release", "--locked", "--quiet", *where, *settings)
    if shutil.which("micromamba"):
        conda = cache() / "conda"
        if not conda.exists():
            packages = ("curl", "python=3.13", "pip")
            _run("micromamba", "create", "-qy", "-p", conda, "-c", "conda-forge", *packages)
        _run(conda / "bin/pip", "install", "--quiet", "aiodns", "aiohttp", "uvloop")


def _run(*command: str | Path) -> None:
    subprocess.run(command, check=True)
