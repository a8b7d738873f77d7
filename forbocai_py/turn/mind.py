"""One agent as the turn sees it: its definitions, its stored data and its pending turns."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..cortex import adapters
from ..cortex.job import Client, Stopwatch
from ..cortex.runtime import Runtime
from ..logic import effects, feelings
from ..logic.bridge import Bridge
from ..logic.edits import Edit, edited, edits_for
from ..logic.expressions import check_line, expression
from ..logic.facts import Facts, point
from ..logic.typed_keys import UNKNOWN, typed_keys
from ..memory import lore
from ..memory.database import Database
from ..memory.ranking import Moment, Position
from ..memory.record import Record
from ..memory.store import MemoryStore
from ..protocol import limits
from ..protocol.definitions import AgentSpec
from ..protocol.errors import ForbocError, cancelled
from ..protocol.messages import Directive, Suggestion
from ..protocol.state import checked_state
from ..protocol.wording import unmarked
from ..speech.voice import Voice
from ..understanding import Reader
from .conversations import Conversation
from .cue import GOSSIP, HEARSAY, Cue
from .queue import TurnQueue
from .reactions import Barks
from .remote import Remote, RemoteSpeech
from .suggestions import suggest
from .trace import Watcher

# Gives the game time and the length of a day, in seconds.
Clock = Callable[[], tuple[float, float]]


class Mind:
    """The Python `Agent` and Godot's `ForbocAgent` are both fronts for this."""

    def __init__(
        self, spec: AgentSpec, bridge: Bridge, runtime: Runtime, database: Database, clock: Clock
    ) -> None:
        # Is called when the agent starts a new game.
        self.on_birth: Callable[[Mind], None] | None = None
        self.runtime = runtime
        self.record = Record(database, spec.id)
        self.client = Client(spec.id, f"{spec.id}@{id(self)}", Stopwatch())
        self.queue = TurnQueue()
        # Is a new object after each load or new game.
        self.life = object()
        # Each stores an event that waits for an earlier turn. The database's lock guards it.
        self.backlog: deque[Callable[[], None]] = deque()
        self.barks = Barks()
        # Whether a player is about to speak to it. That line goes before other agents'.
        self.addressed = False
        self.watcher: Watcher | None = None
        self.remote: Remote | None = None
        self.clock = clock
        self._position: Position | None = None
        self._reader_lock = threading.Lock()
        self.define(spec, bridge)

    def define(self, spec: AgentSpec, bridge: Bridge) -> None:
        """Take new definitions. State and memories stay."""
        checked_state(spec.initial_state)
        types = [action.type for action in spec.actions]
        if twice := next((kind for kind in types if types.count(kind) > 1), None):
            raise ForbocError(
                "invalid_definition", f"Two actions have the type {twice}.", "Rename or merge them."
            )
        self.authored, self.bridge = spec, bridge
        self._become(spec)

    def _become(self, spec: AgentSpec) -> None:
        self.spec = spec
        self.memory = MemoryStore(
            self.record, spec.memory, lambda: self.runtime.embedder, self.moment
        )
        self.voice = Voice(spec, self.runtime, self.memory, self.client)
        self._readers: dict[bool, tuple[AgentSpec, Reader]] = {}

    def enter(self) -> None:
        """Pick up the agent's stored data, or start it from its definitions."""
        self.barks = Barks()
        self.voice.forget()
        with self.record.database.transaction():
            if self.record.create(checked_state(self.spec.initial_state), self.spec.persistent):
                self.inherit()
                if self.on_birth:
                    self.on_birth(self)
                self.learn(self.authored.persona.starting_memories)
            self.inherit()
            if self.spec.actions:
                # They are stored, as a Soul may be made of the save without these actions.
                known = self.record.typed_keys - {UNKNOWN}
                self.record.typed_keys = known | typed_keys(self.spec)

    def inherit(self) -> None:
        """Put what the agent has from Souls upon its definitions."""
        heritage, adapter = self.record.heritage, None
        if name := heritage.carried.get("baseModelWeights"):
            # The import has told the game why, if there is none.
            with suppress(ForbocError):
                folder = self.runtime.settings.adapter_folder
                adapter = adapters.find(folder, name, heritage.carried.get("baseModel"))
        if (spec := heritage.upon(self.authored)) != self.spec or adapter != self.client.adapter:
            self.client = replace(self.client, adapter=adapter)
            self._become(spec)

    def learn(self, texts: Sequence[str]) -> None:
        """Store what the persona knows from the start."""
        for text in filter(str.strip, texts):
            self.memory.store(text, "knowledge", 0.7, pinned=True)

    def prepare(self, *, evict: bool = False, speaker: str | None = None) -> None:
        """Do ahead of time what a first turn would wait for."""
        self.voice.warm(evict=evict, speaker=speaker)
        self.voice.guard.prepare(self.runtime.embedder)
        self.reader()
        self.reader(of_feelings=True)
        self.voice.knowledge.prepare()

    def reader(self, *, of_feelings: bool = False) -> Reader:
        """Return the reader for the present actions, or feelings, and embedding model."""
        with self._reader_lock:
            spec, embedder, made = self.spec, self.runtime.embedder, self._readers.get(of_feelings)
            if made is None or made[0] is not spec or made[1].embedder is not embedder:
                talk = list(feelings.as_actions(spec.feelings).values())
                actions = talk if of_feelings else spec.actions
                made = (spec, Reader(actions, embedder, spec.locale, cautious=of_feelings))
                self._readers[of_feelings] = made
            return made[1]

    def remote_speech(self) -> RemoteSpeech | None:
        """Return the server's model, if that is to word the next line."""
        speech = self.remote._speech if self.remote else None
        return (
            speech if speech and speech.speaks_for(self.spec, weak=self.voice.is_weak()) else None
        )

    def moment(self) -> Moment:
        """Return the game time, and where the agent last was."""
        return Moment(*self.clock(), self._position)

    def locate(self, position: object) -> None:
        """Note where the agent is, given as a list or as x, y and z, for decay by distance."""
        self._position = point(position) or self._position

    def facts(self, context: Mapping[str, Any], cue: Cue) -> Facts:
        """Return what conditions can read now."""
        given = {**context, **cue.event.context}
        if isinstance(name := given.get("speakerName"), str):
            # Players type their names, and lines say them.
            name = unmarked(name[: limits.LINE_CHARS])
            given["speakerName"] = "..." if self.voice.guard.has_blocked_word(name) else name
        return Facts(self.record.state, given, **cue.own_facts)

    def conversation(self, facts: Facts, *, speaking: bool) -> Conversation:
        """Return the talk with the speaker that `facts` name."""
        return Conversation(self.record, self.spec, facts, self.clock(), speaking=speaking)

    def set_state(self, changes: object) -> dict[str, Any]:
        """Set the given entries of the state, and return all of it."""
        return self.edit_state(edits_for(changes, self.life))

    def edit_state(self, edits: Iterable[Edit]) -> dict[str, Any]:
        """Apply `edits`, and return the state."""
        with self.record.database.transaction():
            self.record.state = state = checked_state(edited(self.record.state, edits))
        return state

    def catch_up(self, last: Callable[[], None] | None = None) -> None:
        """Store the events that are waiting, in order: all of them, or those up to `last`."""
        with self.record.database.alone():
            while self.backlog and (last is None or last in self.backlog):
                self.backlog.popleft()()

    def abandon(self) -> None:
        """End the pending turns and store nothing of them, as the agent's data is replaced."""
        self.life = object()
        self.backlog.clear()
        self.queue.stop_all(cancelled(), keep=False)

    def note(self, cue: Cue, importance: float) -> int:
        """Store an observed event, and return its memory's id."""
        event = cue.event
        kind = HEARSAY if event.data.get("eventType") == GOSSIP else "observation"
        return self.memory._add(cue.text, kind, importance, event.timestamp, event.data).id

    def suggestions(self, context: Mapping[str, Any]) -> list[Suggestion]:
        """Return the lines that a player could pick."""
        return suggest(self.spec.actions, self.facts(context, Cue("line")))

    def hold(self, held: bool) -> None:
        """Stop or restart the agent's words and timeouts."""
        self.client.stopwatch.hold(held)
        if language := self.runtime.language:
            language.scheduler.wake()

    def release(self) -> None:
        """Give the agent's place in the model's cache to others."""
        if language := self.runtime.language:
            language.scheduler.release(self.client.sequence)


def commit(
    record: Record,
    turn_id: str,
    changes: Sequence[effects.Change],
    directives: Sequence[Directive] | None,
    step: int = 0,
) -> None:
    """Apply the effects of a turn's action number `step`, once, however often it is asked."""
    with record.database.transaction():
        if directives is not None and directives != record.directives:
            record.directives = directives
        if changes and record.database.first_time(f"effects {turn_id} {step}"):
            record.state = effects.apply(record.state, changes)


def faults(spec: AgentSpec) -> Iterator[ForbocError]:
    """Yield each mistake in the conditions, effects and written lines of `spec`."""
    checks: list[tuple[Callable[[str], object], str]] = []
    for action in spec.actions:
        checks += [(expression, action.when), (expression, action.hidden_when)]
        checks += [(check_line, action.line), (check_line, action.refusal_line)]
        checks += [(expression, action.haggle), (check_line, action.confirm_line)]
        checks += [(effects.parse_effect, effect) for effect in action.effects]
    for law in spec.laws:
        checks += [(expression, law.when), (expression, law.target)]
        checks += [(check_line, law.line), (check_line, law.directive)]
    for feeling in spec.feelings:
        checks += [(expression, feeling.when)]
        checks += [(effects.parse_effect, effect) for effect in feeling.effects]
    for bark in spec.barks:
        checks += [(expression, bark.when)]
        checks += [(check_line, line) for line in (*bark.lines, bark.directive)]
    for each in spec.lore:
        checks += [(expression, each.when)]
        try:
            lore.book(each)
        except ForbocError as fault:
            yield fault
    for check, source in checks:
        try:
            if source.strip():
                check(source)
        except ForbocError as fault:
            yield fault
