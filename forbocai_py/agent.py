"""The public Agent: a persona, its state and memory, and its turns."""

import logging
import os
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Literal, Self, get_args

from .cortex.cortex import Cortex
from .logic.bridge import Bridge
from .logic.edits import StateCopy
from .memory.store import MemoryStore
from .protocol import limits
from .protocol.definitions import (
    ActionSpec,
    AgentSpec,
    Bark,
    Feeling,
    Law,
    Lore,
    MemoryConfig,
    Persona,
    Safety,
)
from .protocol.errors import ForbocError, cancelled, closed
from .protocol.messages import Observation, Response, Suggestion, Thought
from .soul.adoption import Adoption
from .soul.arrival import Arrival, OnProgress, Source
from .soul.bearer import SoulBearer
from .soul.terms import SoulPolicy
from .turn.cue import Cue
from .turn.decision import Decision
from .turn.foresight import anticipate
from .turn.gossip import rumour
from .turn.mind import Mind, commit, faults
from .turn.override import Overridden, Override, override
from .turn.turn import STOPS, Stale, Turn
from .world import World

if TYPE_CHECKING:
    from .cloud.client import Cloud

_log = logging.getLogger(__name__)
_THOUGHTS_KEPT = 100

Context = Mapping[str, Any] | None
Event = Literal[
    "thinking_started",
    "action_decided",
    "action_rejected",
    "dialogue_chunk",
    "responded",
    "state_changed",
    "thought_emitted",
    "failed",
]


class Agent(SoulBearer):
    """A character. Make one with `Agent.create`. Any thread may call it, and so may a callback."""

    def __init__(self, mind: Mind, world: World, cortex: Cortex) -> None:
        self.context_provider: Callable[[], Mapping[str, Any]] | None = None
        self._mind = mind
        self._world = world
        self._cortex = cortex
        self._listeners: dict[str, list[Callable[..., object]]] = {e: [] for e in get_args(Event)}
        self._thoughts: deque[Thought] = deque(maxlen=_THOUGHTS_KEPT)

    @classmethod
    def create(
        cls,
        cortex: Cortex | None = None,
        persona: str | Persona = "",
        initial_state: Mapping[str, Any] | None = None,
        actions: Iterable[ActionSpec] = (),
        *,
        laws: Iterable[Law] | None = None,
        bridge: Bridge | None = None,
        memory: MemoryConfig | None = None,
        id: str | None = None,
        world: World | None = None,
        feelings: Iterable[Feeling] = (),
        lore: Iterable[Lore] = (),
        barks: Iterable[Bark] = (),
        safety: Safety | None = None,
        locale: str = "en",
        cloud: "Cloud | None" = None,
        law_set: str = "",
        cloud_speech: bool = False,
        speaks_of: Iterable[str] = (),
        adds_to_lines: bool = False,
    ) -> Self:
        """Make an agent, or bring back the one that `world` holds under `id`.

        With no `cortex`, it plays in Legacy Rules mode. With a `cloud`, laws that are published
        under `law_set` take the place of `laws`.
        """
        spec = AgentSpec(
            id=uuid.uuid4().hex if id is None else id,
            persona=Persona(description=persona) if isinstance(persona, str) else persona,
            initial_state=initial_state,
            actions=list(actions),
            laws=list(laws or ()),
            memory=memory or MemoryConfig(),
            feelings=list(feelings),
            lore=list(lore),
            barks=list(barks),
            safety=safety or Safety(),
            locale=locale,
            law_set=law_set,
            cloud_speech=cloud_speech,
            speaks_of=list(speaks_of),
            adds_to_lines=adds_to_lines,
        )
        for fault in faults(spec):
            raise fault
        cortex, world = cortex or Cortex.init(None, embedding_model=None), world or World()
        mind = world._join(spec, bridge or Bridge(), cortex._runtime)
        mind.remote = cloud
        mind.prepare()
        return cls(mind, world, cortex)

    @classmethod
    def from_card(
        cls,
        path: str | os.PathLike[str],
        cortex: Cortex | None = None,
        initial_state: Mapping[str, Any] | None = None,
        actions: Iterable[ActionSpec] = (),
        *,
        laws: Iterable[Law] | None = None,
        bridge: Bridge | None = None,
        memory: MemoryConfig | None = None,
        id: str | None = None,
        world: World | None = None,
        feelings: Iterable[Feeling] = (),
        lore: Iterable[Lore] = (),
        barks: Iterable[Bark] = (),
        safety: Safety | None = None,
        locale: str = "en",
        cloud: "Cloud | None" = None,
        law_set: str = "",
        cloud_speech: bool = False,
        speaks_of: Iterable[str] = (),
        adds_to_lines: bool = False,
    ) -> Self:
        """Do as `create` does, with the persona of a character card in a JSON or PNG file.

        What was moved, cut or left out to fit the Cortex's context is logged as warnings.
        """
        # Late, as exported games leave it out.
        from .cards import read_card

        cortex = cortex or Cortex.init(None, embedding_model=None)
        card = read_card(path, context_tokens=cortex._runtime.settings.context_tokens)
        for note in card.notes:
            _log.warning("%s: %s", os.fspath(path), note)
        return cls.create(
            cortex,
            card.persona,
            initial_state,
            actions,
            laws=laws,
            bridge=bridge,
            memory=memory,
            id=id,
            world=world,
            feelings=feelings,
            lore=lore,
            barks=barks,
            safety=safety,
            locale=locale,
            cloud=cloud,
            law_set=law_set,
            cloud_speech=cloud_speech,
            speaks_of=speaks_of,
            adds_to_lines=adds_to_lines,
        )

    @classmethod
    def from_soul(
        cls,
        source: Source,
        cortex: Cortex | None = None,
        *,
        policy: SoulPolicy | None = None,
        on_progress: OnProgress | None = None,
        **definitions: Any,
    ) -> Self:
        """Make an agent of a Soul: a dictionary, a path or a CID. See its `soul_report`.

        `definitions` are those of `create`, such as `actions` and `world`. The `id` is by default
        the Soul's. An agent that the world already holds is replaced only if `id` names it.
        """
        adoption = Adoption(Arrival(source, SoulPolicy._of(policy or {})), merging=False)
        world = definitions.pop("world", None) or World()
        named = definitions.pop("id", None)
        agent_id = named or adoption.arrival.soul.id
        if (known := agent_id in world._stored_ids()) and not named:
            cause = f"This world already has an agent '{agent_id}'."
            raise ForbocError("duplicate_agent_id", cause, "Pass an id, or use merge_soul.")
        agent = cls.create(cortex, id=agent_id, world=world, **definitions)
        try:
            agent._adopt(adoption, False, on_progress)
        except BaseException:
            agent.close()
            if not known:
                world.delete_agent(agent_id)
            raise
        agent._mind.prepare()
        return agent

    @property
    def id(self) -> str:
        """The name that the agent is saved and counted under."""
        return self._mind.spec.id

    @property
    def memory(self) -> MemoryStore:
        """The agent's memories."""
        return self._open().memory

    @property
    def thoughts(self) -> list[Thought]:
        """The traces of the last hundred turns, oldest first."""
        return list(self._thoughts)

    def on(self, event: Event, callback: Callable[..., object]) -> Callable[[], None]:
        """Call `callback` as the Godot signal `event` would. Returns what disconnects it."""
        if event not in self._listeners:
            names = ", ".join(self._listeners)
            raise ForbocError("invalid_input", f"There is no event '{event}'.", f"Use {names}.")
        self._listeners[event].append(callback)
        return lambda: self._listeners[event].remove(callback)

    def get_state(self) -> dict[str, Any]:
        """Return a copy of the state."""
        return StateCopy(self._open().record.state, self._mind.life)

    def set_state(self, changes: Mapping[str, Any]) -> None:
        """Set the given entries of the state, at any depth. Numbers are clamped to their ranges.

        A changed copy from `get_state` sets, or removes, only the entries that were changed.
        """
        self._open().catch_up()
        before = self._mind.record.state
        if (after := self._mind.set_state(changes)) != before:
            self._emit("state_changed", after)

    def process(self, text: str, context: Context = None) -> Response:
        """Hear a line, act on it and answer."""
        return self._play(Cue.spoken("line", text), context)

    def decide(self, text: str, context: Context = None) -> Response:
        """Return the action that `process` would take, with no speech and no change."""
        return self._play(Cue.spoken("trial", text), context)

    def say(self, instruction: str, context: Context = None) -> Response:
        """Say something in character, such as "warn the player about the wolves"."""
        return self._play(Cue.spoken("instruction", instruction), context)

    def choose(self, type: str, payload: Context = None, context: Context = None) -> Response:
        """Play a turn in which the player picked an action instead of typing."""
        return self._play(Cue.chosen(type, payload), context)

    def observe(
        self, event: str | Observation | Mapping[str, Any], importance: float = 0.5
    ) -> Response:
        """Remember an event. Feelings may stir, and a law or a bark may answer it."""
        cue = Cue.observed(event)
        self._context(cue.event.context)
        return self._play(cue, None, importance)

    def tell(self, listener: "Agent", *, aloud: bool = True) -> bool:
        """Pass on the weightiest memory that `listener` lacks, and say whether there was one.

        It becomes hearsay there. If `aloud`, this agent says it and the listener answers.
        """
        if (found := rumour(self._open(), listener._open())) is None:
            return False
        if aloud:
            self.say(found.telling)
        if not listener.observe(found.event, found.importance).dialogue and aloud:
            listener.say(found.reacting)
        return True

    def suggestions(self, context: Context = None) -> list[Suggestion]:
        """Return lines that the player could pick, each with its arguments for `choose`."""
        return self._open().suggestions(self._context(context))

    def override(self, order: Mapping[str, Any]) -> Response:
        """Make the agent say `order["dialogue"]` or do `order["action"]` now, past all rules."""
        given = Override._of(order)
        response = override(self._open(), uuid.uuid4().hex, given, self._context(None))
        if given.action:
            self._emit("action_decided", given.action)
        if response.thought.state_changes:
            self._emit("state_changed", self.get_state())
        if given.dialogue:
            self._emit("dialogue_chunk", given.dialogue)
        self._conclude(response, announce=True)
        return response

    def cancel(self) -> None:
        """End the pending turns. An action that was already decided stands."""
        self._mind.queue.stop_all(cancelled())

    def anticipate(self, text_so_far: str = "", context: Context = None) -> None:
        """Get ready for a line that is being typed, so that the reply starts sooner."""
        self._open().addressed = True
        # A fault in the context or the line is for the turn itself to report.
        with suppress(ForbocError):
            anticipate(self._mind, text_so_far, self._context(context))

    def close(self) -> None:
        """End the pending turns and free the id. The World keeps the state and memories."""
        if self._world._minds.get(self.id) is self._mind:
            self._world._leave(self.id)

    def _open(self) -> Mind:
        if self._world._minds.get(self.id) is not self._mind:
            raise closed()
        return self._mind

    def _context(self, given: Context) -> dict[str, Any]:
        provided = self.context_provider() if self.context_provider else None
        context = limits.checked_data(provided, "context") | limits.checked_data(given, "context")
        self._mind.locate(context.get("position"))
        return context

    def _play(self, cue: Cue, context: Context, importance: float = 0.5) -> Response:
        stage = _Stage(self, context)
        turn = Turn(self._open(), uuid.uuid4().hex, cue, self._context(context), stage, importance)
        response = turn.run()
        if cue.kind == "trial":
            return response
        if isinstance(stop := turn.ticket.stopped, Overridden) and response.error == stop.code:
            said, did = stop.order.dialogue, stop.order.action or response.action
            actions = [did] if stop.order.action else response.actions
            update = {"dialogue": said, "action": did, "actions": actions}
            response = response.model_copy(update=update)
        self._conclude(response, announce=stage.started and response.error != "overridden")
        return response

    def _conclude(self, response: Response, *, announce: bool) -> None:
        self._thoughts.append(response.thought)
        self._emit("thought_emitted", response.thought)
        for fault in response.thought.faults:
            self._emit("failed", fault.code, fault.message)
        if response.error and response.error not in STOPS:
            self._emit("failed", response.error, response.error_message)
        if announce:
            self._emit("responded", response)
        with suppress(ForbocError):
            if not self._open().queue.pending():
                self._mind.voice.warm(evict=False)

    def _emit(self, event: Event, *arguments: object) -> None:
        for callback in list(self._listeners[event]):
            try:
                callback(*arguments)
            except Exception:
                _log.exception("A callback for %s failed", event)


class _Stage:
    """Plays one turn to an Agent's callbacks."""

    def __init__(self, agent: Agent, given: Context) -> None:
        self.started = False
        self._agent = agent
        self._given = given

    def start(self) -> None:
        self.started = True
        self._agent._emit("thinking_started")

    def offer(self, turn: Turn, decision: Decision) -> Stale | None:
        agent, record = self._agent, turn.mind.record
        if turn.cue.kind == "trial":
            turn.accept(decision)
            return None
        fresh = agent._context(self._given)
        with record.database.transaction():
            turn.ticket.check()
            sources = {
                "context": (turn.context, fresh),
                "state": (decision.facts.state, record.state),
            }
            if any(watch.broken(*sources[watch.source]) for watch in decision.watches):
                return Stale(fresh)
            commit(record, turn.ticket.id, decision.changes, decision.ruling.standing, turn.step)
            turn.accept(decision)
            state = record.state
        if (rejection := decision.rejection) is not None:
            agent._emit("action_rejected", rejection.action, rejection.reason)
        agent._emit("action_decided", decision.action)
        if decision.state_changes:
            agent._emit("state_changed", state)
        return None

    def changed(self) -> None:
        self._agent._emit("state_changed", self._agent._mind.record.state)

    def show(self, words: str) -> None:
        self._agent._emit("dialogue_chunk", words)
