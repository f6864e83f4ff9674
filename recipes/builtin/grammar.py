"""Compose sentences from grammar.yaml. Their labels are model-labelled, by construction."""

import random
import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import yaml

from recipes.builtin.sources import Record

_CLAUSES = {"stated": 0.52, "denied": 0.27, "unrelated": 0.17, "parallel": 0.04}
_PHRASES = {"": 0.72, "lists": 0.1, "asides": 0.07, "acting": 0.07, "acted_on": 0.04}
_PLAIN = 0.35  # the share of sentences with one clause and bare entities

Roles = dict[str, list[int]]


def _forms(verb: str) -> dict[str, str]:
    whole, *irregular = verb.split()
    base, _, particle = whole.partition("_")
    stem = base[:-1] + "i" if re.search("[^aeiou]y$", base) else base.removesuffix("e")
    past, participle = irregular or [stem + "ed"] * 2
    doubles = past == base + base[-1] + "ed" or base in ("sit", "set", "shut")
    forms = {
        "": base,
        "s": stem + "es" if re.search("(s|sh|ch|x|[^aeiou]y)$", base) else base + "s",
        "ed": past,
        "en": participle,
        "ing": (base + base[-1] if doubles else re.sub("(?<!e)e$", "", base)) + "ing",
    }
    return {form: f"{word} {particle}".strip() for form, word in forms.items()}


class _Sentence:
    """Grows from left to right, noting each entity and fact as it is written."""

    def __init__(self, parts: dict, pools: list[list[str]], rng: random.Random) -> None:
        self._parts, self._pools, self._rng = parts, pools, rng
        [self._pool] = rng.choices(pools, [0.55, 0.33, 0.12])
        self._plain = rng.random() < _PLAIN
        self.text, self.entities, self.relations = "", [], []

    def compose(self) -> Record:
        rng = self._rng
        if rng.random() < 0.25:
            self._frame(rng.choice(self._parts["openings"]) + " ")
        self._clause()
        if not self._plain and rng.random() < 0.25 and not self.text.endswith("?"):
            self._write(rng.choice(self._parts["joints"]))
            self._clause()
        if rng.random() < 0.35 and not self.text.endswith("?"):
            self._frame(rng.choice(self._parts["closings"]))
        self._write("" if self.text.endswith("?") or rng.random() < 0.03 else ".")
        text = self.text[0].upper()[0] + self.text[1:]
        return {"text": text, "entities": self.entities, "relations": self.relations}

    def _clause(self) -> None:
        [group] = self._rng.choices(list(_CLAUSES), list(_CLAUSES.values()))
        frame = self._rng.choice(self._parts[group])
        facts = {"unrelated": [], "parallel": ["AB", "CD"]}.get(group, ["AB"])
        expand = not self._plain and group != "parallel"
        roles = self._frame(frame, facts, denied=group == "denied", expand=expand)
        simple = group == "stated" and re.fullmatch(r"{A} [^,{]*({\w+} )+{B}", frame)
        if simple and expand and self._rng.random() < 0.3:
            denied = self._rng.random() < 0.3
            more = self._rng.choice(self._parts["further_denied" if denied else "further"])
            self._frame(more, ["XB"], {"X": roles["A"]}, denied=denied)

    def _frame(
        self,
        frame: str,
        facts: list[str] | None = None,
        known: Roles | None = None,
        *,
        denied: bool = False,
        expand: bool = False,
    ) -> Roles:
        words, phrases = self._words(frame)
        roles, pieces = dict(known or {}), re.split("[{}]", frame)
        for index, piece in enumerate(pieces):
            if index % 2 and piece.isupper():
                free = not pieces[index + 1].startswith("'") and "} {doer} {" not in frame
                roles[piece] = self._phrase() if expand and free else [self._entity()]
            else:
                self._write(words[piece] if index % 2 else piece)
        self.relations += [
            {"head": head, "tail": tail, "phrases": phrases, "denied": denied}
            for first, second in facts or ()
            for head, tail in product(roles[first], roles[second])
        ]
        return roles

    def _words(self, frame: str) -> tuple[dict[str, str], list[tuple[str, str, bool]]]:
        """What fills a frame, and its fact's wordings in the form of `Tie.phrases`."""
        rng, parts = self._rng, self._parts
        passive = re.search(r"{ven}(?! {B})|{A} {ved}(?! {B})", frame)
        kind = "phrasal" if not passive and rng.random() < 0.3 else "verbs"
        words = {v + f: word for v in "vw" for f, word in _forms(rng.choice(parts[kind])).items()}
        words["act"], words["doer"] = rng.choice(parts["nouns"]).split()
        words["adverb"], words["state"] = rng.choice(parts["adverbs"]), rng.choice(parts["states"])
        if "{state}" in frame:
            state = re.sub("^(an?|the) ", "", words["state"])
            return words, [(state, state, True)]
        if re.search("{(doer|act)}", frame):
            doer = words["doer"]
            return words, [(f"{doer} of", f"{doer} of", True), (doer, doer, False)]
        phrases = [(words["v"], words[rng.choice(["vs", "ved"])], True)]
        return words, phrases + [(by := f"{words['ven']} by", by, False)] * (kind == "verbs")

    def _phrase(self) -> list[int]:
        """Write what stands for one role, and return the entities that take the role."""
        [kind] = self._rng.choices(list(_PHRASES), list(_PHRASES.values()))
        if not kind:
            return [self._entity()]
        facts = {"acting": ["XB"], "acted_on": ["AX"]}.get(kind)
        roles = self._frame(self._rng.choice(self._parts[kind]), facts)
        return [number for role in "XYZ" for number in roles.get(role, ())]

    def _entity(self) -> int:
        rng = self._rng
        phrase = rng.choice(self._pool if rng.random() < 0.8 else rng.choice(self._pools[:2]))
        self._write(phrase)
        noun = re.sub("^(the|a) ", "", phrase)
        self.entities.append({"start": len(self.text) - len(noun), "end": len(self.text)})
        return len(self.entities) - 1

    def _write(self, piece: str) -> None:
        if re.match("[,.;?]", piece):
            self.text = self.text.removesuffix(",")
        self.text += piece


def sentences(count: int, names: list[str], substances: list[str]) -> Iterator[Record]:
    """In a relation, `phrases` takes the place of the label."""
    parts = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
    parts = {k: re.split(r",\s+", v) if isinstance(v, str) else v for k, v in parts.items()}
    rng = random.Random(0)
    for _ in range(count):
        yield _Sentence(parts, [names, parts["things"], substances], rng).compose()
