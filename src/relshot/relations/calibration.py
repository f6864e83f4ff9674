"""Turn the evidence for a relation into the chance that it is right."""

import numpy as np

from relshot.arrays import Floats

THRESHOLD = 0.2

# For each kind of evidence, its weight in the log odds with one example and with very many.
# `python -m benchmarks.calibrate` chooses them.
WEIGHTS = {
    "margin": (2.24, 0.22),
    "rivals": (-0.14, -1.12),
    "reverse": (-0.04, -0.48),
    "likeness": (1.64, 1.70),
    "named": (2.0, 0.2),
    "named only": (0.0, 0.0),
    "described": (0.0, 0.0),
    "close": (0.2, 0.06),
    "stated": (0.31, 0.11),
    "denied": (-2.00, -2.00),
    "entities": (0.36, 0.82),
    "found": (0.79, 0.34),
    "examples": (-0.61, 0.08),
    "relations": (3.56, 0.19),
    "constant": (0.56, -2.41),
    "outshone": (-0.5, -0.3),
}


def scarcity(n_examples: float) -> float:
    """1 for a single example of a relation in all, falling towards 0."""
    return float(n_examples**-0.5)


def evidence_weights(n_examples: float) -> Floats:
    few, many = np.array(list(WEIGHTS.values()), dtype=np.float32).T
    weights: Floats = many + scarcity(n_examples) * (few - many)
    return weights
