"""Float32 PyTorch passes with random weights, in length-sorted batches. Only passes are timed."""

import time
from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer
from torch.nn.utils.rnn import pad_sequence

from relshot.encoding import cache, models
from relshot.formats import read

_BATCH = 32
_TIMED = 8  # batches, spread evenly over the lengths
_MARKERS = 4


def _model(name: str) -> Any:
    if name == "bert":
        return transformers.AutoModel.from_config(transformers.AutoConfig.for_model("bert"))  # type: ignore[no-untyped-call]
    width = {"base": 768, "xsmall": 384}[name]
    config = transformers.AutoConfig.for_model(
        "deberta-v2",
        vocab_size=128_100,
        hidden_size=width,
        num_hidden_layers=12,
        num_attention_heads=width // 64,
        intermediate_size=4 * width,
        relative_attention=True,
        position_buckets=256,
        norm_rel_ebd="layer_norm",
        share_att_key=True,
        pos_att_type=["p2c", "c2p"],
        position_biased_input=False,
        type_vocab_size=0,
    )
    return transformers.AutoModel.from_config(config)  # type: ignore[no-untyped-call]


def seconds(name: str, documents: str, threads: str) -> float:
    """For DeBERTa-v3 `base` or `xsmall`, a pass a sentence; for `bert`, a pass an ordered pair."""
    tokenizer = Tokenizer.from_str(cache.fetch(models.resolve("base")).tokenizer)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    lengths = []
    for document in read(Path(documents), relations=False):
        size, entities = len(tokenizer.encode(document.text)), len(document.entities or ())
        marked = [min(size + _MARKERS, 512)] * (entities * (entities - 1))
        lengths += marked if name == "bert" else [size]
    lengths.sort()
    batches = [lengths[start : start + _BATCH] for start in range(0, len(lengths), _BATCH)]
    step = -(-len(batches) // _TIMED)
    timed, model = batches[step // 2 :: step], _model(name).eval()
    torch.set_num_threads(int(threads))
    with torch.inference_mode():
        model(torch.ones(1, 8, dtype=torch.long))
        start = time.perf_counter()
        for batch in timed:
            mask = pad_sequence([torch.ones(n, dtype=torch.long) for n in batch], batch_first=True)
            model(mask * torch.randint(1_000, 30_000, mask.shape), attention_mask=mask)
    share = sum(len(b) * b[-1] for b in timed) / sum(len(b) * b[-1] for b in batches)
    return (time.perf_counter() - start) / share
