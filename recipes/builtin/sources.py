"""The public training data, as sentences in relshot's document format."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import sentencex

from relshot.evaluation.seen import digest

Record = dict[str, Any]

UNSURE = "?"
"""Marks a pair that is neither a good positive nor a negative."""
UNPLACED = "~"
"""Before the label of a fact that holds, though the sentence is not listed as its evidence."""


def _detokenize(tokens: list[str]) -> tuple[str, list[tuple[int, int]]]:
    text, spans = "", []
    for before, token in zip(["(", *tokens], tokens, strict=False):
        if before not in "([-$" and not re.fullmatch(r"[,.;:)\]%!?-]|'s|n't", token):
            text += " "
        spans.append((len(text), len(text) + len(token)))
        text += token
    return text, spans


def redocred(data: Path) -> Iterator[Record]:
    """FewRel's validation relations are left unsure."""
    held_out = set(json.loads((data / "fewrel/val_wiki.json").read_bytes()))
    for file in sorted((data / "corpora/redocred").glob("*_revised.json")):
        for article in json.loads(file.read_bytes()):
            for number, tokens in enumerate(article["sents"]):
                text, spans = _detokenize(tokens)
                found = {
                    (spans[m["pos"][0]][0], spans[m["pos"][1] - 1][1]): (node, m["type"])
                    for node, mentions in enumerate(article["vertexSet"])
                    for m in mentions
                    if m["sent_id"] == number
                }
                places = sorted(found)
                nodes = [found[span][0] for span in places]
                facts: dict[tuple[int, int], list[str]] = {}
                for fact in article["labels"]:
                    label = fact["r"] if number in fact["evidence"] else UNPLACED + fact["r"]
                    facts.setdefault((fact["h"], fact["t"]), []).append(
                        UNSURE if fact["r"] in held_out else label
                    )
                yield {
                    "text": text,
                    "entities": [{"start": s, "end": e, "type": found[s, e][1]} for s, e in places],
                    "relations": [
                        {"head": i, "tail": j, "label": label}
                        for i, head in enumerate(nodes)
                        for j, tail in enumerate(nodes)
                        for label in (
                            ["also known as"] * (i > j)
                            if head == tail
                            else facts.get((head, tail), [])
                        )
                    ],
                }


def materials(data: Path) -> Iterator[Record]:
    """Brat files, with each event's arguments as relations from its trigger."""
    for file in sorted((data / "corpora/msp/data").glob("*.ann")):
        text = file.with_suffix(".txt").read_bytes().decode()
        mentions, triggers, links = {}, {}, []
        for line in file.read_text(encoding="utf-8").splitlines():
            name, body, *_ = line.split("\t")
            kind, *rest = body.split()
            if name[0] == "T" and ";" not in body:
                mentions[name] = (int(rest[0]), int(rest[1]), kind)
            elif name[0] == "E":
                triggers[name] = kind.split(":")[1]
                roles = (argument.split(":") for argument in rest)
                links += [(name, target, role.rstrip("0123456789")) for role, target in roles]
            elif name[0] == "R":
                links.append((rest[0].split(":")[1], rest[1].split(":")[1], kind))
        links = [(triggers.get(h, h), triggers.get(t, t), label) for h, t, label in links]
        for sentence in sentencex.get_sentence_boundaries("en", text):
            start, end = sentence["start_index"], sentence["end_index"]
            inside = [name for name, (s, e, _) in mentions.items() if start <= s and e <= end]
            if len(inside) > 1:
                yield {
                    "text": text[start:end],
                    "entities": [
                        {"start": s - start, "end": e - start, "type": kind}
                        for s, e, kind in map(mentions.__getitem__, inside)
                    ],
                    "relations": [
                        {"head": inside.index(head), "tail": inside.index(tail), "label": label}
                        for head, tail, label in links
                        if head != tail and head in inside and tail in inside
                    ],
                }


def fewrel(file: Path, per_relation: int) -> Iterator[Record]:
    for label, instances in json.loads(file.read_bytes()).items():
        for instance in instances[:per_relation]:
            text, spans = _detokenize(instance["tokens"])
            places = [instance[role][2][0] for role in "ht"]
            yield {
                "text": text,
                "entities": [{"start": spans[p[0]][0], "end": spans[p[-1]][1]} for p in places],
                "relations": [{"head": 0, "tail": 1, "label": label}],
            }


def public(data: Path) -> dict[str, list[Record]]:
    """All that the built-in models are trained on, besides our own grammar."""
    held_out = {digest(record["text"]) for record in fewrel(data / "fewrel/val_wiki.json", 700)}
    found = {
        "redocred": redocred(data),
        "materials": materials(data),
        "fewrel": fewrel(data / "fewrel/train_wiki.json", 450),
        "wikizsl": fewrel(data / "corpora/wikizsl/train.json", 250),
    }
    return {
        source: [record for record in records if digest(record["text"]) not in held_out]
        for source, records in found.items()
    }
