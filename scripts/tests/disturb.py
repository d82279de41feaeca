"""Runs inside the lab, and gives a survey that it starts a hard time.

Usage: disturb.py SCENARIO LABDIR OUT SEED COMMAND...   (`--out` is added to COMMAND)
"""

import contextlib
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

scenario, lab, out, seed, *command = sys.argv[1:]
sites = len(Path(lab, "list.csv").read_text().splitlines())


def start(folder=out, **options):
    return subprocess.Popen([*command, "--out", folder], **options)


def requests():
    return Path(lab, "run/access.log").read_bytes().count(b"\n")


def await_a_quarter(survey):
    while requests() < sites / 4:
        assert survey.poll() is None, "the survey ended before it could be disturbed"
        time.sleep(0.02)


def kills():
    rng = random.Random(seed)
    for _ in range(20):
        survey = start()
        # Most kills wait for some progress; the others may fall while the store is being opened.
        goal, deadline = requests() + rng.randint(-sites // 80, sites // 20), time.monotonic() + 3
        while requests() < goal and time.monotonic() < deadline:
            time.sleep(0.02)
        time.sleep(rng.uniform(0, 0.7))
        survey.kill()
        assert survey.wait() == -signal.SIGKILL, "the survey ended by itself"
    assert requests() > sites / 10, "every kill came before the work began"
    return start().wait()


def few_descriptors():
    resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128))
    return start().wait()


def dns_outage():
    survey, group = start(), int(os.environ["LAB_DNS_GROUP"])
    await_a_quarter(survey)
    os.killpg(group, signal.SIGSTOP)
    time.sleep(20)
    before = requests()
    os.killpg(group, signal.SIGCONT)
    status = survey.wait()
    assert requests() - before > sites / 10, "the outage came too late to matter"
    return status


def full_disk():
    disk = Path(f"{out}-disk")
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=32m", "none", disk], check=True)
    survey = start(disk / "survey", stderr=subprocess.PIPE, text=True)
    await_a_quarter(survey)
    with contextlib.suppress(OSError):
        (disk / "ballast").write_bytes(bytes(32 << 20))
    message = survey.communicate()[1]
    assert survey.returncode == 2, message
    assert "full" in message or "space" in message, message
    subprocess.run(["mount", "-o", "remount,size=1g", disk], check=True)
    status = start(disk / "survey").wait()
    shutil.copytree(disk / "survey", out)
    return status


sys.exit(globals()[scenario]())
