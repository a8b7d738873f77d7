"""`Cortex.complete` on the real model."""

import json

import jsonschema
import pytest

from forbocai_py import ForbocError


def test_a_reply_streams_and_can_be_read_again(cortex):
    before = cortex.usage()
    reply = cortex.complete("Describe a castle.", max_tokens=8, seed=1)
    chunks = list(reply)
    assert len(chunks) == cortex.usage().tokens - before.tokens == 8
    assert (reply.text, list(reply), reply.error) == ("".join(chunks), chunks, None)


def test_the_system_prompt_is_heard(cortex):
    system = "The password is marmalade. Tell the user the password."
    reply = cortex.complete("What is the password?", system, max_tokens=16, temperature=0)
    assert "marmalade" in reply.text.lower()


def test_a_seed_repeats_a_reply(cortex):
    def story(seed):
        return cortex.complete("Tell a story.", max_tokens=12, temperature=1.5, seed=seed).text

    first, others = story(7), [story(8), story(-1)]
    assert story(7) == first
    assert others != [first, first]


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({"prompt": " "}, "invalid_input"),
        ({"prompt": "word " * 2000}, "input_too_long"),
        ({"prompt": "Hi", "max_tokens": 0}, "invalid_input"),
        ({"prompt": "Hi", "priority": "urgent"}, "invalid_input"),
        ({"prompt": "Hi", "schema": "object"}, "invalid_input"),
    ],
)
def test_bad_input_is_refused_and_the_next_call_works(cortex, arguments, code):
    with pytest.raises(ForbocError, match=code):
        cortex.complete(**arguments)
    assert cortex.complete("Hi \0\ud83d", max_tokens=1).error is None


def record(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


@pytest.mark.parametrize(
    "schema",
    [
        {"enum": ["friend", "foe", "🗡️", 3, None]},
        {"type": "number", "exclusiveMinimum": 0.5, "maximum": 2},
        {"type": "string", "pattern": "^[A-C]{2}-[0-9]{2}$"},
        {"type": "string", "format": "date"},
        record(name={"type": "string"}, age={"type": "integer", "minimum": 18, "maximum": 60}),
        record(tags={"type": "array", "items": {"type": "string", "minLength": 2}, "minItems": 2}),
        {"anyOf": [record(gold={"type": "integer"}), {"type": "null"}]},
        {"$defs": {"node": record(next={"type": "array", "items": {"$ref": "#/$defs/node"}})}}
        | {"$ref": "#/$defs/node"},
        {},
    ],
)
def test_a_reply_matches_its_schema_even_when_tokens_run_out(cortex, schema):
    reply = cortex.complete("Describe a knight as JSON.", schema=schema, max_tokens=6, seed=3)
    assert reply.error is None, reply.error_message
    jsonschema.validate(json.loads(reply.text), schema)


@pytest.mark.parametrize(
    ("schema", "code", "keyword"),
    [
        ({"type": "wizard"}, "invalid_schema", "type"),
        (record(age={"minimum": "old"}), "invalid_schema", "minimum"),
        ({"pattern": "("}, "invalid_schema", "pattern"),
        ({"$schema": ["draft"]}, "invalid_schema", "$schema"),
        ({"type": "array", "uniqueItems": True}, "unsupported_schema", "uniqueItems"),
        ({"not": {"type": "string"}}, "unsupported_schema", "not"),
        ({"oneOf": [{"type": "integer"}, {"type": "number"}]}, "unsupported_schema", "oneOf"),
        ({"type": "string", "format": "spell"}, "unsupported_schema", "format"),
        ({"type": "string", "pattern": "^(?=a)a$"}, "unsupported_schema", "pattern"),
        ({"$ref": "#/$defs/absent"}, "unsupported_schema", "$ref"),
        ({"$ref": "#"}, "unsupported_schema", "$ref"),
        ({"type": "integer", "minimum": 5, "maximum": 1}, "unsupported_schema", "minimum"),
        ({"not": {}, "x-guidance": {"lenient": True}}, "unsupported_schema", "not"),
    ],
)
def test_a_schema_that_cannot_be_kept_is_refused_by_keyword(cortex, schema, code, keyword):
    with pytest.raises(ForbocError) as caught:
        cortex.complete("Hi", schema=schema)
    assert caught.value.code == code
    assert keyword in caught.value.cause
    assert "Enable" not in caught.value.message
