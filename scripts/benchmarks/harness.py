"""Runs and times whole processes."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MIB = 1 << 20


@dataclass
class Job:
    command: list[str]
    stdin: Path
    status: int = 0


@contextmanager
def control_plane(folder: Path) -> Iterator[None]:
    """Makes a new API server on loopback the current cluster."""
    script = str(ROOT / "scripts/control-plane")
    try:
        os.environ["KUBECONFIG"] = subprocess.check_output([script, "start", str(folder)], text=True).strip()
        os.environ["KUBECACHEDIR"] = str(folder / "cache")
        yield
    finally:
        subprocess.run([script, "stop", str(folder)], check=False)


def kubectl(*words: str, text: str = "") -> None:
    subprocess.run(["kubectl", *words], input=text.encode(), check=True, stdout=subprocess.DEVNULL)


def seconds_for(job: Job) -> float:
    """One run, with stdin from a file and stdout to /dev/null."""
    files = [
        (os.POSIX_SPAWN_OPEN, 0, str(job.stdin), os.O_RDONLY, 0),
        (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
        (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
    ]
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawnp(job.command[0], job.command, os.environ, file_actions=files), 0)
    if os.waitstatus_to_exitcode(status) != job.status:
        sys.exit(f"bench: {' '.join(job.command)} failed on {job.stdin}")
    return time.perf_counter() - start


def race(jobs: list[Job], seconds: float = 12) -> list[float]:
    """Median milliseconds. The jobs take turns, so that a busy machine slows them all."""
    rounds: list[list[float]] = []
    deadline = time.monotonic() + seconds
    while len(rounds) < 6 or time.monotonic() < deadline:
        rounds.append([seconds_for(job) for job in jobs])
    return [statistics.median(times[1:]) * 1000 for times in zip(*rounds, strict=True)]


def peak_mib(job: Job) -> float:
    """Through a fresh shell, since a child's peak starts at the size of its parent."""
    report = "import os, sys; print(os.wait4(int(sys.argv[1]), 0)[2].ru_maxrss, file=sys.stderr)"
    script = f'input=$1; shift; (sleep 0.2; exec "$@" <"$input" >/dev/null 2>&1) & exec "$0" -c "{report}" $!'
    done = subprocess.run(
        ["sh", "-c", script, sys.executable, str(job.stdin), *job.command], capture_output=True, check=True
    )
    return int(done.stderr) / 1024
