"""The state as a node mirrors it: plain data, and beside it the Godot types that it was given."""

import itertools

from ..logic.edits import Edit
from ..memory.record import Record
from ..turn.mind import Mind
from .rpc import Params

_revisions = itertools.count(1)


def mirrored(record: Record) -> Params:
    """Return the state. Several threads send it, and the highest `revision` is the latest."""
    with record.database.alone():
        return {"state": record.state, "types": record.types, "revision": next(_revisions)}


def edit(mind: Mind, edits: list[Params]) -> None:
    """Apply a node's edits. The `types` of each replace those at its `place` and below it."""
    with mind.record.database.transaction():
        mind.edit_state([Edit(tuple(e["path"]), e.get("value"), "value" not in e) for e in edits])
        places = {each.get("place") for each in edits}
        types = {
            place: kind
            for place, kind in mind.record.types.items()
            if places.isdisjoint(itertools.accumulate(place.split("/"), "{}/{}".format))
        }
        for each in edits:
            types.update(each.get("types", {}))
        mind.record.types = types
