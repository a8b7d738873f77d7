"""The methods that ForbocAgent and ForbocBridge nodes call."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from ..cortex.runtime import Runtime
from ..logic.bridge import Bridge
from ..logic.effects import Change
from ..memory.record import Record
from ..protocol import limits
from ..protocol.definitions import AgentSpec, Rule
from ..protocol.errors import ForbocError, cancelled
from ..protocol.messages import AgentAction, Directive
from ..turn.cue import Cue
from ..turn.mind import Mind, commit, faults
from ..turn.override import Override, override
from ..turn.turn import Overruled, Stale, Turn
from ..world import World
from .rpc import Later, Params, Server
from .stage import RemoteStage


def _bridge(fields: Params) -> tuple[Bridge, list[ForbocError]]:
    """A rule with a mistake is kept, and refuses what it applies to: a typo opens no gate."""
    bridge, mistakes = Bridge(strict_mode=bool(fields.get("strictMode"))), []
    for rule in map(Rule._of, fields.get("rules", [])):
        try:
            bridge.add_rule(rule)
        except ForbocError as mistake:
            mistakes.append(mistake)
            bridge._rules.append(rule)
    return bridge, mistakes


def _context(params: Params) -> dict[str, Any]:
    return limits.checked_data(params.get("context"), "context")


class Agents:
    """Each method takes a message's parameters. Only `Later` work runs off the request thread."""

    def __init__(self, server: Server, world: World, runtime: Runtime) -> None:
        self._server = server
        self._world = world
        self._runtime = runtime
        self._broken: dict[str, ForbocError] = {}
        self._turns: dict[str, tuple[Turn, RemoteStage]] = {}
        self._idle = ThreadPoolExecutor(1, "forboc-preparing")

    def prepare_all(self) -> None:
        """Warm every agent, now that a model has loaded."""
        for mind in list(self._world._minds.values()):
            self._prepare(mind)

    def attach(self, params: Params) -> object:
        agent_id = params["agent"]
        try:
            spec = AgentSpec._of({"id": agent_id, **params["spec"]})
            bridge, mistakes = _bridge(params["bridge"])
            if mind := self._world._minds.get(agent_id):
                mind.define(spec, bridge)
                mind.enter()
            else:
                mind = self._world._join(spec, bridge, self._runtime)
        except ForbocError as error:
            self._broken[agent_id] = error
            raise
        self._broken.pop(agent_id, None)
        mind.hold(bool(params.get("held")))
        self._prepare(mind)
        found = [*faults(spec), *mistakes]
        return {
            "state": mind.record.state,
            "faults": [{"code": fault.code, "message": fault.message} for fault in found],
        }

    def detach(self, params: Params) -> None:
        self._broken.pop(params["agent"], None)
        self._world._leave(params["agent"])

    def hold(self, params: Params) -> None:
        self._mind(params).hold(params["held"])

    def anticipate(self, params: Params) -> None:
        self._prepare(self._mind(params), evict=True)

    def set_state(self, params: Params) -> object:
        return {"state": self._mind(params).set_state(params["state"])}

    def remember(self, params: Params) -> object:
        memory = self._mind(params).memory
        return self._once(
            params,
            lambda: memory.store(params["text"], params["type"], params["importance"]).to_dict(),
        )

    def recall(self, params: Params) -> Later:
        memory = self._mind(params).memory

        def work() -> object:
            self._runtime.embedder_settled.wait()
            return [
                m.to_dict()
                for m in memory.recall(params["query"], params["limit"], params["floor"])
            ]

        return Later(work)

    def suggestions(self, params: Params) -> object:
        return [each.to_dict() for each in self._mind(params).suggestions(_context(params))]

    def validate(self, params: Params) -> object:
        bridge, _ = _bridge(params["bridge"])
        action = AgentAction._of(params["action"])
        bridge.add_rule(lambda judged, _context: params["answer"] if judged == action else True)
        return bridge.validate(action, _context(params)).to_dict()

    def turn(self, params: Params) -> Later:
        mind, kind, given = self._mind(params), params["kind"], params["input"]
        context, event_memory = _context(params), None
        if kind == "event":
            cue = Cue.observed(given)
            event_memory = self._once(params, lambda: mind.note(cue, params["importance"]))
        else:
            cue = (
                Cue.chosen(given, params["payload"])
                if kind == "choice"
                else Cue.spoken(kind, given)
            )
        stage = RemoteStage(self._server, params["turn"])
        turn = Turn(mind, params["turn"], cue, context, stage)
        turn.event_memory = event_memory
        self._turns[turn.ticket.id] = (turn, stage)

        def work() -> object:
            try:
                response = turn.run()
            finally:
                del self._turns[turn.ticket.id]
            self._server.notify("usage", **self._runtime.meter.report(mind.spec.id).to_dict())
            if kind != "trial" and not turn.quiet:
                self._prepare(mind)
            return response.to_dict()

        return Later(work)

    def commit(self, params: Params) -> object:
        """The game has acted. The turn goes on even if its effects cannot be stored."""
        record, effects = Record(self._world._database, params["agent"]), params["effects"]
        try:
            changes = [Change._of(change) for change in effects["changes"]]
            directives = [Directive._of(directive) for directive in effects["directives"]]
            commit(record, params["turn"], changes, directives)
        finally:
            self._answer(params, None)
        return {"state": record.state}

    def settle(self, params: Params) -> None:
        """Answer a proposal without committing: accept a trial, ask again, or refuse."""
        answer: Stale | Overruled | None = None
        if "answer" in params:
            answer = Overruled(params["answer"])
        elif "context" in params:
            try:
                answer = Stale(_context(params))
            except ForbocError as error:
                self._stop(params, error)
                return
        self._answer(params, answer)

    def cancel(self, params: Params) -> None:
        self._stop(params, cancelled())

    def override(self, params: Params) -> object:
        mind = self._mind(params)
        response = override(mind, params["turn"], Override._of(params["order"]), _context(params))
        self._prepare(mind)
        return {"state": mind.record.state, "thought": response.thought.to_dict()}

    def _mind(self, params: Params) -> Mind:
        if error := self._broken.get(params["agent"]):
            raise error.with_traceback(None)
        mind = self._world._minds.get(params["agent"])
        if mind is None:
            raise ForbocError(
                "unknown_agent", f"No agent '{params['agent']}' is in the scene.", "Add it first."
            )
        mind.locate(params.get("position"))
        return mind

    def _once(self, params: Params, write: Callable[[], Any]) -> Any:
        """A call is sent again if the core dies before it answers, but must not store twice."""
        database = self._world._database
        with database.transaction():
            return write() if database.first_time(params["key"]) else None

    def _answer(self, params: Params, answer: Stale | Overruled | None) -> None:
        if pending := self._turns.get(params["turn"]):
            pending[1].answer(answer)

    def _stop(self, params: Params, error: ForbocError) -> None:
        if pending := self._turns.get(params["turn"]):
            pending[0].ticket.stop(error)

    def _prepare(self, mind: Mind, *, evict: bool = False) -> None:
        def work() -> None:
            if self._world._minds.get(mind.spec.id) is mind and not mind.queue.pending():
                with suppress(ForbocError):
                    mind.prepare(evict=evict)

        self._idle.submit(work)
