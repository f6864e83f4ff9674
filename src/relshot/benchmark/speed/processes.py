"""Time a whole relshot process. Linux and macOS only."""

import os
import subprocess
import sys
import time

RELSHOT = [sys.executable, "-m", "relshot"]


def process_cost(*arguments: object) -> tuple[float, float]:
    """A process's seconds and its peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [*RELSHOT, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"relshot {arguments[0]} failed")
    unit = 1 if sys.platform == "darwin" else 1024
    return time.perf_counter() - start, usage.ru_maxrss * unit / 1e6
