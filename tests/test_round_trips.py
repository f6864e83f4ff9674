"""What is written reads back the same, and other libraries find the same facts in it."""

import csv
import gzip
import json
from collections import Counter

import networkx
import openpyxl
import pyarrow.parquet
import pytest
import rdflib
from conftest import marked
from hypothesis import given, settings
from hypothesis import strategies as st
from rdflib import RDF, RDFS

from relshot import Document, InputError, read, write

WORDS = ["Ann", "😀", "👩‍🔬", "é", "e\u0301", "北京", "=1+1", "-x", "'", '"', "<r>", "</r>", "&", "\\n",
         ",", ";", ".", "NA", "007", "_x000D_", "'@a", "\x07", "\u2028"]  # fmt: skip
GAPS = [" ", " ", "", "\r\n", "\n\n", "\t", "\r", ". "]


@st.composite
def document(draw):
    """Its spans run from word to word, and may nest or overlap."""
    text, words = draw(st.sampled_from(["", " ", "\n"])), []
    pieces = st.tuples(st.sampled_from(WORDS[:-1]), st.sampled_from([*GAPS, WORDS[-1]]))
    for word, gap in draw(st.lists(pieces, min_size=2, max_size=12)):
        words.append((len(text), len(text) + len(word)))
        text += word + gap
    ends = st.lists(st.sampled_from(words), min_size=1, max_size=2).map(
        lambda own: (min(own)[0], max(own)[1])
    )
    spans = draw(st.lists(ends, min_size=2, max_size=5, unique=True))
    types = st.sampled_from([None, "drug", "地点"])
    pairs = [(h, t) for h in range(len(spans)) for t in range(len(spans)) if h != t]
    labels = st.sampled_from(["treats", "org:founded_by", "=位于"])
    links = st.lists(st.tuples(st.sampled_from(pairs), labels), max_size=4, unique=True)
    return {
        "text": text,
        "entities": [{"start": start, "end": end, "type": draw(types)} for start, end in spans],
        "relations": [
            {"head": h, "tail": t, "label": n, "score": 0.5} for (h, t), n in draw(links)
        ],
    }


documents = st.lists(document(), min_size=1, max_size=3).map(
    lambda found: [Document.from_dict(own | {"id": f"d{n}"}) for n, own in enumerate(found)]
)


def whole(found):
    return [
        (d.id, d.text, [(e.start, e.end, e.type) for e in d.entities], sorted(d.links()))
        for d in found
    ]


def facts(found):
    return Counter(
        (d.id, r.head.text, r.head.type, r.label, r.tail.text, r.tail.type, r.score)
        for d in found
        for r in d.relations
    )


@pytest.mark.parametrize(
    ("name", "to"),
    [
        ("a.jsonl", None),
        ("a.json.gz", None),
        ("a.json", "label-studio"),
        ("a.jsonl", "doccano"),
        ("a", "brat"),
    ],
)
@given(given=documents)
def test_documents_survive(tmp_path_factory, name, to, given):
    path = tmp_path_factory.mktemp("trip") / name
    write(given, path, to=to)
    assert whole(read(path)) == whole(given)


@pytest.mark.parametrize("name", ["a.csv", "a.tsv.gz", "a.xlsx", "a.parquet"])
@given(given=documents)
def test_relations_survive_a_table(tmp_path_factory, name, given):
    path = tmp_path_factory.mktemp("trip") / name
    write(given, path)
    found, texts = list(read(path)), {d.id: d.text for d in given}
    assert facts(found) == facts(given)
    assert all(d.text in texts[d.id] for d in found)


HOSTILE = '=cmd|"/c x"!A1 <b>&amp; \\ é😀'
RESULTS = [
    marked(
        f"Intro. {HOSTILE} likes Bo Li. End.",
        HOSTILE,
        "Bo Li:person",
        id="a.pdf#page=2",
        file="a.pdf",
        page=2,
    )
    | {"relations": [{"head": 0, "tail": 1, "label": "likes <a> b", "score": 0.75}]},
    marked("BO  LI met +Cy.", "BO  LI", "+Cy", relations=[(0, "met", 1), (1, "none", 0)], id="b"),
]
ROWS = [
    [HOSTILE, "likes <a> b", "Bo Li", 0.75, f"{HOSTILE} likes Bo Li.", "a.pdf", 2],
    ["BO  LI", "met", "+Cy", None, "BO  LI met +Cy.", "b", None],
    ["+Cy", "none", "BO  LI", None, "BO  LI met +Cy.", "b", None],
]
HEADER = ["head", "label", "tail", "score", "sentence", "document", "page"]
EDGES = {(HOSTILE, "likes <a> b", "BO LI"), ("BO LI", "met", "+Cy")}


def test_openpyxl_finds_text_and_no_formula(tmp_path):
    write(RESULTS, tmp_path / "a.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert [list(row[:7]) for row in sheet.values] == [HEADER, *ROWS]
    assert "f" not in {cell.data_type for row in sheet for cell in row}


def test_pyarrow_finds_the_rows(tmp_path):
    write(RESULTS, tmp_path / "a.parquet")
    table = pyarrow.parquet.read_table(tmp_path / "a.parquet", columns=HEADER)
    assert [list(row.values()) for row in table.to_pylist()] == ROWS


def test_no_csv_cell_begins_a_formula(tmp_path):
    write(RESULTS, tmp_path / "a.csv")
    write(RESULTS, tmp_path, to="neo4j")
    for name in ("a.csv", "nodes.csv", "relationships.csv"):
        with (tmp_path / name).open(encoding="utf-8", newline="") as stream:
            assert not [c for row in csv.reader(stream) for c in row if c.startswith(tuple("=+-@"))]


def test_networkx_finds_the_graph(tmp_path):
    write(RESULTS, tmp_path / "a.graphml")
    graph = networkx.read_graphml(tmp_path / "a.graphml")
    name = dict(graph.nodes(data="name"))
    assert {(name[h], label, name[t]) for h, t, label in graph.edges(data="label")} == EDGES
    [best] = [own for *_, own in graph.edges(data=True) if own.get("score") == 0.75]
    [evidence] = json.loads(best["evidence"])
    assert [evidence[key] for key in ("sentence", "document", "page")] == ROWS[0][4:]


def test_rdflib_finds_the_graph(tmp_path):
    write(RESULTS, tmp_path / "a.ttl")
    graph, ours = rdflib.Graph().parse(tmp_path / "a.ttl"), rdflib.Namespace("urn:relshot:")
    triples = [
        tuple(graph.value(edge, part) for part in (RDF.subject, RDF.predicate, RDF.object))
        for edge in graph.subjects(RDF.type, RDF.Statement)
    ]
    assert all(triple in graph for triple in triples)
    assert {tuple(str(graph.value(part, RDFS.label)) for part in own) for own in triples} == EDGES
    assert set(map(str, graph.objects(None, ours.sentence))) == {row[4] for row in ROWS}


def neo4j(found, folder):
    write(found, folder, to="neo4j")
    tables = (folder / name for name in ("nodes.csv", "relationships.csv"))
    return [list(csv.DictReader(path.read_text(encoding="utf-8").split("\n"))) for path in tables]


@settings(max_examples=20)
@given(given=documents)
def test_the_three_graphs_agree_in_any_order(tmp_path_factory, given):
    folder = tmp_path_factory.mktemp("graph")
    nodes, edges = neo4j(given, folder)
    assert [nodes, edges] == neo4j(given[::-1], folder)
    assert sum(len(json.loads(edge["evidence"])) for edge in edges) == facts(given).total()
    ends = {(edge[":START_ID"], edge[":END_ID"]) for edge in edges}
    write(given, folder / "a.graphml")
    assert set(networkx.read_graphml(folder / "a.graphml").edges()) == ends
    write(given, folder / "a.ttl")
    triples = rdflib.Graph().parse(folder / "a.ttl")
    assert {(s[12:], o[12:]) for s, p, o in triples if p.startswith("urn:relshot:relation")} == ends


def linked(text, head, tail="gout", key=None, **fields):
    record = marked(text, head, tail, relations=[(0, "r", 1)], **fields)
    record["entities"][0] |= {} if key is None else {"id": key}
    return record


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ([linked("The Beta-Blocker gout", "The Beta-Blocker"), linked("beta blocker gout", "beta blocker:drug")], [2]),
        ([linked("C gout", "C"), linked("C++ gout", "C++"), linked("Cl- gout", "Cl-"), linked("Cl gout", "Cl")], [1] * 4),
        ([linked("Apple gout", "Apple:firm"), linked("apple gout", "apple:fruit")], [1, 1]),
        ([linked("ASA gout", "ASA", key="D1"), linked("aspirin gout", "aspirin", key="D1"), linked("Aspirin gout", "Aspirin")], [3]),
        ([linked("Paris gout", "Paris", key="Q90"), linked("Paris gout", "Paris", key="Q830149")], [1, 1]),
        ([linked("Ab gout", "Ab", key=0), linked("Cd gout", "Cd", key=0), linked("Ef gout", "Ef", key="T1"), linked("Gh gout", "Gh", key="T1")], [1] * 4),
        ([linked("We saw uric acid (UA) and gout.", "UA"), linked("Uric acid gout", "Uric acid")], [2]),
        ([linked("Uric acid (UA) gout", "UA"), linked("UA gout", "UA")], [1, 1]),
        ([linked("Uric acid (UA) gout", "Uric acid", file="a", page=1), linked("UA gout", "UA", file="a", page=2)], [2]),
        ([linked("Pale arid soils (Paris) gout", "Paris"), linked("Pale arid soils gout", "Pale arid soils")], [1, 1]),
    ],
    ids=["spelling", "signs", "types", "ids", "namesakes", "local ids", "defined", "undefined", "pages", "aside"],
)  # fmt: skip
def test_mentions_merge_into_nodes(tmp_path, given, expected):
    _, edges = neo4j(given, tmp_path)
    assert [int(edge["count:int"]) for edge in edges] == expected


def test_a_nodes_id_does_not_depend_on_other_documents(tmp_path):
    [alone], (_, more) = neo4j(RESULTS[:1], tmp_path)[1], neo4j(RESULTS, tmp_path)
    assert alone in more


def test_doccano_gets_utf16_offsets(tmp_path):
    write(marked("😀 Ann met Bo", "Ann", "Bo"), tmp_path / "a.jsonl.gz", to="doccano")
    entities = json.loads(gzip.decompress((tmp_path / "a.jsonl.gz").read_bytes()))["entities"]
    assert [(e["start_offset"], e["end_offset"]) for e in entities] == [(3, 6), (11, 13)]


def test_results_reach_label_studio_as_predictions(tmp_path):
    write(RESULTS[0] | {"complete": False}, tmp_path / "a.json", to="Label Studio")
    [task] = json.loads((tmp_path / "a.json").read_bytes())
    assert ("annotations" in task, task["predictions"][0]["score"]) == (False, 0.75)
    assert [d.complete for d in read(tmp_path / "a.json")] == [False]


def test_brat_keeps_to_its_folder_and_spares_reviewed_work(tmp_path):
    write([{"text": "a", "id": "../x"}, {"text": "b", "id": "../x"}], tmp_path / "out", to="brat")
    assert sorted(path.name for path in tmp_path.glob("**/*.txt")) == ["_x-2.txt", "_x.txt"]
    with pytest.raises(InputError, match="may hold earlier work"):
        write("c", tmp_path / "out", to="brat")


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.parquet", "a.ttl", "a.graphml"])
def test_half_a_character_is_replaced_and_counted(tmp_path, name, caplog):
    write(linked("A\ud83d gout", "A\ud83d"), tmp_path / name)
    assert "left out 1 broken characters" in caplog.text


def test_a_sentence_too_long_for_excel_is_refused_whole(tmp_path):
    with pytest.raises(InputError, match="32,767"):
        write(linked("Ab gout" + " so" * 11_000, "Ab"), tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())
