"""python -m benchmarks.reference DOCUMENTS: print the seconds that the reference pass takes.

It is one float32 PyTorch pass a sentence, in length-sorted batches, through a model shaped like
DeBERTa-v3-base, with random weights. Imports, loading and tokenizing are not counted.
"""

import time
from pathlib import Path

import torch
import typer
from tokenizers import Tokenizer
from torch.nn.utils.rnn import pad_sequence
from transformers import DebertaV2Config, DebertaV2Model

from relshot import read
from relshot.encoding import cache, models
from relshot.parallel import thread_count

BATCH = 32


def main(documents: Path) -> None:
    tokenizer = Tokenizer.from_str(cache.fetch(models.resolve("base")).tokenizer)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    rows = sorted((torch.tensor(tokenizer.encode(d.text).ids) for d in read(documents)), key=len)
    config = DebertaV2Config(
        vocab_size=128_100,
        hidden_size=768,
        num_hidden_layers=12,
        num_attention_heads=12,
        intermediate_size=3072,
        relative_attention=True,
        position_buckets=256,
        norm_rel_ebd="layer_norm",
        share_att_key=True,
        pos_att_type=["p2c", "c2p"],
        position_biased_input=False,
        type_vocab_size=0,
    )
    model = DebertaV2Model(config).eval()
    torch.set_num_threads(thread_count(None))
    with torch.inference_mode():
        model(rows[0][None], attention_mask=torch.ones_like(rows[0][None]))
        start = time.perf_counter()
        for first in range(0, len(rows), BATCH):
            batch = rows[first : first + BATCH]
            mask = pad_sequence([torch.ones_like(row) for row in batch], batch_first=True)
            model(pad_sequence(batch, batch_first=True), attention_mask=mask)
    print(time.perf_counter() - start)


if __name__ == "__main__":
    typer.run(main)
