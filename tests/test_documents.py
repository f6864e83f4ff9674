import numpy as np
import pytest
from conftest import marked

from relshot import Document, Entity, InputError, Relation, limits


def test_unknown_fields_pass_through_at_every_level():
    record = {
        "id": 7,
        "text": "Ab cd",
        "page": [3],
        "entities": [
            {"start": 0, "end": 2, "type": "x", "text": "Ab", "kb": "Q1"},
            {"start": 3, "end": 5, "text": "cd"},
        ],
        "relations": [{"head": 1, "tail": 0, "label": "r", "score": 0.5, "by": "me"}],
        "complete": False,
    }
    assert Document.from_dict(record).to_dict() == record


def test_no_entities_key_differs_from_an_empty_list():
    assert Document.from_dict({"text": "a"}).entities is None
    assert Document.from_dict({"text": "a", "entities": []}).entities == ()


def test_equal_entities_keep_their_own_indexes():
    record = marked("ab cd", "ab", "ab", "cd", relations=[(1, "r", 2)])
    assert Document.from_dict(record).links() == [(1, 2, "r")]


def test_a_document_built_in_code_gains_entity_texts():
    entities = [Entity(0, 2), Entity(3, 5)]
    record = Document("ab cd", entities, [Relation(Entity(3, 5), Entity(0, 2), "r")]).to_dict()
    assert [entity["text"] for entity in record["entities"]] == ["ab", "cd"]
    assert record["relations"] == [{"head": 1, "tail": 0, "label": "r"}]


def test_offsets_may_come_from_a_data_frame():
    record = {"text": "abc", "entities": [{"start": np.int64(1), "end": 3.0}]}
    assert Document.from_dict(record).entities == (Entity(1, 3, None, "bc"),)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"text": None}, "has no text"),
        ({"entities": [{"start": 0, "end": 9}]}, "the text has 5 characters"),
        ({"entities": [{"start": -1, "end": 2}]}, "runs from -1"),
        ({"entities": [{"start": 2, "end": 2}]}, "start < end"),
        ({"entities": [{"start": "0", "end": 2}]}, "whole numbers"),
        ({"entities": [{"start": False, "end": 2}]}, "whole numbers"),
        ({"entities": [{"start": 0, "end": 2, "text": "cd"}]}, "offsets select 'ab'"),
        ({"entities": [{"start": 0, "end": 2, "type": 4}]}, "Use a string"),
        ({"entities": "ab"}, "Use a list"),
        ({"relations": [{"head": 0, "tail": 2, "label": "r"}]}, "points at entity 2"),
        ({"relations": [{"head": -1, "tail": 0, "label": "r"}]}, "points at entity -1"),
        ({"relations": [{"head": 0, "tail": 0, "label": "r"}]}, "to itself"),
        ({"relations": [{"head": 0, "tail": 1, "label": " "}]}, "no label"),
        ({"relations": [{"head": "ab", "tail": 1, "label": "r"}]}, "entity indexes"),
        ({"complete": "no"}, "true or false"),
    ],
)
def test_bad_records_name_the_place_and_the_fault(fields, message):
    with pytest.raises(InputError, match=f"^here: .*{message}"):
        Document.from_dict(marked("ab cd", "ab", "cd") | fields, origin="here")


def test_the_length_limit_is_exact():
    text = "a" * limits.DOCUMENT_CHARACTERS
    assert Document.from_dict({"text": text}).text is text
    with pytest.raises(InputError, match="10,000,000 characters"):
        Document.from_dict({"text": text + "a"})
