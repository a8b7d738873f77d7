"""Turn what a node sends into an agent of a World."""

from ..cortex.runtime import Runtime
from ..logic.bridge import Bridge
from ..protocol.definitions import AgentSpec, Rule
from ..protocol.errors import ForbocError
from ..turn.mind import Mind, faults
from ..world import World
from .rpc import Params


def bridge_from(fields: Params) -> tuple[Bridge, list[ForbocError]]:
    """A rule with a mistake is kept, and refuses what it applies to: a typo opens no gate."""
    bridge, mistakes = Bridge(strict_mode=bool(fields.get("strictMode"))), []
    for rule in map(Rule._of, fields.get("rules", [])):
        try:
            bridge.add_rule(rule)
        except ForbocError as mistake:
            mistakes.append(mistake)
            bridge._rules.append(rule)
    return bridge, mistakes


def define(world: World, runtime: Runtime, params: Params) -> tuple[Mind, list[ForbocError]]:
    """Add the agent, or give it its new definitions. Returns it, and the mistakes in those."""
    spec = AgentSpec._of({"id": params["agent"], **params["spec"]})
    bridge, mistakes = bridge_from(params["bridge"])
    if mind := world._minds.get(spec.id):
        mind.define(spec, bridge)
        mind.enter()
    else:
        mind = world._join(spec, bridge, runtime)
    return mind, [*faults(spec), *mistakes]
