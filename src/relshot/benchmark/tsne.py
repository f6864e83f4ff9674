"""ClearRE's t-SNE figure: how well each model keeps similar relations apart."""

from collections.abc import Sequence
from typing import Any, BinaryIO

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from sklearn.manifold import TSNE
from sklearn.metrics import silhouette_score

from relshot import names
from relshot.benchmark.contenders import Contender
from relshot.encoding.meanings import meanings
from relshot.errors import InputError, printable, quoted
from relshot.evaluation.pairsets import PairSet

_RELATIONS, _INSTANCES, _PERPLEXITY = 5, 50, 30


def similar_sample(pairs: PairSet, wanted: Sequence[str], seed: int) -> PairSet:
    """Instances of the `wanted` relations, or of the five whose label texts are most alike."""
    numbers = {names.key(word): n for n, label in enumerate(pairs.labels) for word in label[:2]}
    if unknown := [name for name in wanted if names.key(name) not in numbers]:
        known = ", ".join(label.name for label in pairs.labels)
        raise InputError(f"{pairs.name} has no relation {quoted(unknown[0])}. It has {known}.")
    chosen = np.array([numbers[names.key(name)] for name in wanted])
    if not wanted:
        sizes = np.bincount(pairs.relations)
        full = np.flatnonzero(sizes >= min(_INSTANCES, np.sort(sizes)[-_RELATIONS:][0]))
        vectors = meanings([pairs.labels[number].text for number in full])
        groups = np.argsort(-vectors @ vectors.T, axis=1, kind="stable")[:, :_RELATIONS]
        chosen = full[groups[np.linalg.norm(vectors[groups].sum(axis=1), axis=1).argmax()]]
    kept = pairs.only(np.isin(pairs.relations, chosen))
    if not 2 <= len(kept.labels) < len(kept):
        raise InputError(f"{pairs.name}: the figure needs two relations with several pairs each.")
    return kept.sample(_INSTANCES, np.random.default_rng(seed))


def draw(
    contenders: Sequence[Contender], pairs: PairSet, seed: int, stream: BinaryIO, kind: str
) -> dict[str, Any]:
    """A panel for each model. Pairs are embedded as queries: label text would fake clusters."""
    models = []
    with rc_context({"text.parse_math": False}):
        figure = Figure((4.5 * len(contenders) + 2.5, 4.5), layout="constrained")
        for place, contender in enumerate(contenders, start=1):
            vectors = contender.scorer(pairs).vectors(np.arange(len(pairs)))
            silhouette = float(silhouette_score(vectors, pairs.relations, metric="cosine"))
            perplexity = min(_PERPLEXITY, (len(pairs) - 1) / 3)
            points = TSNE(perplexity=perplexity, random_state=seed).fit_transform(vectors)
            leaks = contender.leaks(pairs)
            title = f"{printable(contender.name)}: silhouette {silhouette:.2f}"
            title += "\n(it has seen some of these sentences)" * bool(leaks)
            axes = figure.add_subplot(1, len(contenders), place, title=title, xticks=[], yticks=[])
            dots = [axes.scatter(points[rows, 0], points[rows, 1], 14) for rows in pairs.members()]
            models.append({"model": contender.name, "silhouette": silhouette, "seen": leaks})
        shown = [printable(label.name) for label in pairs.labels]
        figure.legend(dots, shown, loc="outside right center", frameon=False)
        figure.savefig(stream, format=kind)
    relations = [label.name for label in pairs.labels]
    return {"version": 1, "set": pairs.name, "relations": relations, "models": models}
