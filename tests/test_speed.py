"""What the fast paths must leave unchanged. Nothing here is timed."""

import json
from unittest.mock import patch

import numpy as np
import pytest
import torch
from conftest import TABLE, marked, run, triples
from hypothesis import given
from hypothesis import strategies as st

from relshot import Extractor, read
from relshot.benchmark.speed import workload
from relshot.encoding import batched, graph
from relshot.encoding.encoder import Encoder
from relshot.encoding.models import CONFIG, DELTAS, WEIGHTS, resolve
from relshot.encoding.runtime import Session
from relshot.parallel import grouped

TEXTS = [
    "Aspirin relieves headache.",
    "In most patients who took it for a week, ibuprofen caused stomach pain and nausea.",
    "Doctors give metformin for diabetes.",
]


@given(st.lists(st.integers(1, 9)), st.integers(1, 20), st.integers(0, 3))
def test_groups_keep_every_item_before_a_failure(sizes, most, threads):
    def items():
        yield from sizes
        raise ValueError

    groups = []
    with pytest.raises(ValueError):
        groups.extend(grouped(items(), int, most, threads))
    assert [size for group in groups for size in group] == sizes
    assert all(group and sum(group[:-1]) < most for group in groups)


def test_a_repeated_sentence_is_read_once_and_scores_as_if_alone(extractor):
    typed = [marked(TEXTS[0], f"Aspirin:{kind}", "headache") for kind in ("drug", "symptom")]
    variants = [
        *TEXTS,
        TEXTS[0].upper(),
        f"{TEXTS[2]}  {TEXTS[0]}",
        *typed,
        marked(TEXTS[0], "Asp", "he"),
    ]
    documents = [{"id": 1} | (v if isinstance(v, dict) else {"text": v}) for v in variants]
    alone = [next(extractor.extract(document, threshold=0)) for document in documents]
    with patch.object(Encoder, "encode_all", autospec=True, side_effect=Encoder.encode_all) as spy:
        assert list(extractor.extract(documents * 20, threshold=0, threads=1)) == alone * 20
    assert sum(len(call.args[1]) for call in spy.call_args_list) <= len(documents) + 1


def test_a_no_that_ends_the_text_before_denies_nothing(extractor):
    [after] = extractor.extract(marked(f"Smoker: no\n\n{TEXTS[0]}", "Aspirin", "headache"))
    [alone] = extractor.extract(marked(TEXTS[0], "Aspirin", "headache"))
    assert [r.score for r in after.relations] == [r.score for r in alone.relations] != []


def test_an_int8_probe_stays_near_its_exact_form():
    file = resolve("small").parts / "mentions.onnx"
    tokens = np.random.default_rng(0).normal(size=(9, 384 + 4 * 72 + 21)).astype(np.float32)
    inputs = {"tokens": tokens, "spans": np.array([[1, 3], [4, 8]]), "lengths": np.array([1, 3])}
    exact, quick = (Session(own)(**inputs)[0] for own in (file, graph.quick_probe(file)))
    assert 0 < np.linalg.norm(quick - exact) < 0.05 * np.linalg.norm(exact)


DEVICES = ["cpu", *["cuda"] * torch.cuda.is_available()]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", ["small", "roberta", "mpnet"])
def test_half_precision_batches_match_the_exact_graph(tiny_model, name, device):
    model = resolve(name if name == "small" else tiny_model(name))
    deltas = model.parts and model.parts / DELTAS
    exact = Session(graph.build(model.file(CONFIG), model.file(WEIGHTS), deltas, quantise=False)[0])
    windows = [np.arange(4, 4 + length) for length in (5, 30, 3)]
    passes = batched.BatchedPasses(model, torch.device(device))(windows)
    for ids, found in zip(windows, passes, strict=True):
        for ours, expected in zip(found, exact(ids=ids), strict=True):
            assert np.linalg.norm(ours - expected) < 0.01 * np.linalg.norm(expected)


@pytest.mark.parametrize("device", DEVICES)
def test_the_gpu_path_finds_what_the_cpu_does(device):
    extractor = Extractor.fit(read(TABLE), model="small")
    extractor._encoder = Encoder(resolve("small"))  # Its twin must not outlive the patch.
    with patch.object(batched, "find_device", return_value=torch.device(device)):
        found = list(extractor.extract(TEXTS, device="cuda"))
    for ours, expected in zip(found, extractor.extract(TEXTS), strict=True):
        assert triples(ours) == triples(expected) != set()
        scores = [relation.score for relation in expected.relations]
        assert [relation.score for relation in ours.relations] == pytest.approx(scores, abs=0.1)


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_cuda_without_a_gpu_is_refused(saved):
    result = run("extract", TABLE, "--extractor", saved, "--device", "cuda")
    assert result.returncode == 2 and "finds no GPU" in result.stderr


def test_generated_sentences_differ_and_keep_their_entities_when_merged():
    documents = list(workload.generated(50))
    whole = workload.merged(documents)
    assert len({document.text for document in documents}) == 50 == len(whole.entities) / 2
    assert all(whole.text[e.start : e.end] == e.text for e in whole.entities)


def test_the_speed_command_reports():
    [table] = json.loads(run("benchmark", "speed", "--part", "Start").stdout)["tables"]
    assert [row[0] for row in table["rows"]] == ["--help", "One sentence, saved extractor"]
