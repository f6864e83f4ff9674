"""Turn the evidence for a relation into the chance that it is right."""

import numpy as np

from relshot.arrays import Floats

THRESHOLD = 0.25

# For each kind of evidence, its weight in the log odds with one example and with very many.
# `python -m benchmarks.calibrate` chooses them.
WEIGHTS = {
    "margin": (1.45, 0.20),
    "rivals": (0.00, -1.00),
    "reverse": (-0.25, -0.33),
    "likeness": (3.75, 2.34),
    "named": (3.97, 0.00),
    "named only": (-7.64, 2.80),
    "described": (2.79, -1.18),
    "types seen": (0.71, -0.28),
    "close": (0.04, 0.05),
    "stated": (0.22, 0.00),
    "denied": (-2.00, -2.00),
    "entities": (0.05, 0.77),
    "found": (-0.34, 0.28),
    "examples": (-2.19, 0.14),
    "relations": (-0.46, -0.33),
    "unlisted": (1.74, 0.24),
    "constant": (-1.47, 0.57),
    "outshone": (-1.43, -0.13),
    "outlinked": (-0.44, -0.25),
}


def scarcity(n_examples: float) -> float:
    """1 for a single example of a relation in all, falling towards 0."""
    return float(n_examples**-0.5)


def evidence_weights(n_examples: float) -> Floats:
    few, many = np.array(list(WEIGHTS.values()), dtype=np.float32).T
    weights: Floats = many + scarcity(n_examples) * (few - many)
    return weights
