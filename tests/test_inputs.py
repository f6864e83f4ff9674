"""Markers, prompts, filters and masking."""

import numpy as np
import pytest
import torch
import toy
from hypothesis import given
from hypothesis import strategies as st

from relshot.encoding.inputs import MARKERS, Formatter, InputSettings, Instance, Part, Prompt
from relshot.encoding.models import resolve
from relshot.encoding.windows import Splitter
from relshot.relations.similar import Label, similar_relations, support_prompt
from relshot.training import Batch, Setup
from relshot.training.masking import MLM, PromptMLM
from relshot.training.network import Network
from relshot.training.recipe import EncoderSettings, Pretraining
from relshot.training.stages import Contrast, Source

seeds = st.integers(0, 10_000)
CLEARRE = {"label": True, "context": True, "similar_names": True, "random_names": 1}
PAIR = Instance("Ada Byron wrote unpronounceable notes in London.", (0, 9), (41, 47))
PROMPT = Prompt("lives in a place", ("place of birth", "employer", "spouse"))


@pytest.fixture(scope="module")
def network():
    return Network(resolve("small"), EncoderSettings(layers=1), InputSettings(**CLEARRE))


@pytest.fixture(scope="module")
def formatter(network):
    splitter = Splitter(network.tokenizer.to_str(), 512)
    return lambda **settings: Formatter(splitter, InputSettings(**settings))


@pytest.fixture(scope="module")
def words(network):
    return lambda ids: " ".join(map(network.tokenizer.id_to_token, ids)).replace(" ##", "")


MARKED = "[E1] ada byron [/E1] wrote unpronounceable notes in [E2] london [/E2] . [SEP]"
CONTEXT = "[BLANK] wrote unpronounceable notes in [BLANK] . [SEP]"
NAMES = "relation is not place of birth , employer or spouse [SEP]"


@pytest.mark.parametrize(
    ("settings", "support", "query"),
    [
        ({}, f"[CLS] {MARKED}", f"[CLS] {MARKED}"),
        (
            CLEARRE,
            f"[CLS] lives in a place [SEP] {MARKED} {CONTEXT} {NAMES}",
            f"[CLS] {MARKED} {CONTEXT}",
        ),
        (
            {"label": True, "label_separator": "colon"},
            f"[CLS] lives in a place : {MARKED}",
            f"[CLS] {MARKED}",
        ),
    ],
)
def test_the_inputs_of_each_method(formatter, words, settings, support, query):
    made = formatter(**settings)
    prompt = PROMPT if made.settings.names else Prompt(PROMPT.label_text)
    assert words(made.build(PAIR, prompt).ids) == support
    assert words(made.build(PAIR).ids) == query


@pytest.mark.parametrize(
    ("head", "tail", "expected"),
    [
        ((0, 5), (2, 3), "[E1] a [E2] b [/E2] c [/E1]"),
        ((0, 1), (0, 5), "[E2] [E1] a [/E1] b c [/E2]"),
        ((2, 3), (0, 1), "[E2] a [/E2] [E1] b [/E1] c"),
    ],
)
def test_markers_nest(formatter, words, head, tail, expected):
    assert words(formatter().build(Instance("a b c", head, tail)).ids[1:-1]) == expected


def test_a_typed_marker_stays_text(formatter, network):
    ids = formatter().build(Instance("a [E1] [SEP] b", (0, 1), (13, 14))).ids.tolist()
    assert [ids.count(network.tokenizer.token_to_id(t)) for t in ("[E1]", "[SEP]")] == [1, 1]


@given(st.integers(16, 120), st.integers(2, 90), st.data())
def test_the_readout_lands_on_the_markers_after_prompting_and_trimming(
    formatter, words, limit, length, data
):
    span = st.lists(st.integers(0, length), min_size=2, max_size=2, unique=True).map(sorted)
    head, tail = ((2 * a, 2 * b - 1) for a, b in (data.draw(span), data.draw(span)))
    item = formatter(**CLEARRE, max_tokens=limit).build(Instance("x " * length, head, tail), PROMPT)
    assert len(item.ids) <= limit
    assert [words(item.ids[a:b]) for a, b in item.spans] == ["[E1]", "[E2]"]
    assert all(words(item.ids).split().count(marker) == 1 for marker in MARKERS[:4])
    assert item.cut == (length + 6 > limit)


def test_label_text_is_trimmed_first_then_names_then_context_then_the_sentence(formatter):
    whole = formatter(**CLEARRE).build(PAIR, PROMPT)
    lost = []
    for limit in range(len(whole.ids), 15, -1):
        parts = formatter(**CLEARRE, max_tokens=limit).build(PAIR, PROMPT).parts
        for part in set(Part) - {Part.CONTROL, *lost}:
            if (parts == part).sum() < (whole.parts == part).sum():
                assert not np.isin(parts, lost).any()
                lost.append(part)
    assert lost == [Part.LABEL, Part.NAMES, Part.CONTEXT, Part.SENTENCE]


def test_blanking_makes_names_irrelevant(formatter):
    other = Instance("Bo wrote unpronounceable notes in New York.", (0, 2), (34, 42))
    first, second = (formatter().build(item, None, (True, True)) for item in (PAIR, other))
    assert first.ids.tolist() == second.ids.tolist()


@pytest.mark.parametrize("kind", ["bert", "roberta", "xlm-roberta", "mpnet"])
def test_padding_and_neighbours_change_no_vector(tiny_model, kind):
    network = Network(resolve(tiny_model(kind)), EncoderSettings(), InputSettings(max_tokens=400))
    inputs = [network.formatter.build(Instance("a " * n, (0, 1), (2, 3))) for n in (3, 150, 9, 40)]
    network.eval()
    alone = [network.transformer(torch.tensor(i.ids)[None])[0][0, i.spans[:, 0]] for i in inputs]
    np.testing.assert_allclose(network.embed(inputs), torch.stack(alone).flatten(1).data, atol=1e-4)


def test_label_dropout_at_one_leaves_the_query_form_and_at_zero_the_prompts(formatter):
    pairs = toy.pair_set()
    source, rng = Source(pairs, formatter(**CLEARRE), [[1]] * 6), np.random.default_rng(0)
    for index in range(len(pairs)):
        assert source.support(index, 1, 0, rng).ids.tolist() == source.query(index).ids.tolist()
        assert {Part.LABEL, Part.NAMES} <= set(source.support(index, 0, 0, rng).parts)
    kept = [Part.LABEL in source.support(0, 0.8, 0, rng).parts for _ in range(500)]
    assert np.mean(kept) == pytest.approx(0.2, abs=0.06)


@given(seeds, st.integers(2, 12), st.integers(0, 8))
def test_similar_relations_exclude_the_relation_and_leave_one_dissimilar(seed, count, k):
    texts, centres = np.random.default_rng(seed).normal(size=(2, count, 4))
    both, semantic, feature = (
        similar_relations(count, k, *views)
        for views in ((texts, centres), (texts, None), (None, centres))
    )
    for relation in range(count):
        assert relation not in semantic[relation] + feature[relation]
        assert len(semantic[relation]) == len(feature[relation]) == min(k, count - 2)
        assert both[relation] == [n for n in semantic[relation] if n in feature[relation]]


def test_the_filters_by_hand():
    angles = np.radians([0, 30, 10, 20, 90])
    texts = np.stack([np.cos(angles), np.sin(angles)], axis=1) * [[1], [1], [9], [1], [1]]
    centres = np.array([[0.0], [1], [2], [50], [3]])
    assert similar_relations(5, 5, texts, None)[0] == [2, 3, 1]
    assert similar_relations(5, 5, None, centres)[0] == [1, 2, 4]
    assert similar_relations(5, 5, texts, centres)[0] == [2, 1]


@given(seeds, st.integers(0, 6))
def test_the_label_prompt_has_the_similar_names_then_random_other_ones(seed, random_names):
    labels = [Label(key, key, f"about {key}") for key in "abcde"]
    settings = InputSettings(similar_names=True, random_names=random_names)
    text, names = support_prompt(0, labels, [3, 1], settings, np.random.default_rng(seed))
    assert (text, names[:2]) == ("about a", ("d", "b"))
    assert set(names[2:]) <= {"c", "e"} and len(set(names[2:])) == min(random_names, 2)


@pytest.mark.parametrize("hard", [True, False])
def test_hard_negatives_are_similar_relations(formatter, hard):
    pairs = toy.pair_set()
    source = Source(pairs, formatter(), [[(n + 1) % 6] for n in range(6)])
    task = Contrast(source, Pretraining(relations=1, instances=3, hard_negatives=hard))
    relation = {source.query(n).ids.tobytes(): pairs.relations[n] for n in range(len(pairs))}
    steps = set()
    for seed in range(30):
        draw = task.draw(np.random.default_rng(seed))
        found = [relation[item.ids.tobytes()] for item in draw.inputs]
        assert found == [found[0]] * 3 + [found[3]] * 3
        assert draw.labels.tolist() == [0, 0, 0, 1, 1, 1]
        steps.add((found[3] - found[0]) % 6)
    assert steps == ({1} if hard else {1, 2, 3, 4, 5})


@given(seeds, st.booleans())
def test_prompt_mlm_masks_whole_names_and_words_and_never_a_marker(network, words, seed, both):
    item = network.formatter.build(PAIR, PROMPT)
    loss = PromptMLM(Setup(0, [], network=network), 0.5, both)
    masked = loss.prepare(item, np.random.default_rng(seed))
    hidden, scored = masked.ids != item.ids, masked.targets >= 0
    assert set(item.parts[hidden]) <= {Part.CONTEXT, Part.NAMES} | (
        {Part.SENTENCE} if both else set()
    )
    assert masked.targets[scored].tolist() == item.ids[scored].tolist()
    names = words(masked.ids[item.parts == Part.NAMES])
    assert names.startswith(("relation is not place of birth ,", "relation is not" + " [MASK]" * 3))
    context = words(masked.ids[item.parts == Part.CONTEXT])
    assert "[MASK]" not in context.replace("[MASK] ", "").removesuffix("[MASK]")
    assert ("unpronounceable" in context) or not any(part in context for part in ("un", "able"))
    if both:
        assert ("wrote" in context) == ("wrote" in words(masked.ids))


def test_plain_mlm_spares_the_markers_and_its_loss_is_a_mean(network):
    loss, item = MLM(Setup(0, [], network=network), 1), network.formatter.build(PAIR)
    masked = loss.prepare(item, np.random.default_rng(0))
    assert ((masked.targets >= 0) == (item.parts == Part.SENTENCE)).all()
    assert (masked.ids == item.ids)[item.parts == Part.CONTROL].all()
    states, ids = torch.ones(2, 384), torch.tensor([2000, 2000])
    values = [
        loss(Batch(states, ids, masked_states=states[:n], masked_ids=ids[:n])).item()
        for n in range(3)
    ]
    assert values[0] == 0 and values[1] == pytest.approx(values[2], rel=1e-4) and values[1] > 0
