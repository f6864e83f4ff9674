"""python -m benchmarks.streaming: `relshot convert` on each format, at two sizes."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import typer

from relshot.benchmark.speed.processes import process_cost

# Written by relshot and read back: the file's name, and the share of `size` that it gets.
_BOTH_WAYS = {
    "jsonl": ("a.jsonl.gz", 1),
    "csv": ("a.csv", 5),
    "parquet": ("a.parquet", 5),
    "xlsx": ("a.xlsx", 0.5),
    "label-studio": ("a.json", 1),
    "doccano": ("a.jsonl", 1),
    "brat": ("a", 0.2),
}


def _own(n: int) -> str:
    entities = [{"start": 0, "end": 3, "type": "person"}, {"start": 8, "end": 13, "type": "person"}]
    links = [{"head": 0, "tail": 1, "label": "met"}]
    text = f"Ann met Bo Li at the harbour office on day {n}."
    return json.dumps({"id": n, "text": text, "entities": entities, "relations": links}) + "\n"


def _read_only(name: str, size: int) -> Iterator[str]:
    for n in range(size):
        tokens = ["Ann", "met", "Bo", "Li", str(n)]
        ends = {"head_span": {"start": 0, "end": 3}, "child_span": {"start": 8, "end": 10}}
        instance = json.dumps({"tokens": tokens, "h": ["", "", [[0]]], "t": ["", "", [[2, 3]]]})
        things = [[{"sent_id": 0, "pos": [0, 1]}], [{"sent_id": 0, "pos": [2, 4]}]]
        sample = {
            "prodigy": {"text": f"Ann met Bo {n}", "relations": [ends | {"label": "met"}]},
            "crossre": {"sentence": tokens, "ner": [[0, 0, "a"], [2, 3, "a"]]},
            "dygie": {"sentences": [tokens], "relations": [[[0, 0, 2, 3, "met"]]]},
            "spert": {"tokens": tokens, "entities": [{"start": 0, "end": 1, "type": "a"}]},
            "opennre": {"token": tokens, "h": {"pos": [0, 1]}, "t": {"pos": [2, 4]}},
            "docred": {
                "sents": [tokens],
                "vertexSet": things,
                "labels": [{"h": 0, "t": 1, "r": "a"}],
            },
            "fewrel": ("," if n % 500 else ("]," if n else "{") + f'"r{n}": [')
            + instance
            + "]}" * (n == size - 1),
            "semeval": f'{n}\t"<e1>Ann</e1> met <e2>Bo</e2>."\nmet(e1,e2)\n',
            "pubtator": f"{n}|t|Ann met Bo\n{n}\t0\t3\tAnn\ta\tA\n{n}\t8\t10\tBo\ta\tB\n"
            f"{n}\tmet\tA\tB\n",
            "csv of documents": "text\n" * (not n) + f"Ann met Bo on day {n}.",
        }[name]
        yield (sample if isinstance(sample, str) else json.dumps(sample)) + "\n"


def _report(title: str, size: int, costs: list[tuple[float, float]]) -> None:
    (short, low), (long, high) = costs
    print(f"| {title} | {size:,} | {short:.1f} | {long:.1f} | {low:.0f} | {high:.0f} |", flush=True)


def main(size: int = 4_000, million: bool = True) -> None:
    print("| Format | Documents | Seconds | At ten times | Peak MB | At ten times |")
    with tempfile.TemporaryDirectory() as scratch:
        source, out = Path(scratch, "source.jsonl"), Path(scratch, "out.jsonl")

        def fill(path: Path, lines: Iterator[str]) -> Path:
            with path.open("w") as stream:
                stream.writelines(lines)
            return path

        if million:
            runs = (fill(source, map(_own, range(n))) for n in (100_000, 1_000_000))
            _report("JSON Lines", 100_000, [process_cost("convert", p, "-o", out) for p in runs])
        for to, (name, share) in _BOTH_WAYS.items():
            written, read, count = [], [], int(size * share)
            for n in (count, 10 * count):
                path = Path(scratch, f"{to}-{n}-{name}")
                written.append(
                    process_cost(
                        "convert", fill(source, map(_own, range(n))), "-o", path, "--to", to
                    )
                )
                read.append(process_cost("convert", path, "-o", out))
            _report(f"Writing {to}", count, written)
            _report(f"Reading {to}", count, read)
        names = "prodigy crossre dygie spert opennre docred fewrel semeval pubtator"
        for name in [*names.split(), "csv of documents"]:
            path = Path(scratch, "a.csv" if "csv" in name else "a.txt")
            runs = (fill(path, _read_only(name, n)) for n in (size, 10 * size))
            _report(f"Reading {name}", size, [process_cost("convert", p, "-o", out) for p in runs])


if __name__ == "__main__":
    typer.run(main)
