"""Turn the evidence for a relation into the chance that it is right."""

import numpy as np

from relshot.arrays import Floats

THRESHOLD = 0.25

# For each kind of evidence, its weight in the log odds with one example and with very many.
# `python -m benchmarks.calibrate` chooses them.
WEIGHTS = {
    "margin": (1.3, 0.43),
    "rivals": (0.0, -1.3),
    "reverse": (-0.4, -0.7),
    "likeness": (7.7, 1.9),
    "stated": (0.15, 0.2),
    "denied": (-0.6, -0.27),
    "entities": (1.0, 1.0),
    "found": (0.0, 0.0),
    "examples": (-0.07, -0.07),
    "relations": (1.0, 1.0),
    "constant": (-3.0, -3.1),
}


def scarcity(n_examples: float) -> float:
    """1 for a single example of a relation in all, falling towards 0."""
    return float(n_examples**-0.5)


def evidence_weights(n_examples: float) -> Floats:
    few, many = np.array(list(WEIGHTS.values()), dtype=np.float32).T
    weights: Floats = many + scarcity(n_examples) * (few - many)
    return weights
