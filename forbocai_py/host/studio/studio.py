"""The table of methods that the editor calls. It starts with no model loaded."""

import uuid
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

from ...cases import Case, keep
from ...protocol import limits
from ...protocol.definitions import Persona
from ...protocol.errors import ForbocError
from ...speech.prompt import system_text
from ...turn.cue import Cue
from ..rpc import Later, Methods, Params, Server, require_protocol
from .cargo import gather
from .cloud import publishing
from .downloads import Downloads
from .drafting import Drafting
from .ghosts import Ghosts
from .rehearsal import Rehearsal
from .review import review, sample_facts
from .shelf import Shelf
from .souls import SoulDesk

_OWN = (
    "ping",
    "review",
    "test",
    "prepare",
    "talk",
    "restart",
    "unload",
    "keep_case",
    "card",
    "cargo",
)
# A kept case has this many of the lines that led up to it.
_EARLIER_LINES = 4
_SOULS = ("preview_soul", "keep_soul", "export_soul", "is_key")
_DRAFTS = ("draft", "stop_draft")
_GHOSTS = ("ghost", "replay_ghost", "stop_ghost")
_DOWNLOADS = ("models", "download", "stop_download", "delete_model", "speed_test")


def _problems(errors: list[ForbocError]) -> list[dict[str, str]]:
    return [{"code": error.code, "message": error.cause} for error in errors]


class Studio:
    """Each method takes a message's parameters, which hold the project's `models` settings."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._shelf = Shelf()
        self._rehearsal = Rehearsal(self._shelf.runtime)
        self._downloads = Downloads(server, self._shelf)
        self._souls = SoulDesk(self._shelf, self._rehearsal)
        self._ghosts = Ghosts()
        self._drafting = Drafting(server)
        # For each agent, the lines since it last had no question open and nothing in focus.
        self._asked: dict[str, list[str]] = {}

    def methods(self) -> Methods:
        """Return what the editor may call."""

        def checked(method: Callable[[Params], object]) -> Callable[[Params], object]:
            def call(params: Params) -> object:
                require_protocol(params)
                return method(params)

            return call

        owners = [(self, _OWN), (self._downloads, _DOWNLOADS)]
        owners += [(self._souls, _SOULS), (self._ghosts, _GHOSTS), (self._drafting, _DRAFTS)]
        table = {name: getattr(owner, name) for owner, names in owners for name in names}
        return {name: checked(each) for name, each in (table | {"publishing": publishing}).items()}

    def close(self) -> None:
        """End pending turns, drafts, downloads and ghosts."""
        self._drafting.stop()
        self._rehearsal.cancel()
        self._downloads.stop_all()
        self._ghosts.stop_ghost({})

    def free_models(self) -> None:
        """Free the models."""
        self._drafting.wait()
        self._shelf.close()

    def ping(self, _params: Params) -> object:
        return {}

    def review(self, params: Params) -> Later:
        models, shelf = params["models"], self._shelf

        def work() -> object:
            context = limits.checked_data(params["context"], "sample context")
            facts, faults = sample_facts(params["state"], context)
            found = [{"list": "state", "index": 0, **fault.to_dict()} for fault in faults]
            comparing = params["mayLoad"] and len(params["lists"]["actions"]) > 1
            with shelf.using(models, speech=False) if comparing else nullcontext():
                embedder = shelf.runtime.embedder if comparing else None
                for (name, index), finding in review(params["lists"], facts, embedder):
                    found.append({"list": name, "index": index, **finding.to_dict()})
            try:
                persona = Persona._of(params["persona"])
            except ForbocError as error:
                return {"findings": found, "personaError": error.cause}
            tokens, exact = shelf.count_tokens(models["model"], system_text(persona))
            room = models["settings"]["contextTokens"] // 2
            return {"findings": found, "tokens": tokens, "exact": exact, "room": room}

        return Later(work)

    def test(self, params: Params) -> Later:
        """Decide a line for a new agent. A game's model could also settle an unclear parameter."""

        def work() -> object:
            with self._shelf.using(params["models"], speech=False) as problems:
                trial = Rehearsal(self._shelf.runtime)
                spec = params["spec"] | {"persona": {}, "lore": []}
                with trial.world:
                    mind = trial.mind(
                        params | {"agent": uuid.uuid4().hex, "spec": spec, "soul": ""}
                    )
                    response = trial.play(mind, params, trial=True)
                return response.to_dict() | {"problems": _problems(problems), "done": True}

        return Later(work)

    def prepare(self, params: Params) -> Later:
        def work() -> object:
            with self._shelf.using(params["models"], speech=True) as problems:
                mind = self._rehearsal.mind(params)
                mind.prepare(evict=True)
                return {"state": mind.record.state, "problems": _problems(problems)}

        return Later(work)

    def talk(self, params: Params) -> Later:
        def work() -> object:
            with self._shelf.using(params["models"], speech=True) as problems:
                mind = self._rehearsal.mind(params)
                mind.watcher = lambda news: self._server.notify(
                    "trace", **news | {"turn": params["turn"]}
                )
                context = limits.checked_data(params["context"], "context")
                talk = mind.conversation(mind.facts(context, Cue("line")), speaking=True).state
                waiting = talk.awaiting or "?" in talk.said or talk.focus
                earlier = self._asked.get(params["agent"], []) if waiting else []
                before = mind.record.state
                response = self._rehearsal.play(mind, params)
                self._asked[params["agent"]] = [*earlier, params["line"]][-_EARLIER_LINES:]
                rejection = response.rejection
                asked = (
                    response.action if rejection is None else rejection.action or response.action
                )
                case = {
                    "line": params["line"],
                    "earlier": earlier,
                    "state": before,
                    "context": params["context"],
                    "action": asked.type,
                    "payload": asked.payload,
                    "reason": None if rejection is None else rejection.reason,
                }
                return {"state": mind.record.state, "problems": _problems(problems), "case": case}

        return Later(work)

    def restart(self, params: Params) -> None:
        self._rehearsal.restart(params["agent"])

    def unload(self, _params: Params) -> Later:
        self._rehearsal.cancel()
        self._drafting.stop()
        return Later(self._shelf.unload)

    def keep_case(self, params: Params) -> object:
        return str(keep(Path(params["project"]), Case._of(params["case"])))

    def card(self, params: Params) -> Later:
        def work() -> object:
            from ...cards import read_card

            room = params["models"]["settings"]["contextTokens"]
            card = read_card(params["path"], context_tokens=room)
            return {"persona": card.persona.model_dump(exclude={"phrases"}), "notes": card.notes}

        return Later(work)

    def cargo(self, params: Params) -> Later:
        names = (params["model"], params["largerModel"], params["embeddingModel"])
        folder = Path(params["folder"])
        return Later(lambda: gather(*names, folder, download=params["download"]))
