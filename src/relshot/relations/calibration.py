"""Turn the evidence for a relation into the chance that it is right."""

import numpy as np

from relshot.arrays import Floats

THRESHOLD = 0.2

# For each kind of evidence, its weight in the log odds with one example and with very many.
# `python -m benchmarks.calibrate` chooses them.
WEIGHTS = {
    "margin": (2.00, 0.22),
    "rivals": (-0.11, -1.13),
    "reverse": (-0.38, -0.46),
    "likeness": (1.86, 1.88),
    "stated": (0.32, 0.11),
    "denied": (-2.00, -2.00),
    "entities": (0.38, 0.84),
    "found": (0.98, 0.35),
    "examples": (-0.39, 0.12),
    "relations": (3.71, 0.20),
    "constant": (0.36, -2.72),
}


def scarcity(n_examples: float) -> float:
    """1 for a single example of a relation in all, falling towards 0."""
    return float(n_examples**-0.5)


def evidence_weights(n_examples: float) -> Floats:
    few, many = np.array(list(WEIGHTS.values()), dtype=np.float32).T
    weights: Floats = many + scarcity(n_examples) * (few - many)
    return weights
