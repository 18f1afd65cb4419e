"""The published schema holds for what earlier releases stored, and names all that this one stores."""

import json
from functools import cache
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from reportgen.result.stored import result_bytes
from tests.document.examples import rare_event, with_history
from tests.laws.worlds import result_in
from tests.result.test_stored import RESULTS, stored

SCHEMA = Path(__file__).parents[2] / "docs/result.schema.json"


@cache
def validator():
    """Stricter than the published one, which lets later releases add fields."""
    schema = json.loads(SCHEMA.read_bytes())
    for definition in (schema, *schema["$defs"].values()):
        if "properties" in definition:
            definition["additionalProperties"] = False
    return Draft202012Validator(schema, format_checker=Draft202012Validator.FORMAT_CHECKER)


def faults(content):
    return [error.json_path for error in validator().iter_errors(content)]


def test_the_schema_is_one():
    Draft202012Validator.check_schema(json.loads(SCHEMA.read_bytes()))


@pytest.mark.parametrize("path", RESULTS, ids=lambda path: path.name)
def test_a_stored_result_is_valid(path):
    assert faults(stored(path)) == []


@pytest.mark.xdist_group("laws")
@pytest.mark.parametrize("seed", range(12))
def test_a_fresh_result_is_valid(seed):
    assert faults(json.loads(result_bytes(result_in(seed)))) == []


def test_a_night_is_valid_and_a_damaged_one_is_not():
    content = json.loads(result_bytes(with_history(rare_event(), nights=2)))
    assert faults(content) == []
    content["models"][0]["metrics"]["recall"]["value"] = "high"
    content["date"] = "yesterday"
    assert faults(content) == ["$.date", "$.models[0].metrics.recall.value"]
