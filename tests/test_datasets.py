"""FewRel and CrossRE: reading them, downloading them, and keeping their splits apart."""

import hashlib
import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
from conftest import marked, write_lines

from relshot import InputError, read
from relshot.evaluation import downloads
from relshot.evaluation.datasets import POOLS, Datasets
from relshot.evaluation.episodes import Sampler, Shape
from relshot.evaluation.seen import digest
from relshot.schema import as_schema
from relshot.training.data import load_data
from relshot.training.recipe_files import load_recipe
from relshot.training.unlabelled import target_pairs

INSTANCE = {
    "tokens": ["Zoë", "😀", "met", "Bo", "Li", "and", "Zoë", "."],
    "h": ["bo li", "Q1", [[3, 4]]],
    "t": ["zoë", "Q2", [[0], [6]]],
}
SENTENCE = {
    "doc_key": "d-1",
    "sentence": ["Bo", "Li", "plays", "oboe", "in", "Oslo"],
    "ner": [[0, 1, "person"], [3, 3, "instrument"], [5, 5, "place"]],
    "relations": [
        [0, 1, 3, 3, "usage", "", False, False],
        [0, 1, 5, 5, "physical", "", False, False],
        [0, 1, 5, 5, "origin", "", False, False],
        [3, 3, 3, 3, "named", "", False, False],
    ],
}


def facts(pairs):
    return [
        (text[slice(*head)], pairs.labels[number].text, text[slice(*tail)])
        for (text, head, tail), number in zip(pairs.instances, pairs.relations, strict=True)
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("indent", [None, 2])
def test_fewrel_files_with_names_or_descriptions(tmp_path, encoding, indent):
    path = tmp_path / "own.json"
    content = {"P1": [INSTANCE], "has_met": [INSTANCE]}
    path.write_text(json.dumps(content, indent=indent, ensure_ascii=False), encoding=encoding)
    (tmp_path / "pid2name.json").write_text(json.dumps({"P1": ["friend", "is a friend of"]}))
    expected = [("Bo Li", "is a friend of", "Zoë"), ("Bo Li", "has met", "Zoë")]
    assert facts(Datasets().load(str(path))) == expected


def test_crossre_files_lose_pairs_with_two_labels_and_say_so(tmp_path, caplog):
    path = write_lines(tmp_path / "own.json", SENTENCE)
    [document] = read(path)
    assert (document.id, len(document.relations)) == ("d-1", 3)
    schema = as_schema({"Usage": {"description": "uses"}})
    with caplog.at_level("INFO", "relshot"):
        assert facts(Datasets(schema=schema).load(str(path))) == [("Bo Li", "uses", "oboe")]
    assert "left out 1 pairs that have several labels" in caplog.text
    assert "left out 1 relations of an entity to itself" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"P1": [INSTANCE, {"tokens": ["a"]}]}, "relation 'P1', instance 2: not a FewRel"),
        ({"P1": [INSTANCE | {"h": ["x", "", [[8]]]}]}, "from token 8 to 8"),
        (SENTENCE | {"ner": []}, "not a CrossRE sentence"),
    ],
)
def test_a_bad_instance_is_named(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        list(read(write_lines(tmp_path / "bad.json", content)))


def test_a_pair_of_a_long_document_keeps_its_own_sentence(tmp_path):
    record = marked("It rained. Al met Bo. All left.", "Al", "Bo", relations=[(0, "met", 1)])
    pairs = Datasets().load(str(write_lines(tmp_path / "own.jsonl", record)))
    assert pairs.instances[0].text.strip() == "Al met Bo."
    assert facts(pairs) == [("Al", "met", "Bo")]


def test_a_sentence_has_one_digest_however_it_is_tokenised():
    assert digest("Zoë's cat (Tom) ran.") == digest("zoe 's cat ( tom ) ran .") != digest("A cat.")


def test_plain_text_gives_pairs_to_align_with(tmp_path):
    path = tmp_path / "field.txt"
    path.write_text("Aspirin relieves headache. The crane was built by Liebherr.")
    pairs = target_pairs(str(path), Datasets(), 99, 2)
    found = {frozenset(text[slice(*span)] for span in spans) for text, *spans in pairs.instances}
    assert {"Aspirin", "headache"} in found and any("Liebherr" in pair for pair in found)
    assert len(set(target_pairs(str(path), Datasets(), 1, 2).sentences)) == 1


@pytest.fixture
def mirror(tmp_path, monkeypatch, own_cache):
    """A local server with a stand-in for the PubMed file. Yields that file and the requests."""
    commit = "278a2315d2138810a379cd8d5718914dc56e2582"
    file = tmp_path / f"thunlp/FewRel/{commit}/data/val_pubmed.json"
    file.parent.mkdir(parents=True)
    write_lines(file, {"has_met": [INSTANCE]})
    checksum = hashlib.sha256(file.read_bytes()).hexdigest()
    monkeypatch.setitem(downloads.CHECKSUMS, "fewrel/val_pubmed.json", checksum)
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("RELSHOT_DATA_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield file, requests
        server.shutdown()


def test_a_set_is_downloaded_once_and_again_if_damaged(mirror, own_cache):
    for _ in range(2):
        assert facts(Datasets().load("pubmed")) == [("Bo Li", "has met", "Zoë")]
    assert len(mirror[1]) == 1
    (own_cache / "data/fewrel/val_pubmed.json").write_text("{}")
    assert len(Datasets().load("pubmed")) == 1 and len(mirror[1]) == 2


def test_a_wrong_or_missing_download_is_refused_and_not_kept(mirror, own_cache):
    write_lines(mirror[0], {"other": [INSTANCE]})
    with pytest.raises(InputError, match=r"checksum is wrong.*--data DIR"):
        Datasets().load("pubmed")
    with pytest.raises(InputError, match=r"val_semeval.json \(HTTPError\)"):
        Datasets().load("semeval")
    assert not [path for path in own_cache.rglob("*") if path.is_file()]


def test_a_data_folder_downloads_nothing(mirror):
    folder = mirror[0].parent
    assert len(Datasets(folder).load("pubmed")) == 1
    with pytest.raises(InputError, match=r"val_semeval\.json is not here"):
        Datasets(folder).load("semeval")
    assert not mirror[1]


@pytest.fixture(scope="module")
def official(shared):
    return Datasets(shared / "data")


def test_the_checksums_are_those_of_the_official_files(shared):
    differing = [
        n for n in downloads.CHECKSUMS if not downloads.is_official(shared / "data" / n, n)
    ]
    assert differing == ["fewrel/train_wiki.json"]  # ours is put together from re-splits


@pytest.mark.parametrize("name", POOLS)
def test_no_pool_holds_a_sentence_of_its_evaluation_set(official, name):
    pool, scored = official.pool(name), official.load(name)
    assert len(pool) > 300 and not pool.labels
    plain = {"".join(item.text.lower().split()) for item in scored.instances}
    assert not any("".join(item.text.lower().split()) in plain for item in pool.instances)


def test_the_unlabelled_pubmed_file_loses_the_evaluation_set_under_any_name(official, tmp_path):
    source = official.folder / "fewrel/pubmed_unsupervised.json"
    copy = tmp_path / "renamed.json"
    copy.write_bytes(source.read_bytes())
    assert (
        len(target_pairs(str(source), Datasets(), 99, 1)) == len(official.pool("pubmed")) == 1_473
    )
    assert len(target_pairs(str(copy), official, 99, 1)) == 1_473
    with pytest.raises(InputError, match="holds the whole PubMed evaluation set"):
        target_pairs(str(copy), Datasets(), 99, 1)


def test_the_evaluation_sets_have_the_stated_sizes(official):
    music, semeval = official.load("music"), official.load("semeval")
    assert len(music) == 4_194 - 180 - 1  # less those with several labels, and one loop
    assert [len(Sampler(music, Shape(5, k)).usable) for k in (1, 5)] == [16, 15]
    assert len({label.text for label in semeval.labels}) == 17
    assert all(label.text != label.name for label in music.labels)


@pytest.mark.parametrize(("source", "target"), [("fewrel", "wiki"), ("crossre", "music")])
def test_training_selection_and_evaluation_share_no_sentence(official, source, target):
    data = load_data(load_recipe("proto"), official, [source], None, (), 1)
    sets = [np.unique(pairs.sentences) for pairs in (data.train, data.val, official.load(target))]
    assert len(np.unique(np.concatenate(sets))) == sum(map(len, sets))
