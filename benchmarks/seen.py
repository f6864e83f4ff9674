"""python -m benchmarks.seen DATA: record the sentences that shaped `base`, `small` and the scores.

`relshot benchmark` flags a figure on any of them. Run this again after either is refitted.
"""

from pathlib import Path

import numpy as np
import typer

from benchmarks.trials import selection
from recipes.builtin.sources import public
from relshot.evaluation.seen import BUILT_IN, digest, write_seen


def main(data: Path) -> None:
    texts = {
        "training": {record["text"] for found in public(data).values() for record in found},
        "selection": {d.text for trial in selection(data) for d in trial.examples + trial.gold},
    }
    write_seen({use: np.array(list(map(digest, found))) for use, found in texts.items()}, BUILT_IN)


if __name__ == "__main__":
    typer.run(main)
