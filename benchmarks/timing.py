"""What one `handrail` command costs."""

import os
import subprocess
import sys
import time
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    cpu_seconds: float
    seconds: float
    megabytes: list[float]
    """Resident memory, ten times a second."""


def handrail(*arguments: object, cores: int = 1) -> Cost:
    """The whole command, start-up included, held to so many cores."""
    command = [sys.executable, "-m", "handrail", *map(str, arguments)]
    every_core = os.sched_getaffinity(0)
    # The child inherits this. With preexec_fn, its time would include a fork of this large process.
    os.sched_setaffinity(0, sorted(every_core)[:cores])
    started, memory = time.perf_counter(), []
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    os.sched_setaffinity(0, every_core)
    watched, ticks = psutil.Process(child.pid), 0
    while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
        if ticks % 10 == 0:
            memory.append(watched.memory_info().rss / 1e6)
        ticks += 1
        time.sleep(0.01)
    if ended[1]:
        sys.exit(f"{' '.join(command[2:])} failed")
    return Cost(ended[2].ru_utime + ended[2].ru_stime, time.perf_counter() - started, memory)
