"""Hold a reply to a JSON schema, token by token, with llguidance."""

import json
import re
from collections.abc import Callable
from typing import Any

import jsonschema
import numpy as np
from llguidance import LLMatcher, LLTokenizer

from ..protocol.errors import ForbocError
from ..protocol.vectors import Vector

# Once the budget is spent, a required string may still run this many tokens.
_HURRIED_STRING_TOKENS = 8
# llguidance words these faults without the keyword.
_KEYWORD_HINTS = {"regex": "pattern", "Pointer": "$ref", "Anchor": "$ref", "Resource": "$ref"}


def grammar_for(schema: dict[str, Any]) -> str:
    """Compile `schema`, or refuse it, naming the keyword at fault."""
    try:
        # A `$schema` that is not text names no draft, and the latest one reports it.
        draft = schema if isinstance(schema.get("$schema"), str) else {}
        jsonschema.validators.validator_for(draft).check_schema(schema)
    except jsonschema.SchemaError as error:
        raise ForbocError(
            "invalid_schema",
            f"The JSON schema is wrong at {error.json_path}: {error.message}.",
            "Correct it.",
        ) from None
    grammar = LLMatcher.grammar_from_json_schema(
        schema,
        overrides={
            "lenient": False,
            "coerce_one_of": False,
            "whitespace_flexible": False,
            "item_separator": ", ",
            "key_separator": ": ",
        },
    )
    if fault := LLMatcher.validate_grammar(grammar):
        raise _unsupported(fault)
    return grammar


def _unsupported(fault: str) -> ForbocError:
    # Its advice names options of its own, which our callers cannot set.
    fault = re.sub(r"\.? Enable '\w+'.*?(?= while processing|$)", "", " ".join(fault.split()))
    keyword = next((name for hint, name in _KEYWORD_HINTS.items() if hint in fault), None)
    subject = f"The JSON schema's '{keyword}'" if keyword else "The JSON schema"
    return ForbocError(
        "unsupported_schema",
        f"{subject} cannot be enforced: {fault[:300].rstrip('.')}.",
        "Remove or rewrite that keyword.",
    )


def check_output(text: str, schema: dict[str, Any]) -> None:
    """Refuse a finished reply that does not match `schema`."""
    try:
        jsonschema.validate(json.loads(text), schema)
    except (ValueError, RecursionError):
        fault = "is not complete JSON"
    except jsonschema.ValidationError as error:
        fault = f"breaks the schema's '{error.validator}' at {error.json_path}"
    else:
        return
    raise ForbocError(
        "invalid_output", f"The reply {fault}.", "Simplify the schema, or raise context_tokens."
    )


class Constraint:
    """Masks the tokens that would break the schema, and closes the JSON once `budget` is spent."""

    def __init__(
        self,
        tokenizer: LLTokenizer,
        schema: dict[str, Any],
        budget: int,
        piece: Callable[[int], bytes],
    ) -> None:
        self._matcher = LLMatcher(tokenizer, grammar_for(schema), log_level=0)
        if not any(self._matcher.compute_bitmask()) or self._matcher.is_error():
            raise _unsupported("no value can start it, as when a $ref leads only to itself")
        self._end = tokenizer.eos_token
        self._budget = budget
        self._piece = piece
        self._quote = tokenizer.greedy_tokenize('"')[:1]
        closers = (tokenizer.greedy_tokenize(mark)[0] for mark in "}],")
        self._closers = [tokenizer.eos_token, *closers]
        self._string_tokens = 0
        self._in_string = self._escaped = False

    @property
    def finished(self) -> bool:
        """Whether nothing more can follow."""
        return self._matcher.is_stopped()

    def mask(self, logits: Vector) -> None:
        """Rule out, in place, each token that may not come next."""
        bits = np.frombuffer(self._matcher.compute_bitmask(), np.uint8)
        allowed = np.unpackbits(bits, count=len(logits), bitorder="little").view(bool)
        if not allowed.any():
            # A dead end. llama.cpp needs a token to pick, and `check_output` reports the rest.
            allowed[self._end] = True
        elif self._budget <= 0:
            overlong = self._quote if self._string_tokens > _HURRIED_STRING_TOKENS else []
            ways_out = [t for t in (overlong if self._in_string else self._closers) if allowed[t]]
            if ways_out:
                allowed[:] = False
                allowed[ways_out[0]] = True
        logits[~allowed] = -np.inf

    def accept(self, token: int) -> None:
        """Note the token that was chosen."""
        self._matcher.consume_token(token)
        self._budget -= 1
        self._string_tokens += 1
        for byte in self._piece(token):
            if byte == ord('"') and not self._escaped:
                self._in_string, self._string_tokens = not self._in_string, 0
            self._escaped = byte == ord("\\") and not self._escaped
