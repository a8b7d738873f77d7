"""The methods that ForbocAgent and ForbocBridge nodes call."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

from ..cortex.runtime import Runtime
from ..logic.bridge import bridge_from
from ..memory.record import Record
from ..protocol import limits
from ..protocol.errors import ForbocError, cancelled
from ..protocol.messages import AgentAction
from ..turn.cue import Cue
from ..turn.foresight import anticipate
from ..turn.gossip import rumour
from ..turn.mind import Mind
from ..turn.override import Override, override
from ..turn.remote import Remote
from ..turn.turn import Overruled, Stale, Turn
from ..world import World
from . import mirrors
from .commits import Commits
from .definitions import define, standing
from .rpc import Later, Params, Server
from .stage import RemoteStage

_EMBEDDED_AT_ONCE = 500


def _context(params: Params) -> dict[str, Any]:
    return limits.checked_data(params.get("context"), "context")


class Agents:
    """Each method takes a message's parameters. Only `Later` work runs off the request thread."""

    def __init__(
        self, server: Server, world: World, runtime: Runtime, remote: Remote | None, *, traced: bool
    ) -> None:
        self._remote = remote
        self._server = server
        self._traced = traced
        self._world = world
        self._runtime = runtime
        self.commits = Commits(world._database)
        self._broken: dict[str, ForbocError] = {}
        self._turns: dict[str, tuple[Turn, RemoteStage]] = {}
        self._typed: WeakKeyDictionary[Mind, Params] = WeakKeyDictionary()
        self._idle = ThreadPoolExecutor(1, "forboc-preparing")
        # The player's partner does not wait while other agents' examples are embedded.
        self._eager = ThreadPoolExecutor(1, "forboc-anticipating")

    def prepare_all(self) -> None:
        """Warm every agent, now that a model has loaded."""
        for mind in list(self._world._minds.values()):
            self._prepare(mind)

    def close(self) -> None:
        """End the threads that warm agents."""
        for threads in (self._idle, self._eager):
            threads.shutdown(cancel_futures=True)

    def report_usage(self, agent_id: str) -> None:
        """Tell the game the totals, and one agent's counts."""
        self._server.notify("usage", **self._runtime.meter.report(agent_id).to_dict())

    def attach(self, params: Params) -> object:
        agent_id = params["agent"]
        with suppress(ForbocError):
            self.commits.settle(agent_id)
        try:
            mind, found = define(self._world, self._runtime, params)
        except ForbocError as error:
            self._broken[agent_id] = error
            raise
        self._broken.pop(agent_id, None)
        mind.remote = self._remote
        if self._traced:
            mind.watcher = lambda news: self._server.notify("trace", **news)
        mind.hold(bool(params.get("held")))
        self._prepare(mind)
        return standing(mind) | {
            "faults": [{"code": fault.code, "message": fault.message} for fault in found],
        }

    def detach(self, params: Params) -> None:
        self._broken.pop(params["agent"], None)
        self._world._leave(params["agent"])

    def hold(self, params: Params) -> None:
        self._found(params).hold(params["held"])

    def anticipate(self, params: Params) -> None:
        mind = self._found(params)
        mind.addressed = True
        self._typed[mind] = params

        def work() -> None:
            # Keys may come faster than they are weighed, and only the last one counts.
            if latest := self._typed.pop(mind, None):
                anticipate(mind, latest.get("text"), _context(latest))

        self._in_background(self._eager, mind, work)

    def state(self, params: Params) -> object:
        return mirrors.mirrored(self._mind(params).record)

    def set_state(self, params: Params) -> object:
        mind = self._mind(params)
        self._once(params, lambda: mirrors.edit(mind, params["edits"]))
        return mirrors.mirrored(mind.record)

    def remember(self, params: Params) -> object:
        memory = self._mind(params).memory
        return self._once(
            params,
            lambda: memory.store(
                params["text"],
                params["type"],
                params["importance"],
                pinned=params.get("pinned", False),
            ).to_dict(),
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

    def memories(self, params: Params) -> object:
        memory = self._mind(params).memory
        latest = memory._select("ORDER BY timestamp DESC, id DESC LIMIT ?", params["limit"])
        return [each.to_dict() for each in latest]

    def revise(self, params: Params) -> object:
        memory = self._mind(params).memory
        return memory._revise(
            params["memory"], params["text"], params["importance"], params.get("pinned")
        ).to_dict()

    def forget(self, params: Params) -> object:
        return self._mind(params).memory.forget(params["memory"])

    def rumour(self, params: Params) -> object:
        found = rumour(self._mind(params), self._mind({"agent": params["listener"]}))
        return found and found.to_dict()

    def suggestions(self, params: Params) -> object:
        return [each.to_dict() for each in self._mind(params).suggestions(_context(params))]

    def validate(self, params: Params) -> object:
        bridge, _ = bridge_from(params["bridge"])
        action = AgentAction._of(params["action"])
        bridge.add_rule(lambda judged, _context: params["answer"] if judged == action else True)
        return bridge.validate(action, _context(params)).to_dict()

    def turn(self, params: Params) -> Later:
        mind, kind, given = self._found(params), params["kind"], params["input"]
        self.commits.settle(mind.spec.id)
        if kind == "event":
            cue = Cue.observed(given)
        else:
            cue = (
                Cue.chosen(given, params["payload"])
                if kind == "choice"
                else Cue.spoken(kind, given)
            )
        stage = RemoteStage(self._server, self.commits, mind, params["turn"])
        importance = params.get("importance", 0.5)
        turn = Turn(mind, params["turn"], cue, _context(params), stage, importance)
        self._turns[turn.ticket.id] = (turn, stage)

        def work() -> object:
            try:
                response = turn.run()
            finally:
                del self._turns[turn.ticket.id]
            if mind.remote or not turn.ticket.quiet:
                self.report_usage(mind.spec.id)
            if kind != "trial" and not turn.ticket.quiet:
                self._prepare(mind)
            return response.to_dict()

        return Later(work)

    def commit(self, params: Params) -> object:
        """The game has acted. The turn goes on even if its effects cannot be stored yet."""
        record = Record(self._world._database, params["agent"])
        try:
            if error := self.commits.add(params):
                self._server.notify("failed", code=error.code, message=error.message)
        finally:
            self._answer(params, None)
        with record.database.alone():
            return mirrors.mirrored(record) | {"state": self.commits.state(record, params["agent"])}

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
        """Once this is answered, the turn is not sent to another core. So its event is stored."""
        self._stop(params, cancelled())
        if mind := self._world._minds.get(params.get("agent", "")):
            mind.catch_up()

    def override(self, params: Params) -> object:
        mind = self._mind(params)
        response = override(mind, params["turn"], Override._of(params["order"]), _context(params))
        self._prepare(mind)
        return mirrors.mirrored(mind.record) | {"thought": response.thought.to_dict()}

    def _mind(self, params: Params) -> Mind:
        """Return the agent, once all that earlier calls asked of it has been stored."""
        mind = self._found(params)
        self.commits.settle(mind.spec.id)
        mind.catch_up()
        return mind

    def _found(self, params: Params) -> Mind:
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

    def _prepare(self, mind: Mind) -> None:
        def work() -> None:
            mind.prepare()
            # A starting Soul may have come with another model's vectors, or with none.
            if mind.on_birth and (embedder := self._runtime.embedder):
                mind.memory._embed_missing(embedder, _EMBEDDED_AT_ONCE)

        self._in_background(self._idle, mind, work)

    def _in_background(
        self, threads: ThreadPoolExecutor, mind: Mind, work: Callable[[], None]
    ) -> None:
        def if_still_wanted() -> None:
            if self._world._minds.get(mind.spec.id) is mind and not mind.queue.pending():
                # A turn meets the same `ForbocError`, and reports it.
                with self._server.reporting(), suppress(ForbocError):
                    work()

        # A turn may end after `close`.
        with suppress(RuntimeError):
            threads.submit(if_still_wanted)
