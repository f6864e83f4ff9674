"""Every training sentence with all that it teaches, in characters, to suit any encoder."""

import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING

from rich.progress import track

from recipes.builtin import grammar, parses, sources
from recipes.builtin.parses import Span
from recipes.builtin.sources import UNPLACED, UNSURE, Record
from relshot.files import replacing

if TYPE_CHECKING:
    from spacy.tokens import Doc

_GRAMMAR, _PARSED_GRAMMAR = 48_000, 4  # sentences, and one in how many also teaches mentions
_COMPLETE = ("redocred", "materials", "grammar")  # their unlisted pairs are unrelated
_UNRELATED, _FURTHER, _FURTHER_PAIRS = 16, 6, 10  # the most in a sentence
_LEAST_USES = 8  # of a phrase


@dataclass(frozen=True)
class Syllabus:
    sentences: dict[str, list[str]]
    """Each source's, as JSON."""
    relations: dict[str, list[str]]
    """The label texts of each named relation."""
    phrases: dict[str, list[str]]
    """The commonest written forms of each phrase that ties two mentions."""
    steps: list[str]


def load(file: Path, data: Path, parser: str) -> Syllabus:
    """From `file`, which is made first if need be. That takes a few minutes."""
    if not file.exists():
        with replacing(file) as stream:
            stream.write(json.dumps(vars(_make(data, parser))).encode())
    return Syllabus(**json.loads(file.read_bytes()))


def _make(data: Path, parser: str) -> Syllabus:
    sentences, written = defaultdict(list), defaultdict(Counter)
    relations, steps = set(), Counter()
    for source, sentence in _sentences(data, parser):
        sentences[source].append(json.dumps(sentence))
        for pair in sentence["pairs"]:
            relations.update(label for label, _ in pair["relations"])
            steps.update(pair["steps"] or ())
            for lemmas, form, _ in pair["phrases"]:
                written[lemmas][form] += 1
    properties = json.loads((data / "fewrel/pid2name.json").read_bytes())
    texts = {}
    for label in sorted(relations):
        name, description = properties.get(label, (label.replace("_", " ").lower(), ""))
        if not re.fullmatch(r"p\d+", name):
            texts[label] = [name, f"{name}: {description}".removesuffix(": ")]
    phrases = {
        lemmas: [form for form, _ in (forms.most_common(2) * 2)[:2]]
        for lemmas, forms in sorted(written.items())
        if forms.total() >= _LEAST_USES
    }
    return Syllabus(sentences, texts, phrases, [step for step, _ in steps.most_common(31)])


def _names(records: list[Record], types: str, pattern: str) -> list[str]:
    found = {
        record["text"][entity["start"] : entity["end"]]
        for record in records
        for entity in record["entities"]
        if entity["type"] in types.split()
    }
    return sorted(name for name in found if len(name) < 30 and re.fullmatch(pattern, name))


def _sentences(data: Path, parser: str) -> Iterator[tuple[str, Record]]:
    import spacy

    records, pipeline, rng = sources.public(data), spacy.load(parser), random.Random(0)
    names = _names(records["redocred"], "PER ORG LOC MISC", r"[A-Z][\w ]+")
    kinds = "Material Nonrecipe-Material Synthesis-Apparatus"
    substances = _names(records["materials"], kinds, r"\w.+")
    records["grammar"] = list(grammar.sentences(_GRAMMAR, names, substances))
    for source, found in records.items():
        stride = _PARSED_GRAMMAR if source == "grammar" else 1
        parsed = pipeline.pipe(record["text"] for record in found[::stride])
        for number, record in enumerate(track(found, f"Parsing {source}")):
            yield source, _sentence(source, record, None if number % stride else next(parsed), rng)


def _filled(spans: set[Span], more: set[Span]) -> set[Span]:
    return spans | {(s, e) for s, e in more if not any(s < b and a < e for a, b in spans)}


def _sentence(source: str, record: Record, parsed: "Doc | None", rng: random.Random) -> Record:
    spans = [(entity["start"], entity["end"]) for entity in record["entities"]]
    links = defaultdict(list)
    for link in record["relations"]:
        links[tuple(sorted((link["head"], link["tail"])))].append(link)
    unlisted = [ends for ends in combinations(range(len(spans)), 2) if ends not in links]
    chosen = [*links, *rng.sample(unlisted, min(len(unlisted), _UNRELATED))]
    n_listed, mentions, lineages = len(spans), None, []
    if parsed is not None:
        guessed, phrases = parses.mentions(parsed)
        things = zip(spans, record["entities"], strict=True)
        listed = {span for span, entity in things if entity.get("type") != "Operation"}
        names = listed if source == "redocred" else _filled(listed, guessed)
        mentions = [sorted(kind) for kind in (_filled(names, phrases), listed, phrases, names)]
        if source != "grammar":
            further = sorted(_filled(set(spans), set(mentions[0])) - set(spans))
            spans += rng.sample(further, min(len(further), _FURTHER))
            lineages = [parses.lineage(parsed, span) for span in spans]
            more = [ends for ends in combinations(range(len(spans)), 2) if ends[1] >= n_listed]
            # Most pairs are far apart, so near ones are drawn more often.
            more.sort(key=lambda ends: abs(spans[ends[0]][0] - spans[ends[1]][0]) * rng.random())
            chosen += more[:_FURTHER_PAIRS]
    pairs = [
        _pair(
            ends,
            links.get(ends, []),
            parses.tie(*(lineages[end] for end in ends)) if lineages else None,
            complete=source in _COMPLETE and ends[1] < n_listed,
        )
        for ends in chosen
    ]
    label = record["relations"][0]["label"] if source not in _COMPLETE else None
    return {
        "text": record["text"],
        "spans": spans,
        "pairs": pairs,
        "mentions": mentions,
        "label": label,
    }


def _pair(ends: tuple, links: list[Record], tie: parses.Tie | None, *, complete: bool) -> Record:
    """What is known of two mentions, the first of `ends` as the head. None is unknown."""
    close = tie.close if tie else None
    pair = {"ends": ends, "relations": [], "phrases": [], "close": close}
    pair |= dict.fromkeys(["denied", "acts", "words", "steps"])
    if tie:
        pair |= {"phrases": tie.phrases, "denied": tie.denied, "acts": tie.first_acts}
        pair |= {"words": tie.words, "steps": (tie.first, tie.last)}
    for link in links:
        forward = link["head"] == ends[0]
        if "phrases" in link:
            phrases = [(lemmas, form, way == forward) for lemmas, form, way in link["phrases"]]
            pair |= {"phrases": phrases, "denied": link["denied"], "acts": forward}
        elif link["label"] != UNSURE and (close or not link["label"].startswith(UNPLACED)):
            pair["relations"].append((link["label"].removeprefix(UNPLACED), forward))
            pair["denied"] = pair["denied"] or False
    stated = bool(pair["relations"]) or any("phrases" in link for link in links)
    return pair | {"stated": stated or (False if complete and not links else None)}
