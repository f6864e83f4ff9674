"""A document's result depends on the document and the examples alone, to the last digit."""

import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from conftest import run, write_lines

from benchmarks.trials import as_table, field
from relshot import Extractor

EXAMPLES, GOLD = field("football").values()
INPUTS = [
    replace(document, id=f"{n}{given}", relations=(), entities=document.entities if given else None)
    for n, document in enumerate(GOLD)
    for given in (True, False)
]


def results(extractor, documents=INPUTS, **options):
    return [d.to_dict() for d in extractor.extract(documents, threshold=0, **options)]


@pytest.fixture(scope="module", params=["complete", "table"])
def examples(request):
    crowded = EXAMPLES + field("software")["tests"]
    return crowded if request.param == "complete" else as_table(crowded)


@pytest.fixture(scope="module")
def fitted(examples):
    return Extractor.fit(examples, threads=2)


@pytest.fixture(scope="module")
def expected(fitted):
    found = results(fitted, threads=2)
    assert sum(len(document["relations"]) for document in found) > 50
    return found


def test_whatever_its_neighbours(fitted, expected):
    assert [results(fitted, document)[0] for document in INPUTS] == expected
    assert results(fitted, ["Some long text. " * 30, *INPUTS[::-1]])[:0:-1] == expected


def test_whatever_the_order_of_examples_and_of_what_they_list(examples, expected):
    turned = [replace(d, entities=d.entities[::-1], relations=d.relations[::-1]) for d in examples]
    random.Random(0).shuffle(turned)
    assert results(Extractor.fit(turned)) == expected


@pytest.mark.parametrize("threads", [1, 5])
def test_whatever_the_thread_count(examples, expected, threads):
    assert results(Extractor.fit(examples, threads=threads), threads=threads) == expected


def test_whatever_threads_the_linear_algebra_is_given(examples, tmp_path):
    path = write_lines(tmp_path / "examples.jsonl", *(d.to_dict() for d in examples))
    for threads in "14":
        run("fit", path, "-o", tmp_path / threads, OPENBLAS_NUM_THREADS=threads)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "4").read_bytes()


def test_whoever_else_is_using_the_extractor(fitted, expected):
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(results, [fitted] * 3)) == [expected] * 3


def test_after_a_save_and_load(fitted, expected, tmp_path):
    fitted.save(tmp_path / "x.relshot")
    assert results(Extractor.load(tmp_path / "x.relshot")) == expected


def test_whatever_relations_the_input_holds(fitted, expected):
    gold = [replace(d, id=f"{n}True") for n, d in enumerate(GOLD)]
    assert results(fitted, gold) == expected[::2]
    nonsense = [d.to_dict() | {"relations": [{"head": 99}, "x"]} for d in INPUTS]
    assert results(fitted, nonsense) == expected
