"""`lab setup`: installs the servers and libraries that the lab drives."""

import contextlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from weblab import LabError
from weblab.layout import cache

_DAEMONS = ("nginx", "nsd")
_PACKAGES = (*_DAEMONS, "libnginx-mod-http-echo", "curl", "iproute2", "mount", "time", "util-linux")


def tool(name: str) -> str:
    """Finds a program, also where only root's PATH would look."""
    path = shutil.which(name, path=f"{os.environ.get('PATH', os.defpath)}:/usr/sbin:/sbin")
    if path is None:
        raise LabError(f"{name} is not installed; run `lab setup`")
    return path


def install() -> None:
    if missing := [package for package in _PACKAGES if not _installed(package)]:
        _apt_install(missing)
    venv = cache() / "venv"
    if not (venv / "bin/pip").exists():
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    pip = [str(venv / "bin/pip"), "--disable-pip-version-check", "--quiet"]
    subprocess.run([*pip, "install", "cryptography>=42"], check=True)


def _installed(package: str) -> bool:
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status}", package]
    return subprocess.run(query, capture_output=True, text=True).stdout == "installed"


def _apt_install(packages: list[str]) -> None:
    if os.geteuid() != 0:
        raise LabError(f"run `lab setup` once as root to install: {' '.join(packages)}")
    apt = ["apt-get", "-qq", "-o", "DPkg::Lock::Timeout=300"]
    subprocess.run([*apt, "update"], check=True)
    with _no_service_starts():
        subprocess.run(
            [*apt, "install", "--yes", "--no-install-recommends", *packages],
            env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"},
            check=True,
        )
    if Path("/run/systemd/system").exists():
        for daemon in set(_DAEMONS) & set(packages):  # nor at the next boot
            subprocess.run(["systemctl", "disable", daemon], check=True)


@contextlib.contextmanager
def _no_service_starts() -> Iterator[None]:
    """Debian starts a daemon on installing it, unless policy-rc.d exits with 101."""
    policy = Path("/usr/sbin/policy-rc.d")
    if policy.exists():  # the administrator's own policy stands
        yield
        return
    policy.write_text("#!/bin/sh\nexit 101\n")
    policy.chmod(0o755)
    try:
        yield
    finally:
        policy.unlink()
