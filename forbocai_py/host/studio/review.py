"""Review an agent's definitions as a designer types them."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ...logic import bridge, parameters
from ...logic.effects import parse_effect
from ...logic.facts import Facts
from ...memory import lore
from ...protocol import words
from ...protocol.definitions import ActionSpec, Bark, Choice, Feeling, Law, Rule
from ...protocol.errors import ForbocError
from ...protocol.messages import STANDARD_ACTIONS
from ...protocol.state import checked_state
from ...protocol.vectors import Embeds
from ..definitions import lore_from
from .proofreading import Finding, Syntax, misspelt, proofread

Definition = ActionSpec | Law | Rule | Feeling | Bark
_KINDS: dict[str, type[Definition]] = {
    "actions": ActionSpec,
    "laws": Law,
    "rules": Rule,
    "feelings": Feeling,
    "barks": Bark,
}
_SYNTAX: dict[str, Syntax] = {
    **dict.fromkeys(("when", "hidden_when", "haggle", "require", "amount", "target"), "condition"),
    **dict.fromkeys(("line", "lines", "refusal_line", "confirm_line", "directive"), "line"),
    "effects": "effect",
}
_NAMING_ACTIONS = ("action", "allowed_actions", "actions", "corrected_action")
_TOO_ALIKE = 0.9
# An item of a list, by the list's name and its index.
Place = tuple[str, int]


def review(
    lists: Mapping[str, Sequence[Mapping[str, Any]]], facts: Facts, embedder: Embeds | None
) -> Iterator[tuple[Place, Finding]]:
    """Yield what is wrong with the definitions in `lists`.

    Each item is its `fields`, and whether it is `enabled`. `facts` are samples.
    """
    parsed: dict[Place, Definition] = {}
    for name, kind in _KINDS.items():
        for index, item in enumerate(lists.get(name, [])):
            fields = item["fields"]
            if kind is ActionSpec and not fields["type"]:
                message = "Give it a type in capitals, such as TRADE."
                yield (name, index), Finding(severity="error", message=message, field="type")
                fields = fields | {"type": f"action {index + 1}"}
            try:
                parsed[name, index] = kind._of(fields)
            except ForbocError as error:
                yield (name, index), Finding(severity="error", message=error.cause)
    actions = {place: each for place, each in parsed.items() if isinstance(each, ActionSpec)}
    changing = [each for each in parsed.values() if isinstance(each, ActionSpec | Feeling)]
    known = _known(changing, facts)
    for place, definition in parsed.items():
        for finding in _check(definition, list(actions.values()), facts, known):
            yield place, finding
    for index, item in enumerate(lists.get("lore", [])):
        for finding in _check_lore(item["fields"], known):
            yield ("lore", index), finding
    live = {place: spec for place, spec in actions.items() if lists["actions"][place[1]]["enabled"]}
    for (place, spec), (_, other) in itertools.permutations(live.items(), 2):
        if clash := _clash(spec, other, embedder):
            yield place, clash


def _check_lore(fields: Mapping[str, Any], known: dict[str, Any]) -> Iterator[Finding]:
    for finding in proofread(fields["when"], "condition", known):
        yield finding.model_copy(update={"field": "when"})
    try:
        passages = sum(len(lore.book(each).texts) for each in lore_from(dict(fields)))
    except ForbocError as error:
        yield Finding(severity="error", message=error.message)
    else:
        if not passages:
            yield Finding(severity="warning", message="It has no facts. Give it a file or text.")


def _check(
    definition: Definition, actions: list[ActionSpec], facts: Facts, known: dict[str, Any]
) -> Iterator[Finding]:
    own = _own_names(definition, actions, facts)
    known = known | own
    lacking = _lacking(definition, facts, own) if isinstance(definition, Rule) else []
    types = {spec.type for spec in actions} | STANDARD_ACTIONS
    for field, value in definition:
        for source in value if isinstance(value, list) else [value]:
            found: list[Finding | None] = []
            if field in _SYNTAX:
                found += proofread(source, _SYNTAX[field], known)
            elif field in _NAMING_ACTIONS and source:
                found.append(misspelt(source, 0, source, types))
            elif field == "parameters" and source.choices_from:
                read = proofread(source.choices_from, "condition", known)
                found += (finding.model_copy(update={"fixed": ""}) for finding in read)
            # A rule's missing key gets a warning instead of a note.
            shown = (each for each in found if each and each.key not in lacking)
            yield from (each.model_copy(update={"field": field}) for each in shown)
    for key in lacking:
        message = (
            f"It refuses whenever {key} is missing. Have your game's context supply it and add it"
            " to Sample Context, or add it to Initial State."
        )
        yield Finding(severity="warning", message=message, key=key.partition(".")[0])
    if isinstance(definition, Rule) and definition.kind == "ownership" and not definition.actions:
        itemless = [
            spec.type
            for spec in actions
            if spec.type not in ("SPEAK", "IDLE")
            and definition.parameter not in (parameter.name for parameter in spec.parameters)
        ]
        if itemless:
            message = f"It also refuses {itemless[0]}, which has no item. List the ones it is for."
            yield Finding(severity="warning", field="actions", message=message)


def _lacking(rule: Rule, facts: Facts, own: Mapping[str, Any]) -> list[str]:
    """Return the keys that `rule` needs, and that neither a new game nor the sample has."""
    try:
        keys = (facts.lacking(path) for path in bridge.needs(rule) if path[0] not in own)
        return list(dict.fromkeys(filter(None, keys)))
    except ForbocError:
        return []


def _known(changing: list[ActionSpec | Feeling], facts: Facts) -> dict[str, Any]:
    """Return a sample of each value that any condition may read."""
    state, assigned = dict(facts.state), set()
    for source in (source for each in changing for source in each.effects):
        with suppress(ForbocError):
            effect = parse_effect(source)
            key = effect.path[0]
            if not misspelt(key, 0, key, facts.state):
                state.setdefault(key, None)
                # A count that is only ever raised or lowered needs a value to start from.
                if effect.operator == "=":
                    assigned.add(key)
    known = dict.fromkeys(assigned) | facts.merged() | {"state": state, "context": facts.context}
    return known | dict.fromkeys(("speaker", "event", "action"))


def _own_names(definition: Definition, actions: list[ActionSpec], facts: Facts) -> dict[str, Any]:
    """Return a sample of each further value that the conditions of `definition` may read."""
    if isinstance(definition, Feeling):
        return dict.fromkeys(("relationship", "change", "refused", "deflected"))
    if isinstance(definition, Law | Bark):
        return {}
    known: dict[str, Any] = {}
    if isinstance(definition, Rule):
        actions = [spec for spec in actions if spec.type in (definition.actions or [spec.type])]
    for spec in [definition] if isinstance(definition, ActionSpec) else actions:
        for parameter in spec.parameters:
            choices = [Choice(id="sample")]
            with suppress(ForbocError):
                choices += parameters.choices_of(parameter, facts) or []
            known[parameter.name] = {key: None for choice in choices for key, _ in choice}
            known.setdefault("price", None)
            known.setdefault("offer", None)
    return known


def _clash(spec: ActionSpec, other: ActionSpec, embedder: Embeds | None) -> Finding | None:
    if spec.type == other.type:
        return Finding(severity="error", field="type", message="Another action has this type.")
    ours, theirs = ([text for text in each.examples if text.strip()] for each in (spec, other))
    if not (ours and theirs):
        return None
    plain = [[" ".join(words.words(text)) for text in texts] for texts in (ours, theirs)]
    if embedder:
        first, second = (np.array([embedder.embed(text) for text in texts]) for texts in plain)
        likeness = first @ second.T
    else:
        likeness = np.array([[float(a == b) for b in plain[1]] for a in plain[0]])
    row, column = np.unravel_index(likeness.argmax(), likeness.shape)
    if likeness[row, column] < _TOO_ALIKE:
        return None
    message = f'"{ours[row]}" is too like "{theirs[column]}" in {other.type}. Reword one of them.'
    return Finding(severity="warning", field="examples", message=message)


def sample_facts(state: object, context: Mapping[str, Any]) -> tuple[Facts, list[Finding]]:
    """Return the facts to review against, and what is wrong with `state`."""
    try:
        return Facts(checked_state(state), context), []
    except ForbocError as error:
        return Facts(checked_state({}), context), [Finding(severity="error", message=error.cause)]
