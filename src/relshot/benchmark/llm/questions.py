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
        lines = _sentence(instance, rich)
        if rich:
            lines.append(f"Description: {prompt.label_text}")
            if hint := " ".join(f"{joint} {other}" for joint, other in denials(prompt.other_names)):
                lines.append(f"Hint: {hint.replace(' , ', ', ')}")
        blocks.append([*lines, f"The {_relation(instance)} is: {name}"])
    asked = f"Based on the examples above, what is the {_relation(query)}?"
    blocks.append([*_sentence(query, rich), asked, "OPTIONS:", *(f"- {n}" for n in options)])
    return "\n\n".join("\n".join(" ".join(line.split()) for line in own) for own in blocks)


def _relation(instance: Instance) -> str:
    text, head, tail = instance
    return f'relation of "{text[slice(*head)]}" to "{text[slice(*tail)]}"'


def _sentence(instance: Instance, rich: bool) -> list[str]:
    text, head, tail = instance
    first, second = sorted((head, tail))
    between = text[first[1] : second[0]] + MARKERS[-1] if first[1] <= second[0] else ""
    context = text[: first[0]] + MARKERS[-1] + between + text[max(head[1], tail[1]) :]
    return [f"Sentence: {text}", *[f"Context: {context}"] * rich]


def parse(reply: str, options: Sequence[str]) -> int | None:
    """The one option that the reply names, other than as part of a longer one."""
    said, words = _words(reply), [_words(option) for option in options]
    named = [n for n, own in enumerate(words) if own.strip() and own in said]
    rests = {n: said.replace(words[n], " ") for n in named}
    alone = [n for n in named if not any(words[m] in rests[n] for m in named if m != n)]
    whole = [n for n in alone if not any(words[n] in words[m] for m in named if m != n)]
    return whole[0] if len(whole) == 1 else None


def _words(text: str) -> str:
    words = " ".join(re.findall(r"[^\W_]+", text.casefold()))
    return f" {words} "
