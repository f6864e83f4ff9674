"""The mention probe: is this span a name or a noun phrase?

Re-DocRED and the materials corpus give names. spaCy's small English pipeline adds noun phrases
and the names that the other sources do not list; those are model-labelled.
"""

import random
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from spacy.tokens import Doc
from torch import Tensor, nn
from torch.nn import functional

from recipes.probes.fitting import export, optimise
from relshot import Document
from relshot.encoding.encoder import Encoded
from relshot.entities import spans as candidates

EPOCHS, BATCH, WIDTH = 5, 16, 128

Span = tuple[int, int]


class Rows(NamedTuple):
    tokens: Tensor
    spans: Tensor
    lengths: Tensor
    answers: Tensor
    weights: Tensor


def guesses(parsed: Doc) -> tuple[set[Span], set[Span]]:
    """The parser's names and noun phrases, without articles or counts."""
    names = {
        (name.start_char + 4 * name.text.lower().startswith("the "), name.end_char)
        for name in parsed.ents
    }
    phrases = set()
    for chunk in parsed.noun_chunks:
        while len(chunk) > 1 and chunk[0].pos_ in ("DET", "PRON", "PUNCT", "ADV", "NUM"):
            chunk = chunk[1:]
        if chunk[-1].pos_ != "PRON":
            phrases.add((chunk.start_char, chunk.end_char))
    return names, phrases


def _filled(spans: set[Span], more: set[Span]) -> set[Span]:
    return spans | {(s, e) for s, e in more if not any(s < b and a < e for a, b in spans)}


def rows(
    source: str, document: Document, encoded: Encoded, guessed: tuple[set[Span], set[Span]]
) -> Rows:
    window, (more_names, phrases) = encoded.window, guessed
    listed = {(e.start, e.end) for e in document.entities or () if e.type != "Operation"}
    names = listed if source == "redocred" else _filled(listed, more_names)
    kinds = [_filled(names, phrases), listed, phrases, names]
    trust = {"redocred": [1, 1, 1, 1], "materials": [0.3, 0, 1, 1]}.get(source, [1, 0, 1, 0])
    spans = candidates.candidates(window, candidates.MAX_WORDS)
    places = zip(window.offsets[spans[:, 0], 0], window.offsets[spans[:, 1] - 1, 1], strict=True)
    answers = np.array([[place in kind for kind in kinds] for place in places])
    return Rows(
        torch.tensor(candidates.probe_tokens(encoded, candidates.token_shapes(window))).half(),
        torch.tensor(spans),
        torch.tensor(candidates.length_classes(window, spans)),
        torch.tensor(answers),
        torch.tensor(trust, dtype=torch.float32).expand(len(spans), -1),
    )


class MentionProbe(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.tokens = nn.Linear(width, 3 * WIDTH)
        self.length = nn.Embedding(candidates.MAX_WORDS, WIDTH)
        self.mix = nn.Sequential(nn.GELU(), nn.Linear(WIDTH, WIDTH // 2), nn.GELU())
        self.logits = nn.Linear(WIDTH // 2, 4)
        nn.init.zeros_(self.length.weight)
        nn.init.constant_(self.logits.bias, -4)

    def forward(self, tokens: Tensor, spans: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        projected = self.tokens(functional.dropout(tokens, 0.15, self.training))
        opens, closes, inside = projected.split(WIDTH, dim=1)
        first, last, sums = spans[:, 0], spans[:, 1] - 1, inside.cumsum(0)
        at = functional.embedding
        pooled = (at(last, sums) - at(first - 1, sums)) / (last - first + 1.0).sqrt()[:, None]
        hidden = self.mix(at(first, opens) + at(last, closes) + pooled + self.length(lengths))
        return hidden, self.logits(hidden)


def train(parts: list[Rows], path: Path) -> None:
    torch.manual_seed(0)
    rng = random.Random(0)
    probe = MentionProbe(parts[0].tokens.shape[1])

    def loss(batch: list[Rows]) -> Tensor:
        joined = Rows(*map(torch.cat, zip(*batch, strict=True)))
        starts = np.cumsum([0] + [len(part.tokens) for part in batch[:-1]])
        spans = torch.cat([part.spans + start for part, start in zip(batch, starts, strict=True)])
        _, logits = probe(joined.tokens.float(), spans, joined.lengths)
        total = functional.binary_cross_entropy_with_logits(
            logits, joined.answers.float(), joined.weights, reduction="sum"
        )
        return total / len(batch)

    order = [part for _ in range(EPOCHS) for part in rng.sample(parts, len(parts))]
    optimise(probe, [order[i : i + BATCH] for i in range(0, len(order), BATCH)], loss, 3e-3)
    tokens, spans, lengths, *_ = parts[0]
    export(probe, {"tokens": tokens.float(), "spans": spans, "lengths": lengths}, path)
