"""Masked language modelling: BERT's on the sentence, and ClearRE's on the prompts."""

from dataclasses import replace

import numpy as np
from torch import Tensor
from torch.nn import functional

from relshot.encoding.inputs import MARKERS, Input, Part
from relshot.training.parts import Batch, Loss, Setup, Share


class MLM(Loss):
    """Hides tokens of the sentence and label text: 80% masked, 10% swapped and 10% left."""

    stages = ("pretraining", "episodes")

    def __init__(self, setup: Setup, rate: Share = 0.15) -> None:
        super().__init__()
        assert setup.network
        self.rate, self.head = rate, setup.network.language_head()
        self.mask_id = setup.network.mask_id()
        self.vocabulary = setup.network.tokenizer.get_vocab_size() - len(MARKERS)

    def prepare(self, item: Input, rng: np.random.Generator) -> Input:
        pick, kind = rng.random((2, len(item.ids)))
        chosen = np.isin(item.parts, (Part.LABEL, Part.SENTENCE)) & (pick < self.rate)
        swapped = np.where(kind < 0.9, rng.integers(self.vocabulary, size=len(kind)), item.ids)
        ids = np.where(chosen, np.where(kind < 0.8, self.mask_id, swapped), item.ids)
        return replace(item, ids=ids, targets=np.where(chosen, item.ids, -1))

    def forward(self, batch: Batch) -> Tensor:
        """The mean over masked tokens: a sum, as ClearRE prints it, would swamp the contrast."""
        logits = self.head(batch.masked_states)
        total = functional.cross_entropy(logits.float(), batch.masked_ids, reduction="sum")
        return total / max(len(logits), 1)


class PromptMLM(MLM):
    """Hides whole words of the context prompt and whole names of the label prompt.

    A masked word of the context can be copied from the sentence; `mask_both` hides it there too.
    """

    def __init__(self, setup: Setup, rate: Share = 0.15, mask_both: bool = False) -> None:
        super().__init__(setup, rate)
        self.mask_both = mask_both

    def prepare(self, item: Input, rng: np.random.Generator) -> Input:
        prompt = np.isin(item.parts, (Part.CONTEXT, Part.NAMES)) & (item.words >= 0)
        words = np.unique(item.words[prompt])
        chosen = np.isin(item.words, words[rng.random(len(words)) < self.rate])
        ids = np.where(chosen & (prompt | self.mask_both), self.mask_id, item.ids)
        return replace(item, ids=ids, targets=np.where(chosen & prompt, item.ids, -1))
