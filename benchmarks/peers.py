"""python benchmarks/peers.py DOCS: sentences a second of GLiNER2's and GLiREL's own code.

Run it where `torch`, `gliner2`, `glirel` and `loguru` are installed; it does not need relshot.
The weights are random, and BERT's tokenizer stands in for DeBERTa's. GLiNER2 is made to find one
instance of each relation, and neither tool has any span to decode.
"""

import json
import re
import sys
import tempfile
import time
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from types import SimpleNamespace

import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer

SENTENCES, BATCH = 96, 8


def backbone(folder: str, width: int, layers: int) -> str:
    config = AutoConfig.for_model(
        "deberta-v2",
        hidden_size=width,
        num_hidden_layers=layers,
        num_attention_heads=width // 64,
        intermediate_size=4 * width,
        relative_attention=True,
        position_buckets=256,
        norm_rel_ebd="layer_norm",
        share_att_key=True,
        pos_att_type=["p2c", "c2p"],
        position_biased_input=False,
    )
    AutoModel.from_config(config).save_pretrained(folder)
    AutoTokenizer.from_pretrained("google-bert/bert-base-uncased").save_pretrained(folder)
    return folder


def gliner2(folder: str, labels: list[str]) -> Callable[[list[dict]], object]:
    from gliner2 import ExtractorConfig, GLiNER2

    model = GLiNER2(ExtractorConfig(model_name=backbone(folder, 768, 12), max_width=8)).eval()
    model.count_pred[-1].bias.data[1] = 1e4
    return lambda batch: model.batch_extract_relations(
        [document["text"] for document in batch], labels, batch_size=BATCH, threshold=1.0
    )


def glirel(folder: str, labels: list[str]) -> Callable[[list[dict]], object]:
    from glirel import GLiREL

    config = SimpleNamespace(
        model_name=backbone(folder, 1024, 24),
        hidden_size=768,
        max_width=12,
        max_len=512,
        dropout=0.4,
        fine_tune=True,
        subtoken_pooling="first",
        scorer="dot",
        rel_mode="marker",
        span_marker_mode="markerv1",
        label_embed_strategy="both",
        fixed_relation_types=True,
        add_entity_markers=False,
        max_entity_pair_distance=None,
    )
    model = GLiREL(config).eval()

    def words(document: dict) -> tuple[list[str], list[list]]:
        found = list(re.finditer(r"\w+|\S", document["text"]))
        starts = [match.start() for match in found]
        spans = [
            [bisect_right(starts, e["start"]) - 1, bisect_left(starts, e["end"]) - 1, "", ""]
            for e in document["entities"]
        ]
        return [match[0] for match in found], spans

    def run(batch: list[dict]) -> object:
        texts, spans = map(list, zip(*map(words, batch), strict=True))
        return model.batch_predict_relations(texts, labels, threshold=1.0, ner=spans)

    return run


def main(path: Path) -> None:
    documents = [json.loads(line) for line in path.read_bytes().splitlines()]
    labels = sorted({relation["label"] for own in documents for relation in own["relations"]})
    paired = sorted((d for d in documents if len(d["entities"]) > 1), key=lambda d: len(d["text"]))
    batches = [paired[start : start + BATCH] for start in range(0, len(paired), BATCH)]
    step = max(len(paired) // SENTENCES, 1)
    batches = batches[step // 2 :: step]
    for peer in (gliner2, glirel):
        with tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
            run = peer(folder, labels)
            with torch.inference_mode():
                run(batches[0])
                start = time.perf_counter()
                for batch in batches:
                    run(batch)
            rate = sum(map(len, batches)) / (time.perf_counter() - start)
        print(f"| {peer.__name__} | {len(labels)} relations | {rate:.2f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
