"""Runs a command as a process of its own, and prints Markdown tables."""

import json
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
Command = Sequence[str | Path]


@dataclass(frozen=True, order=True)
class Run:
    seconds: float
    megabytes: float
    printed: bytes
    # False if the command was stopped, so that `seconds` is only a lower bound.
    finished: bool = True

    def report(self) -> Any:
        """The JSON on the last line that the command printed."""
        return json.loads(self.printed.splitlines()[-1])

    def cells(self) -> list[str]:
        return [figure(self.seconds), figure(self.megabytes)]

    def ratio(self, peer_seconds: float) -> str:
        return f"**{figure(peer_seconds / self.seconds)}**"


def run_once(command: Command, folder: Path, threads: int, limit: float = 86400) -> Run:
    """Raises CalledProcessError if the command fails within `limit` seconds."""
    pools = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "TF_NUM_INTRAOP_THREADS"]
    environment = os.environ | dict.fromkeys(pools, str(threads))
    with tempfile.TemporaryFile() as printed, tempfile.TemporaryFile() as messages:
        start = time.perf_counter()
        child = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=printed, stderr=messages
        )
        timer = threading.Timer(limit, child.kill)
        timer.start()
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        timer.cancel()
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != 0 and seconds < limit:
            messages.seek(0)
            os.write(2, messages.read())
            raise subprocess.CalledProcessError(child.returncode, command)
        printed.seek(0)
        return Run(seconds, usage.ru_maxrss / 1024, printed.read(), child.returncode == 0)


def best_run(command: Command, folder: Path, threads: int, limit: float = 86400) -> Run:
    """The best of up to five runs, as many as start within two seconds."""
    runs: list[Run] = []
    while len(runs) < 5 and sum(run.seconds for run in runs) < 2:
        runs.append(run_once(command, folder, threads, limit))
    return min(runs)


def figure(value: float) -> str:
    """Two significant digits, and never an exponent."""
    return f"{value:,.0f}" if value >= 9.95 else f"{value:#.2g}"


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    print_row(*columns)
    print("|---" * len(columns) + "|")


def print_grid(title: str, columns: Iterable[str], rows: dict[str, list[str]]) -> None:
    print_header(title, "", *columns)
    for name, cells in rows.items():
        if any(cells):
            print_row(name, *cells)
