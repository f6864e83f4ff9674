"""The three small networks that read the encoder. Each is exported as a graph of its own."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from relshot.entities.spans import MAX_WORDS

MEANING = 192
_PAIR, _MENTION = 320, 128
_HEADS, _KEY, _PLACES = 4, 32, 7


class MentionProbe(nn.Module):
    """Is this span a mention, a listed entity, a noun phrase, a name?"""

    outputs = ("hidden", "logits")

    def __init__(self, width: int) -> None:
        super().__init__()
        self.tokens = nn.Linear(width, 3 * _MENTION)
        self.length = nn.Embedding(MAX_WORDS, _MENTION)
        self.mix = nn.Sequential(nn.GELU(), nn.Linear(_MENTION, _MENTION // 2), nn.GELU())
        self.logits = nn.Linear(_MENTION // 2, 4)
        nn.init.zeros_(self.length.weight)
        nn.init.constant_(self.logits.bias, -4)

    def forward(self, tokens: Tensor, spans: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        projected = self.tokens(functional.dropout(tokens, 0.1, self.training)).float()
        opens, closes, inside = projected.split(_MENTION, dim=1)
        first, last, sums = spans[:, 0], spans[:, 1] - 1, inside.cumsum(0)
        at = functional.embedding
        pooled = (at(last, sums) - at(first - 1, sums)) / (last - first + 1.0).sqrt()[:, None]
        hidden = self.mix(at(first, opens) + at(last, closes) + pooled + self.length(lengths))
        return hidden, self.logits(hidden)


class PairProbe(nn.Module):
    """Each pair attends to its sentence. The first attention head learns the words that tie it."""

    outputs = ("hidden", "meaning", "focus", "logits")

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.roles = nn.Linear(width, 2 * _PAIR, bias=False)
        self.context = nn.Linear(2 * heads + 4, _PAIR)
        self.tokens = nn.Linear(width, _HEADS * _KEY + 2 * _PAIR, bias=False)
        self.looks = nn.Parameter(torch.zeros(2 * _HEADS, heads))
        self.query = nn.Linear(_PAIR, _HEADS * (_KEY + _PLACES**2))
        self.mix = nn.Sequential(nn.GELU(), nn.Dropout(0.1), nn.Linear(_PAIR, _PAIR), nn.GELU())
        self.meaning = nn.Linear(_PAIR, MEANING, bias=False)
        self.logits = nn.Linear(_PAIR, 4)

    def forward(
        self,
        states: Tensor,
        entities: Tensor,
        looks: Tensor,
        places: Tensor,
        pairs: Tensor,
        attention: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Several rows of tokens at once in training, and one in use.

        states `(rows, tokens, width)`; entities `(n, width)`; looks `(n, heads, tokens)`;
        places `(n, tokens)`, negative in another sentence; pairs `(rows, pairs, 2)`;
        attention `(rows, pairs, 2 * heads)`.
        """
        head, tail = pairs[..., 0], pairs[..., 1]
        near, far = places[head], places[tail]
        own = near >= 0
        onward, back = (near > 3) & (far < 3) & own, (near < 3) & (far > 3) & own
        between = (onward | back).float()
        gap = between.sum(-1, keepdim=True)
        order = (near - far).float().sum(-1, keepdim=True).sign()
        nested = ((near == 3) & (far == 3)).float().amax(-1, keepdim=True)
        layout = [(gap + 1).log(), order * (gap + 1).log(), order, nested]
        context = self.context(torch.cat([(attention + 1e-3).log() / 2 + 2.3, *layout], -1))

        as_head, as_tail = self.roles(entities).split(_PAIR, dim=-1)
        named = as_head[head] + as_tail[tail] + as_head[head].tanh() * as_tail[tail].tanh()
        keys, values, plain = self.tokens(states).split([_HEADS * _KEY, _PAIR, _PAIR], dim=-1)
        asked = _by_head(self.query(functional.gelu(named + context)))
        queries, by_place = asked.split([_KEY, _PLACES**2], dim=-1)
        regions = (near * _PLACES + far).clamp(min=0)[:, None].expand(-1, _HEADS, -1, -1)
        from_head, from_tail = (10 * self.looks @ (looks + 1e-4).sqrt()).split(_HEADS, dim=1)
        scores = queries @ _by_head(keys).transpose(2, 3) / _KEY**0.5 + by_place.gather(3, regions)
        scores = scores + (from_head[head] + from_tail[tail]).transpose(1, 2)
        weights = scores.masked_fill(~own[:, None], -1e4).softmax(-1)
        worded = (weights @ _by_head(values)).transpose(1, 2).flatten(2)
        worded = worded + between / gap.clamp(min=1) @ plain

        if self.training:  # Hiding the entities makes it learn wording, which suits new fields.
            named = named * (torch.rand_like(gap) > 0.3)
        hidden = self.mix(named + worded + context)
        return hidden, self.meaning(hidden), weights[:, 0], self.logits(hidden)


def _by_head(rows: Tensor) -> Tensor:
    return rows.reshape(rows.shape[0], rows.shape[1], _HEADS, -1).transpose(1, 2)


class LabelProbe(nn.Module):
    """From a label text's mean state to the meaning of its pairs, and to its own direction."""

    outputs = ("meaning", "wording")

    def __init__(self, centre: Tensor) -> None:
        super().__init__()
        self.register_buffer("centre", centre)
        self.both = nn.Linear(len(centre), 2 * MEANING)

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor]:
        return self.both_ways(states)[0], functional.normalize(states - self.centre)

    def both_ways(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """The meaning from head to tail, and from tail to head."""
        shared, turned = self.both(self._scaled(states)).split(MEANING, 1)
        return functional.normalize(shared + turned), functional.normalize(shared - turned)

    def follow(self, before: Tensor, after: Tensor) -> None:
        """It learned from the checkpoint's states. Refit it to the changed encoder's, by ridge."""
        wanted = self._scaled(before) @ self.both.weight.T
        self.centre = after.mean(0)
        inputs = self._scaled(after)
        gram = inputs.T @ inputs + torch.eye(inputs.shape[1])
        self.both.weight.copy_(torch.linalg.solve(gram, inputs.T @ wanted).T)

    def _scaled(self, states: Tensor) -> Tensor:
        return 4 * functional.normalize(states - self.centre)
