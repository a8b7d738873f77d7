"""Turn what a node sends into an agent of a World."""

import base64
import logging
from pathlib import Path

from ..cortex.runtime import Runtime
from ..logic.bridge import bridge_from
from ..protocol.definitions import AgentSpec, Lore
from ..protocol.errors import ForbocError
from ..soul.adoption import Adoption
from ..soul.arrival import Arrival
from ..soul.terms import SoulPolicy
from ..turn.mind import Mind, faults
from ..world import World
from .mirrors import mirrored
from .rpc import Params

_log = logging.getLogger(__name__)


def lore_from(fields: Params) -> list[Lore]:
    """Read a ForbocLore. Its file comes as bytes, as only Godot can open one in an export."""
    file, when = fields["file"], fields["when"]
    found = [Lore(name=fields["name"], text=fields["text"], when=when)]
    if file and fields["content"] is None:
        remedy = "Check the path. If a script sets it, add it to the export's non-resource files."
        raise ForbocError("invalid_lore", f"The lore {file} cannot be opened.", remedy)
    return found + (
        [Lore._decoded(file, base64.b64decode(fields["content"]), when)] if file else []
    )


def define(world: World, runtime: Runtime, params: Params) -> tuple[Mind, list[ForbocError]]:
    """Add the agent, or give it its new definitions. Returns it, and the mistakes in those."""
    bridge, mistakes = bridge_from(params["bridge"])
    shelf = []
    for fields in params["spec"].get("lore", []):
        try:
            shelf += lore_from(fields)
        except ForbocError as mistake:
            mistakes.append(mistake)
    spec = AgentSpec._of({"id": params["agent"], **params["spec"], "lore": shelf})

    def begin(mind: Mind) -> None:
        try:
            with mind.record.database.transaction():
                arrival = Arrival(Path(params["soul"]), SoulPolicy())
                Adoption(arrival, merging=False).begin(mind, real=world._is_real)
        except ForbocError as mistake:
            _log.warning("%s", mistake.message)
            mistakes.append(mistake)

    on_birth = begin if params.get("soul") else None
    if mind := world._minds.get(spec.id):
        mind.catch_up()
        mind.define(spec, bridge)
        mind.on_birth = on_birth
        mind.enter()
    else:
        mind = world._join(spec, bridge, runtime, on_birth)
    return mind, [*faults(spec), *mistakes]


def standing(mind: Mind) -> Params:
    """Return what a node mirrors: the state, and the persona if that is from a Soul."""
    persona = mind.record.heritage.persona
    fields = persona and persona.model_dump(exclude={"phrases", "starting_memories"})
    return mirrored(mind.record) | {"persona": fields or {}}
