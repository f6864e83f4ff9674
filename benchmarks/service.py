"""python -m benchmarks.service DATA: `relshot serve` under load, and the time of a refit.

Run it on an idle Linux machine. It talks only to its own server, on loopback.
"""

import json
import re
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from statistics import median

import httpx
import typer

from benchmarks.trials import TASKS, as_table, fewrel, row, task
from relshot import Extractor, write
from relshot.benchmark.speed.processes import RELSHOT, process_cost
from relshot.teaching import Teacher

_CLIENTS, _BATCH = 16, 4  # and documents a request


def _load(data: Path, scratch: Path, seconds: int) -> None:
    documents = [d.to_dict() for name in TASKS[:5] for d in task(data, name, "test")[1]]
    saved, source, out = (scratch / name for name in ("x.relshot", "in.jsonl", "out.jsonl"))
    process_cost("fit", data / "tasks/music/examples-0.jsonl", "-o", saved)
    write(documents, source)
    spent = process_cost("extract", source, "--extractor", saved, "-o", out).seconds
    expected = [json.loads(line) for line in out.read_bytes().splitlines()]
    command = [*RELSHOT, "serve", "--extractor", saved, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        address, turns = server.stderr.readline().split()[2], count(0, _BATCH)
        start = time.perf_counter()

        def client(_: int) -> list[bool]:
            right = []
            with httpx.Client(base_url=address, timeout=60, trust_env=False) as own:
                while time.perf_counter() < start + seconds:
                    part = slice(first := next(turns) % (len(documents) - _BATCH), first + _BATCH)
                    answer = own.post("/extract", json={"documents": documents[part]})
                    right.append(answer.json().get("documents") == expected[part])
            return right

        try:
            with ThreadPoolExecutor(_CLIENTS) as clients:
                running, memory = clients.map(client, range(_CLIENTS)), []
                for _ in range(4):
                    time.sleep(seconds / 4)
                    status = Path(f"/proc/{server.pid}/status").read_text()
                    memory.append(int(re.search(r"VmRSS:\s*(\d+)", status)[1]) // 1000)
                right = [answer for own in running for answer in own]
        finally:
            server.terminate()
        served = _BATCH * len(right) / (time.perf_counter() - start)
    row("Sentences a second: command line, service", len(documents) / spent, served)
    row("Requests, and wrong or failed ones", len(right), right.count(False))
    row("MB after each quarter", *memory)


def _refit(data: Path) -> None:
    pools = list(fewrel(data, "fewrel-val")[0].values())[:10]
    teacher = Teacher.of(Extractor.fit(as_table([d for pool in pools for d in pool[:50]])), 2)
    decisions, times = as_table([pool[50] for pool in pools]), []
    for number in range(len(decisions)):
        start = time.perf_counter()
        teacher.fit(decisions[: number + 1], quick=True)
        times.append(time.perf_counter() - start)
    row(
        "Seconds to refit 500 examples: the first time, then",
        f"{times[0]:.2f}",
        f"{median(times[1:]):.2f}",
    )


def main(data: Path, seconds: int = 60) -> None:
    if seconds:
        with tempfile.TemporaryDirectory() as scratch:
            _load(data, Path(scratch), seconds)
    _refit(data)


if __name__ == "__main__":
    typer.run(main)
