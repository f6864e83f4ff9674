"""Make sentences from grammar.yaml. Their labels are model-labelled, by construction."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

import yaml

from recipes.probes.sources import Record

ACTS, DENIED = "acts", "denied"

# For each group of frames: its share of the sentences, and who acts on whom.
_GROUPS = {
    "stated": (0.42, ["AB"]),
    "two_objects": (0.07, ["AB", "AC"]),
    "two_subjects": (0.05, ["AB", "CB"]),
    "two_facts": (0.06, ["AB", "CD"]),
    "denied": (0.22, ["AB"]),
    "unrelated": (0.18, []),
}


def _forms(verb: str) -> dict[str, str]:
    base, *irregular = verb.split()
    stem = base[:-1] + "i" if re.search("[^aeiou]y$", base) else base.removesuffix("e")
    past, participle = irregular or [stem + "ed"] * 2
    doubles = past == base + base[-1] + "ed"
    return {
        "": base,
        "s": stem + "es" if re.search("(s|sh|ch|x|[^aeiou]y)$", base) else base + "s",
        "ed": past,
        "en": participle,
        "ing": (past[:-2] if doubles else base.removesuffix("e")) + "ing",
    }


def sentences(count: int, names: list[str], substances: list[str]) -> Iterator[Record]:
    parts = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
    verbs, nouns, things = (re.split(r",\s+", parts[key]) for key in ("verbs", "nouns", "things"))
    rng = random.Random(0)
    for _ in range(count):
        [group] = rng.choices(list(_GROUPS), [share for share, _ in _GROUPS.values()])
        frame = rng.choice(parts[group])
        for key, chance, pattern in (("openings", 0.3, "{1} {0}"), ("closings", 0.4, "{0}{1}")):
            extra = rng.choice(parts[key])
            if rng.random() < chance and not ("{D}" in extra and "{D}" in frame):
                frame = pattern.format(frame, extra)
        words = {v + form: word for v in "vw" for form, word in _forms(rng.choice(verbs)).items()}
        words["act"], words["doer"] = rng.choice(nouns).split()
        words["adverb"] = rng.choice(parts["adverbs"])
        [pool] = rng.choices([names, things, substances], [0.5, 0.35, 0.15])

        text, entities = "", {}
        for index, piece in enumerate(re.split("[{}]", frame + ".")):
            if index % 2 and piece.isupper():
                phrase = rng.choice(pool if rng.random() < 0.8 else rng.choice([names, things]))
                noun = re.sub("^(the|a) ", "", phrase)
                text += phrase
                entities[piece] = {"start": len(text) - len(noun), "end": len(text)}
            else:
                text += words[piece] if index % 2 else piece
        roles = list(entities)
        label = DENIED if group == "denied" else ACTS
        yield {
            "text": text[0].upper() + text[1:],
            "entities": list(entities.values()),
            "relations": [
                {"head": roles.index(head), "tail": roles.index(tail), "label": label}
                for head, tail in _GROUPS[group][1]
            ],
        }
