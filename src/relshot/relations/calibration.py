"""Turn the evidence for a relation into the chance that it is right."""

import numpy as np

from relshot.arrays import Floats

THRESHOLD = 0.25

# For each kind of evidence, its weight in the log odds with one example and with very many.
# `python -m benchmarks.calibrate` chooses them.
WEIGHTS = {
    "margin": (1.11, 0.22),
    "rivals": (-0.89, -0.90),
    "reverse": (-0.36, -0.36),
    "likeness": (4.17, 2.27),
    "named": (3.72, 0.00),
    "named only": (-5.53, 2.74),
    "described": (1.23, -0.96),
    "types seen": (0.72, -0.27),
    "close": (0.03, 0.04),
    "stated": (0.21, 0.00),
    "denied": (-2.00, -2.00),
    "entities": (0.07, 0.79),
    "found": (-0.27, 0.28),
    "examples": (-1.79, 0.19),
    "relations": (0.04, -0.27),
    "unlisted": (0.76, 0.37),
    "constant": (-1.20, -0.02),
    "outshone": (-1.21, -0.14),
    "outlinked": (-0.45, -0.25),
}


def scarcity(n_examples: float) -> float:
    """1 for a single example of a relation in all, falling towards 0."""
    return float(n_examples**-0.5)


def evidence_weights(n_examples: float) -> Floats:
    few, many = np.array(list(WEIGHTS.values()), dtype=np.float32).T
    weights: Floats = many + scarcity(n_examples) * (few - many)
    return weights
