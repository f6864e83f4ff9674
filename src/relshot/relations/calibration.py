"""Turn the evidence for a relation into the chance that it is right."""

import numpy as np

from relshot.arrays import Floats

THRESHOLD = 0.25

# For each kind of evidence, its weight in the log odds with one example and with very many.
# `python -m benchmarks.calibrate` chooses them.
WEIGHTS = {
    "margin": (1.43, 0.20),
    "rivals": (0.00, -1.03),
    "reverse": (-0.26, -0.35),
    "likeness": (4.12, 2.03),
    "named": (4.28, 0.35),
    "named only": (-8.04, 2.83),
    "described": (2.91, -2.20),
    "types seen": (0.76, -0.28),
    "close": (0.04, 0.05),
    "stated": (0.22, 0.00),
    "denied": (-2.00, -2.00),
    "entities": (0.02, 0.78),
    "found": (-0.39, 0.29),
    "examples": (-2.36, 0.08),
    "relations": (0.19, -0.37),
    "unlisted": (-0.25, 0.48),
    "constant": (-1.63, 0.86),
    "outshone": (-1.33, -0.13),
    "outlinked": (-0.44, -0.26),
}


def scarcity(n_examples: float) -> float:
    """1 for a single example of a relation in all, falling towards 0."""
    return float(n_examples**-0.5)


def evidence_weights(n_examples: float) -> Floats:
    few, many = np.array(list(WEIGHTS.values()), dtype=np.float32).T
    weights: Floats = many + scarcity(n_examples) * (few - many)
    return weights
