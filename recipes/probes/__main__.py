"""python -m recipes.probes MODEL DATA: train a built-in model's probes into the package."""

import re
from dataclasses import replace
from pathlib import Path

import spacy
import typer
from rich.progress import track

from recipes.probes import grammar, mentions, pairs, sources
from relshot import Document
from relshot.encoding.encoder import Encoder
from relshot.encoding.models import resolve
from relshot.parallel import ordered_map, thread_count

# Of these sources only one sentence in so many teaches mentions, as few are listed in them.
_MENTION_STRIDE = {"fewrel": 4, "grammar": 3}


def _names(records: list[sources.Record], types: str, pattern: str) -> list[str]:
    found = {
        record["text"][entity["start"] : entity["end"]]
        for record in records
        for entity in record["entities"]
        if entity["type"] in types.split()
    }
    return sorted(name for name in found if len(name) < 30 and re.fullmatch(pattern, name))


def _documents(data: Path) -> list[tuple[str, Document]]:
    records = sources.public(data)
    wiki, materials = records["redocred"], records["materials"]
    names = _names(wiki, "PER ORG LOC MISC", r"[A-Z][\w ]+")
    substances = _names(materials, "Material Nonrecipe-Material Synthesis-Apparatus", r"\w.+")
    records["grammar"] = list(grammar.sentences(14_000, names, substances))
    return [(name, Document.from_dict(r)) for name, found in records.items() for r in found]


def main(model: str, data: Path, parser: str = "en_core_web_sm") -> None:
    target = resolve(model)
    assert target.mention_probe and target.pair_probe, "only built-in models have probes"
    encoder = Encoder(replace(target, mention_probe=None, pair_probe=None))
    documents = _documents(data)
    chosen = {
        index: document.text
        for index, (source, document) in enumerate(documents)
        if index % _MENTION_STRIDE.get(source, 1) == 0
    }
    parsed = spacy.load(parser, exclude=["lemmatizer"]).pipe(chosen.values())
    guesses = dict(zip(chosen, map(mentions.guesses, parsed), strict=True))

    def read(index: int) -> tuple[pairs.Rows | None, mentions.Rows | None]:
        source, document = documents[index]
        text, entities = document.text, document.entities or ()
        window = next(encoder.splitter.windows(text, entities, source, joined=[(0, len(text))]))
        encoded = encoder.encode(window)
        return (
            pairs.rows(source, document, encoded) if len(window.spans) > 1 else None,
            mentions.rows(source, document, encoded, guesses[index]) if index in guesses else None,
        )

    reading = ordered_map(read, range(len(documents)), thread_count(None))
    rows = list(track(reading, "Encoding", len(documents)))
    pairs.train([found for found, _ in rows if found], target.pair_probe)
    mentions.train([found for _, found in rows if found], target.mention_probe)


typer.run(main)
