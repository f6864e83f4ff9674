"""Time a whole process. Linux and macOS only."""

import json
import os
import subprocess
import sys
import tempfile
import time
from typing import Any, NamedTuple

from relshot.errors import RelshotError

RELSHOT = [sys.executable, "-m", "relshot"]


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """At its peak."""


def process_cost(*arguments: object) -> Cost:
    return _run([*RELSHOT, *map(str, arguments)])[0]


def child(module: str, job: str, *arguments: object) -> Any:
    """What a function of a neighbouring module returns in a process of its own."""
    code = (
        "import importlib, json, sys; module, job, *given = sys.argv[1:]; "
        "print(json.dumps(getattr(importlib.import_module(module), job)(*given)))"
    )
    command = [sys.executable, "-c", code, f"{__package__}.{module}", job, *map(str, arguments)]
    return json.loads(_run(command)[1])


def _run(command: list[str]) -> tuple[Cost, bytes]:
    if not hasattr(os, "wait4"):
        raise RelshotError("The speed benchmark needs Linux or macOS.")
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=output, stderr=errors) as process:
            try:
                _, status, usage = os.wait4(process.pid, 0)
            except BaseException:
                process.terminate()
                raise
        seconds = time.perf_counter() - start
        if status:
            errors.seek(0)
            last = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise RelshotError(f"A timed run failed. {last.removeprefix('error: ')}")
        output.seek(0)
        unit = 1 if sys.platform == "darwin" else 1024
        return Cost(seconds, usage.ru_maxrss * unit / 1e6), output.read()
