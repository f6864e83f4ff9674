"""A language model's accuracy on the episodes that the other methods get."""

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np

from relshot.benchmark.accuracy import Record, summary
from relshot.benchmark.contenders import contenders
from relshot.benchmark.llm.models import LanguageModel
from relshot.benchmark.llm.questions import Shown, parse, question
from relshot.encoding.inputs import InputSettings
from relshot.encoding.manifest import FilterSettings
from relshot.encoding.meanings import meanings
from relshot.evaluation.episodes import Episodes, Sampler, Shape
from relshot.evaluation.pairsets import PairSet
from relshot.evaluation.scorers import episode_prompts
from relshot.evaluation.trials import series
from relshot.parallel import Progress

_CLEARRE = InputSettings(similar_names=True, random_names=1)


class Questioner:
    """It asks about each episode's first query. `small` serves ClearRE's feature filter."""

    def __init__(self, pairs: PairSet, rich: bool, threads: int) -> None:
        self._instances, self._labels, self._rich = pairs.instances, pairs.labels, rich
        self._meanings = meanings([label.text for label in pairs.labels]) if rich else None
        self._scorer = (
            contenders(["small"], False, None, threads)[0].scorer(pairs) if rich else None
        )

    def __call__(self, episodes: Episodes) -> Iterator[tuple[str, list[str]]]:
        """Each question, and the names of its episode's relations."""
        for relations, support, queries in zip(
            episodes.relations, episodes.support, episodes.queries, strict=True
        ):
            labels = [self._labels[n] for n in relations]
            texts = None if self._meanings is None else self._meanings[relations]
            centres = None
            if self._scorer:
                centres = np.array([self._scorer.vectors(shots).mean(axis=0) for shots in support])
            prompts = episode_prompts(labels, support, FilterSettings().k, _CLEARRE, texts, centres)
            shown = [
                Shown(self._instances[index], labels[place // support.shape[1]].name, prompt)
                for place, (index, prompt) in enumerate(prompts)
            ]
            names = [label.name for label in labels]
            options = np.random.default_rng([1, *support.ravel()]).permutation(len(names))
            query = self._instances[queries[0]]
            yield question(shown, query, [names[n] for n in options], self._rich), names


def measure(
    model: LanguageModel,
    pairs: PairSet,
    shape: Shape,
    prompt: str,
    episodes: int,
    threads: int,
    progress: Progress,
) -> Record:
    """A reply that names no option, or several, is wrong."""
    sampler, ask = Sampler(pairs, shape), Questioner(pairs, prompt == "enriched", threads)
    right, unparsed, versions = [], 0, set()
    for block in series(sampler, episodes, (0, 0)):
        for (text, names), gold in zip(ask(block), sampler.gold(block)[:, 0], strict=True):
            reply = model(text)
            chosen = parse(reply.text, names)
            right.append(100.0 * (chosen == gold))
            unparsed += chosen is None
            versions.add(reply.version)
            progress(len(right), episodes)
    record = {"set": pairs.name, **asdict(shape), "model": ", ".join(sorted(versions)), "seen": {}}
    return record | {"prompt": prompt, "unparsed": unparsed} | summary(np.array([right]))
