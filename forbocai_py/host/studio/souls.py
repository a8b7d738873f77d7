"""The inspector's Export and Import of Souls."""

from pathlib import Path

from ...protocol.errors import ForbocError
from ...protocol.state import checked_state
from ...soul import departure, settling, signing
from ...soul.arrival import Arrival, content_of
from ...soul.departure import Departure
from ...soul.terms import SoulPolicy
from ..rpc import Later, Params
from ..souls import export
from .rehearsal import Rehearsal
from .shelf import Shelf


class SoulDesk:
    """What was previewed last is what is kept, even if its source has changed since."""

    def __init__(self, shelf: Shelf, talks: Rehearsal) -> None:
        self._shelf = shelf
        self._talks = talks
        self._previewed: tuple[bytes, Arrival] | None = None

    def preview_soul(self, params: Params) -> Later:
        def work() -> object:
            policy = SoulPolicy._of(params["policy"])
            content = content_of(params["source"], policy.ipfs)
            self._previewed = (content, arrival := Arrival(content, policy))
            return arrival.report().to_dict()

        return Later(work)

    def keep_soul(self, params: Params) -> object:
        """Copy the Soul to `path`, and return the persona and state for its node."""
        if self._previewed is None:
            raise ForbocError("closed", "The core was restarted.", "Import the Soul again.")
        content, arrival = self._previewed
        arrival.require_trust()
        usual, initial = checked_state({}), checked_state(params["state"])
        # The designer has seen its state in the preview.
        theirs = arrival.soul.state
        state = settling.imported(initial, initial, theirs, arrival.policy, trusted=True).state
        departure.write(content, params["path"])
        return {
            "persona": arrival.persona.model_dump(exclude={"phrases"}),
            "state": {k: v for k, v in state.items() if k not in usual or v != usual[k]},
        }

    def is_key(self, params: Params) -> object:
        return signing.key_in(Path(params["path"])) is not None

    def export_soul(self, params: Params) -> Later:
        """The agent is as a new game would start it, or as Talk has left it. No path previews."""

        def work() -> object:
            with self._shelf.using(params["models"], speech=False):
                fresh = Rehearsal(self._shelf.runtime)
                with fresh.world:
                    mind = (self._talks if params["talked"] else fresh).mind(params)
                    if not params["path"]:
                        leaving = Departure(mind, real=True, conversations=True, name=params["id"])
                        return leaving.report(leaving.document()).to_dict()
                    return export(mind, params, real=True)()

        return Later(work)
