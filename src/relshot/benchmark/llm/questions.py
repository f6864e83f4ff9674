"""The plain and the enriched prompt, and what a reply means."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from relshot.encoding.inputs import MARKERS, Instance, Prompt, denials


class Shown(NamedTuple):
    """A support."""

    instance: Instance
    name: str
    prompt: Prompt


def question(shown: Sequence[Shown], query: Instance, options: Sequence[str], rich: bool) -> str:
    """The query has no label to give away. With `rich` it gains only its context."""
    blocks = []
    for instance, name, prompt in shown:
        lines = _pair(instance, rich)
        if rich:
            lines.append(f"Description: {prompt.label_text}")
            if hint := "".join(f"{joint} {n}" for joint, n in _spaced(prompt.other_names)):
                lines.append(f"Hint:{hint}")
        blocks.append("\n".join([*lines, f"Relation: {name}"]))
    task = (
        f"Which relation does the head have to the tail? Answer with one of: {'; '.join(options)}."
    )
    return "\n\n".join([*blocks, task, "\n".join([*_pair(query, rich), "Relation:"])])


def _spaced(names: Sequence[str]) -> list[tuple[str, str]]:
    return [(joint if joint == "," else f" {joint}", name) for joint, name in denials(names)]


def _pair(instance: Instance, rich: bool) -> list[str]:
    text, head, tail = instance
    fields = {"Sentence": text, "Head": text[slice(*head)], "Tail": text[slice(*tail)]}
    if rich:
        first, second = sorted((head, tail))
        between = text[first[1] : second[0]] + MARKERS[-1] if first[1] <= second[0] else ""
        fields["Context"] = text[: first[0]] + MARKERS[-1] + between + text[max(head[1], tail[1]) :]
    return [f"{title}: {' '.join(value.split())}" for title, value in fields.items()]


def parse(reply: str, options: Sequence[str]) -> int | None:
    """The one option that the reply names. A name that is only part of a longer does not count."""
    said, words = _words(reply), [_words(option) for option in options]
    named = [n for n, own in enumerate(words) if own.strip() and own in said]
    rests = {n: said.replace(words[n], " ") for n in named}
    alone = [n for n in named if not any(words[m] in rests[n] for m in named if m != n)]
    whole = [n for n in alone if not any(words[n] in words[m] for m in named if m != n)]
    return whole[0] if len(whole) == 1 else None


def _words(text: str) -> str:
    words = " ".join(re.findall(r"[^\W_]+", text.casefold()))
    return f" {words} "
