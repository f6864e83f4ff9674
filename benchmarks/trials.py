"""The ways in which the benchmarks teach an extractor, and the data they do it with."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from unittest.mock import patch

from relshot import Document, Extractor, read
from relshot.encoding.encoder import Encoded, Encoder
from relshot.encoding.windows import Window
from relshot.evaluation.datasets import Datasets
from relshot.metrics import compare

TASKS = ("ai", "literature", "music", "politics", "science", "scierc", "fire", "semeval")
FIELDS = Path(__file__).with_name("fields")


@dataclass(frozen=True)
class Trial:
    group: str
    examples: list[Document]
    gold: list[Document]
    given: bool = True
    """Whether the extractor gets the gold entities."""
    schema: dict | None = None

    def fit(self, model: str, **options: object) -> Extractor:
        return Extractor.fit(self.examples, schema=self.schema, model=model, **options)

    def f1(self, extractor: Extractor) -> float:
        return compare(self.gold, extractor.extract(self.inputs))["f1"]

    @property
    def inputs(self) -> list[Document]:
        return [replace(d, entities=d.entities if self.given else None) for d in self.gold]


def row(*cells: object) -> None:
    """Print one row of a Markdown table."""
    shown = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(shown), "|", flush=True)


@contextmanager
def encoding_once() -> Iterator[None]:
    """Trials read the same sentences again and again. This takes a few gigabytes."""
    encode, known = Encoder.encode_all, {}

    def remembered(encoder: Encoder, window: Window) -> Encoded:
        if (key := (encoder, window.ids.tobytes())) not in known:
            [known[key]] = encode(encoder, [window])
        return replace(known[key], window=window)

    with patch.object(Encoder, "encode_all", lambda e, ws: [remembered(e, w) for w in ws]):
        yield


def task(data: Path, name: str, split: str) -> tuple[list[list[Document]], list[Document]]:
    """A task's three draws of examples, and its gold documents."""
    draws = [list(read(data / "tasks" / name / f"examples-{draw}.jsonl")) for draw in range(3)]
    return draws, list(read(data / "tasks" / name / f"{split}.jsonl"))


def field(name: str) -> dict[str, list[Document]]:
    """The sections of one of our own fields, `examples` first: model-written, model-labelled.

    A line is a sentence with `[entity:type]` marks, a bar, and `head label tail` triples.
    """
    sections: dict[str, list[Document]] = {}
    for line in (FIELDS / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("#"):
            section = sections[line.removeprefix("# ")] = []
            continue
        sentence, facts = line.split(" |")
        text, entities = "", []
        for index, piece in enumerate(re.split(r"[][]", sentence)):
            if index % 2:
                piece, _, kind = piece.partition(":")
                entities.append({"start": len(text), "end": len(text) + len(piece), "type": kind})
            text += piece
        relations = [
            {"head": int(head), "tail": int(tail), "label": label}
            for head, label, tail in re.findall(r"(\d+) (\w+) (\d+)", facts)
        ]
        record = {"text": text, "entities": entities, "relations": relations}
        section.append(Document.from_dict(record))
    return sections


def as_table(
    documents: list[Document], per_label: int | None = None, seed: int = 0
) -> list[Document]:
    """What a table of these documents' relations would teach: positives only."""
    rows: dict[str, list[tuple[int, int]]] = {}
    for number, document in enumerate(documents):
        for index, relation in enumerate(document.relations):
            rows.setdefault(relation.label, []).append((number, index))
    rng, kept = random.Random(seed), set()
    for found in rows.values():
        kept.update(rng.sample(found, min(per_label or len(found), len(found))))
    table = []
    for number, document in enumerate(documents):
        relations = [r for index, r in enumerate(document.relations) if (number, index) in kept]
        used = {entity for relation in relations for entity in (relation.head, relation.tail)}
        entities = [entity for entity in document.entities or () if entity in used]
        if relations:
            table.append(replace(document, entities=entities, relations=relations, complete=False))
    return table


def only(documents: list[Document], *labels: str) -> list[Document]:
    return [replace(d, relations=[r for r in d.relations if r.label in labels]) for d in documents]


def selection(data: Path) -> Iterator[Trial]:
    """Trials on the only data that settings may be chosen on."""
    yield from _dev_trials(data)
    yield from _wikipedia_trials(data)
    yield from _own_trials()


def fewrel(data: Path, name: str) -> tuple[dict[str, list[Document]], dict[str, dict]]:
    """A named set's documents for each relation's name, and a schema that describes those."""
    pairs, pools = Datasets(data).load(name), {}
    for (text, *spans), number in zip(pairs.instances, pairs.relations, strict=True):
        label = pairs.labels[number].name
        record = {"text": text, "entities": [{"start": s, "end": e} for s, e in spans]}
        record["relations"] = [{"head": 0, "tail": 1, "label": label}]
        pools.setdefault(label, []).append(Document.from_dict(record))
    return pools, {label.name: {"description": label.text} for label in pairs.labels}


def _wikipedia_trials(data: Path) -> Iterator[Trial]:
    """Half of FewRel's validation relations are taught; the other half must get no relation."""
    pools, schema = fewrel(data, "fewrel-val")
    groups = {"one": (1, 1), "five": (5, 5), "sixty": (60, 60), "uneven": (2, 60)}
    groups |= {"described": (0, 0), "half described": (0, 5)}
    for labels in (list(pools)[::2], list(pools)[1::2]):
        gold = only([document for pool in pools.values() for document in pool[60:90]], *labels)
        for group, sizes in groups.items():
            examples = [d for n, name in enumerate(labels) for d in pools[name][: sizes[n % 2]]]
            described = {name: schema[name] for name in labels}
            yield Trial(f"wiki {group}", as_table(examples), gold, schema=described)


def _dev_trials(data: Path) -> Iterator[Trial]:
    for name in TASKS:
        draws, gold = task(data, name, "dev")
        taught = {r.label for document in draws[0] for r in document.relations}
        counts = Counter(r.label for d in gold for r in d.relations if r.label in taught)
        common = [label for label, _ in counts.most_common(4)]
        pooled = [document for draw in draws for document in draw]
        yield Trial("pooled", pooled, gold)
        yield Trial("one each", as_table(draws[2], 1), gold)
        yield Trial("single, one", as_table(only(draws[0], common[1]), 1), only(gold, common[1]))
        trials = [
            Trial("complete", draws[0], gold),
            Trial("table", as_table(draws[1]), gold),
            Trial("plainest", _plainest(pooled, common), only(gold, *common)),
            Trial("three, five", as_table(only(draws[0], *common[1:]), 5), only(gold, *common[1:])),
            Trial("single, five", as_table(only(draws[0], common[0]), 5), only(gold, common[0])),
        ]
        yield from trials
        if name != "semeval":  # it marks only two of a sentence's nouns
            yield from map(_from_text, trials)


def _plainest(documents: list[Document], labels: list[str]) -> list[Document]:
    """People pick clear examples for untidy text: of each relation, the five closest pairs."""
    rows = [
        replace(d, relations=[r])
        for d in {d.text: d for d in documents}.values()
        for r in d.relations
    ]
    rows.sort(key=lambda d: abs(d.relations[0].head.start - d.relations[0].tail.start))
    own = ([d for d in rows if d.relations[0].label == label][:5] for label in labels)
    return as_table([document for found in own for document in found])


def _own_trials() -> Iterator[Trial]:
    for path in sorted(FIELDS.glob("*.txt")):
        examples, *tests = field(path.stem).values()
        gold = [document for section in tests for document in section]
        trials = [Trial("own", as_table(examples), gold)]
        trials += [Trial("own one each", as_table(examples, 1, seed), gold) for seed in range(3)]
        labels = sorted({r.label for document in examples for r in document.relations})
        schema = {label: {"description": label.replace("_", " ")} for label in labels}
        trials += [Trial("own described", [], gold, schema=schema)]
        trials += [Trial("own mixed", as_table(only(examples, *labels[1:])), gold, schema=schema)]
        for label in labels:
            source, wanted = only(examples, label), only(gold, label)
            trials += [Trial("own single", as_table(source), wanted)]
            trials += [Trial("own single described", [], wanted, schema={label: schema[label]})]
            trials += [Trial("own single, one", as_table(source, 1, s), wanted) for s in range(2)]
        yield from trials
        yield from map(_from_text, trials)


def _from_text(trial: Trial) -> Trial:
    return replace(trial, group=f"{trial.group}; text", given=False)
