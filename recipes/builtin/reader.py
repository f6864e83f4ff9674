"""The encoder with its low-rank changes and its probes, and the losses of one step."""

from collections.abc import Iterator
from contextlib import nullcontext

import numpy as np
import peft
import torch
from torch import Tensor, nn
from torch.nn import functional

from recipes.builtin.lessons import UNKNOWN, Lesson, Lessons
from recipes.builtin.probes import MEANING, LabelProbe, MentionProbe, PairProbe
from recipes.builtin.settings import Recipe
from recipes.builtin.syllabus import Syllabus
from relshot.arrays import Ints
from relshot.encoding.inputs import InputSettings
from relshot.encoding.models import Model
from relshot.encoding.windows import Splitter
from relshot.entities.spans import token_context
from relshot.training.devices import uses_bf16
from relshot.training.losses import SupCon
from relshot.training.network import Network, pack
from relshot.training.parts import Batch
from relshot.training.updates import Update

_SHARPNESS = 14  # multiplies the cosine of a meaning and a label
_NONE_WEIGHT = 0.2
_PATH_CLASSES = (32, 32, 8)
_RIVALS = 800  # labels that a step draws beside its own
_ANCHORED_ROWS = 1
_SHAPES = 21  # features of a token and its neighbours


class Reader(nn.Module):
    def __init__(self, recipe: Recipe, model: Model, syllabus: Syllabus) -> None:
        super().__init__()
        torch.manual_seed(recipe.seed)
        self.splitter = Splitter(model.tokenizer().to_str(), 512)
        self.network = Network(model, recipe.encoder, InputSettings())
        self.network.bf16 = uses_bf16("auto", torch.device("cpu"))
        transformer = self.network.transformer.requires_grad_(False)
        transformer.set_attn_implementation("eager")
        config = transformer.config
        self.adapted = None
        if recipe.rank:
            targets = r"encoder\.layer\..*\.(q|k|v|o|query|key|value|dense)"
            low_rank = peft.LoraConfig(
                r=recipe.rank, lora_alpha=recipe.rank * recipe.scale, target_modules=targets
            )
            self.adapted = peft.get_peft_model(transformer, low_rank)
        for module in transformer.modules():  # so that no step has to convert them
            if self.network.bf16 and type(module) is nn.Linear and not module.weight.requires_grad:
                module.bfloat16()
            module.cast_input_dtype_enabled = False

        self._texts = [[*syllabus.relations.values()], [*syllabus.phrases.values()]]
        self.label_states = self.encode_labels()
        width, heads = config.hidden_size, config.num_hidden_layers * config.num_attention_heads
        self.mentions = MentionProbe(width + 4 * heads + _SHAPES)
        self.pairs = PairProbe(width, heads)
        self.labels = LabelProbe(torch.cat(self.label_states).mean((0, 1)))
        # These two shape the pair probe, and are then thrown away.
        self.none = nn.Parameter(torch.randn(1, MEANING))
        self.path = nn.Linear(self.pairs.logits.in_features, sum(_PATH_CLASSES))

    @torch.no_grad()
    def encode_labels(self) -> list[Tensor]:
        """The relations' and the phrases' mean states, each `(labels, wordings, width)`."""
        texts = sorted({text for kind in self._texts for label in kind for text in label})
        means = {}
        for start in range(0, len(texts), 256):
            part = texts[start : start + 256]
            windows = (self.splitter.windows(t, (), t, joined=[(0, len(t))]) for t in part)
            packed, homes = pack([next(found).ids for found in windows])
            states = self.network.encode(packed).last_hidden_state.float()
            means |= {t: states[home].mean(0) for t, home in zip(part, homes, strict=True)}
        return [
            torch.stack([torch.stack([means[text] for text in label]) for label in kind])
            for kind in self._texts
        ]

    def losses(self, lesson: Lesson, wanted: set[str]) -> dict[str, Tensor]:
        output = self.network.encode(lesson.packed, attention=True)
        states = output.last_hidden_state.float()
        with torch.autocast("cpu", torch.bfloat16, enabled=self.network.bf16):
            inputs = pair_inputs(lesson, states, output.attentions)
            hidden, meaning, focus, logits = (out[lesson.real] for out in self.pairs(**inputs))
            found = {
                "relations": self._naming(meaning, self.label_states[0], lesson.relations),
                "phrases": self._naming(meaning, self.label_states[1], lesson.phrases),
                "mentions": self._mentions(lesson, states, output.attentions),
            }
        known, parts = lesson.flags != UNKNOWN, self.path(hidden.float()).split(_PATH_CLASSES, 1)
        errors = functional.binary_cross_entropy_with_logits(
            logits.float(), lesson.flags.float(), known.float(), reduction="none"
        )
        flags = errors.sum(0) / known.sum(0).clamp(min=1)
        found |= dict(zip(("stated", "denied", "agent", "close"), flags, strict=True))
        found["focus"] = -(lesson.focus * (focus.float() + 1e-6).log()).sum() / lesson.focus.sum()
        found["path"] = sum(
            functional.cross_entropy(part, answers, ignore_index=UNKNOWN)
            for part, answers in zip(parts, lesson.path.T, strict=True)
        )
        if "supcon" in wanted:
            drawn = lesson.groups != UNKNOWN
            ends = inputs["entities"].float()[inputs["pairs"][lesson.real][drawn]]
            views = torch.cat([ends, self._linking(lesson, states, focus, drawn)[:, None]], 1)
            vectors = functional.normalize(views - views.mean(0), dim=2).flatten(1)
            found["supcon"] = SupCon(0.1)(Batch(vectors, lesson.groups[drawn]))
        if "anchor" in wanted:
            found["anchor"] = self._anchor(lesson.packed, states)
        return found

    def _linking(self, lesson: Lesson, states: Tensor, focus: Tensor, drawn: Tensor) -> Tensor:
        rows = lesson.real.nonzero()[drawn, 0]
        return (focus[drawn, None].detach().float() @ states[rows])[:, 0]

    def _naming(self, meaning: Tensor, labels: Tensor, shares: Tensor) -> Tensor:
        """Each pair against label texts, in both directions, and against none."""
        present = shares[:, 1:].sum(0).view(2, -1).any(0)
        drawn = (present | (torch.rand(len(labels)) < _RIVALS / len(labels))).nonzero()[:, 0]
        wording = labels[drawn, torch.randint_like(drawn, 2)]
        targets = torch.cat([functional.normalize(self.none), *self.labels.both_ways(wording)])
        shares = shares[:, torch.cat([drawn.new_zeros(1), 1 + drawn, 1 + len(labels) + drawn])]
        taught = shares.any(1)
        logits = _SHARPNESS * functional.normalize(meaning[taught]) @ targets.T
        weights = 1 - (1 - _NONE_WEIGHT) * shares[taught, 0]
        errors = functional.cross_entropy(logits.float(), shares[taught], reduction="none")
        return (weights * errors).sum() / weights.sum().clamp(min=1)

    def _mentions(self, lesson: Lesson, states: Tensor, attention: tuple[Tensor, ...]) -> Tensor:
        logits = self.mentions(**mention_inputs(lesson, states, attention))[1].float()
        answers, weights = (
            torch.from_numpy(np.concatenate([getattr(found, key) for found in lesson.mentions]))
            for key in ("answers", "weights")
        )
        total = functional.binary_cross_entropy_with_logits(
            logits, answers, weights, reduction="sum"
        )
        return total / len(lesson.mentions)

    def _anchor(self, packed: Ints, states: Tensor) -> Tensor:
        """How far the states have moved from the checkpoint's, as a share of their variance."""
        rows = torch.randperm(len(states))[:_ANCHORED_ROWS].numpy()
        with torch.no_grad(), self.adapted.disable_adapter() if self.adapted else nullcontext():
            before = self.network.encode(packed[:, rows]).last_hidden_state.float()
        used = torch.from_numpy(packed[2, rows] > 0)
        return functional.mse_loss(states[rows][used], before[used]) / before[used].var(0).mean()


def pair_inputs(lesson: Lesson, states: Tensor, attention: tuple[Tensor, ...]) -> dict[str, Tensor]:
    """What `PairReader` gives the probe, for many rows and with gradients."""
    pooling = lesson.pooling
    looks = torch.cat([pooling[:, None] @ layer for layer in attention], 1).transpose(1, 2)
    ties = (looks.flatten(1, 2) @ pooling.sign().transpose(1, 2)).unflatten(1, looks.shape[1:3])
    rows = torch.arange(len(states))[:, None]
    head, tail = lesson.pairs.unbind(2)
    return {
        "states": states,
        "entities": (pooling @ states).flatten(0, 1),
        "looks": looks.flatten(0, 1),
        "places": lesson.places.flatten(0, 1),
        "pairs": lesson.pairs + rows[..., None] * pooling.shape[1],
        "attention": torch.cat([ties[rows, head, :, tail], ties[rows, tail, :, head]], 2).float(),
    }


def mention_inputs(
    lesson: Lesson, states: Tensor, attention: tuple[Tensor, ...]
) -> dict[str, Tensor]:
    """What `Spans.read` gives the probe, with the rows laid end to end."""
    n_rows, n_tokens, _ = states.shape
    context, spans = None, []
    for found in lesson.mentions:
        own = torch.cat([a[found.row, :, found.tokens, found.tokens].detach() for a in attention])
        part = torch.from_numpy(token_context(own.float().numpy(), found.shapes))
        context = torch.zeros(n_rows, n_tokens, part.shape[1]) if context is None else context
        context[found.row, found.tokens] = part
        spans.append(found.spans + found.row * n_tokens + found.tokens.start)
    return {
        "tokens": torch.cat([states, context], 2).flatten(0, 1),
        "spans": torch.from_numpy(np.concatenate(spans)),
        "lengths": torch.from_numpy(np.concatenate([found.lengths for found in lesson.mentions])),
    }


class ReaderUpdate(Update):
    def __init__(self, recipe: Recipe, reader: Reader, lessons: Lessons) -> None:
        super().__init__("training", recipe.training, [reader])
        self._reader, self._lessons, self._wanted = reader, lessons, set(recipe.training.losses)

    def figures(self, seeds: list[tuple[int, ...]]) -> Iterator[list[tuple[str, Tensor]]]:
        for *_, step, _ in seeds:
            yield list(self._reader.losses(self._lessons.draw(step), self._wanted).items())
