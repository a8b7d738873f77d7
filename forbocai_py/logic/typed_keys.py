"""Which keys of the state may hold words that a player typed."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from ..protocol.definitions import ActionSpec, AgentSpec
from ..protocol.errors import ForbocError
from .effects import parse_effect

# Among the stored keys of an agent from an older save, whose actions have not been seen since.
UNKNOWN = "*"


def typed_keys(spec: AgentSpec) -> set[str]:
    """Follow each text parameter that has no choices through the effects that copy it."""
    flows = [flow for action in spec.actions for flow in _flows(action.effects, _open(action))]
    anywhere = {name for action in spec.actions for name in _open(action)}
    flows += [flow for feeling in spec.feelings for flow in _flows(feeling.effects, anywhere)]
    typed = {key for key, _reads, direct in flows if direct}
    while more := {key for key, reads, _direct in flows if reads & typed} - typed:
        typed |= more
    return typed


def _open(action: ActionSpec) -> set[str]:
    texts = (each for each in action.parameters if each.type == "string")
    return {each.name for each in texts if not (each.choices or each.choices_from.strip())}


def _flows(effects: Sequence[str], names: set[str]) -> Iterator[tuple[str, set[str], bool]]:
    """Yield the key that each effect adds to, the keys that it reads, and if it reads `names`."""
    for source in filter(str.strip, effects):
        with suppress(ForbocError):
            effect = parse_effect(source)
            paths = [] if effect.operator == "-=" else effect.value.paths
            paths += effect.key.paths if effect.key else []
            reads = {path[1] if path[0] == "state" and path[1:] else path[0] for path in paths}
            whole = [path for path in paths if path[0] in ("action", "refused")]
            passed = any(path[-1] in (*names, path[0], "payload") for path in whole)
            yield effect.path[0], reads, bool(names & reads or (names and passed))
