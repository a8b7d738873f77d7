"""What passes between the game and an agent during play."""

from typing import Any, Literal

from pydantic import model_validator

from .base import Data, Model, Name, Text, Unit

Priority = Literal["high", "normal", "low"]
PRIORITY_RANK: dict[Priority, int] = {"high": 0, "normal": 1, "low": 2}
STANDARD_ACTIONS = frozenset({"MOVE", "ATTACK", "INTERACT", "SPEAK", "IDLE"})


class Observation(Model):
    """Something that happened in the game."""

    type: Literal["event", "state", "request"] = "event"
    timestamp: float | None = None
    agent_id: str | None = None
    game_id: str | None = None
    data: Data = {}
    context: Data = {}


class Directive(Model):
    """What the laws demand of a turn. `expires_at` is in game seconds."""

    type: Literal["system-prompt", "action-constraints", "behavior-rules"] = "system-prompt"
    content: str = ""
    constraints: Data = {}
    priority: Priority = "normal"
    expires_at: float | None = None


class AgentAction(Model):
    """What an agent does. Fields beyond these, such as `item`, move into `payload`."""

    type: Name
    target: str | None = None
    payload: Data = {}
    reason: str | None = None
    confidence: Unit | None = None

    @model_validator(mode="before")
    @classmethod
    def _gather_payload(cls, value: Any) -> Any:
        if not isinstance(value, dict) or not isinstance(value.get("payload") or {}, dict):
            return value
        known = {key: item for key, item in value.items() if key in cls.model_fields}
        loose = {key: item for key, item in value.items() if key not in known}
        known["target"] = known.get("target") or loose.pop("targetId", None)
        return known | {"payload": loose | (known.get("payload") or {})}


class Verdict(Model):
    """The Bridge's answer. `action` is the one that was judged."""

    valid: bool
    reason: str | None = None
    item: str | None = None
    message: Text = ""
    line: Text = ""
    action: AgentAction | None = None
    corrected_action: AgentAction | None = None

    def __bool__(self) -> bool:
        return self.valid


class Memory(Model):
    """One thing that an agent remembers. `timestamp` is in game seconds."""

    id: int
    text: str
    type: str
    importance: float
    timestamp: float
    metadata: dict[str, Any] = {}
    pinned: bool = False
    score: float = 0.0


class Candidate(Model):
    """An action that was weighed for a turn, with its score or what ruled it out."""

    type: str
    score: float = 0.0
    ruled_out: str = ""


class LinePart(Model):
    """How a part of the player's line was read: its `act`, and the `actions` that it asks for."""

    text: str
    act: str
    actions: list[AgentAction] = []
    sure: bool = True


class Fault(Model):
    """A mistake in an agent's definitions that a turn ran into."""

    code: str
    message: str


class Thought(Model):
    """The trace of one turn, written as each step ran. `timings` are in milliseconds.

    `facts` are the values that the rules read, as short JSON text. `aim` is what the line was to
    do, `found` the fact that was looked up for it, and `deflected` why the input was not listened
    to. `verdict` and `action` are the turn's first, and `outcomes` has the verdict on each request.
    """

    turn_id: str
    agent_id: str
    input: str = ""
    memories: list[Memory] = []
    facts: dict[str, str] = {}
    directive: Directive | None = None
    parts: list[LinePart] = []
    candidates: list[Candidate] = []
    verdict: Verdict | None = None
    action: AgentAction | None = None
    outcomes: list[Verdict] = []
    faults: list[Fault] = []
    deflected: str = ""
    feelings: list[str] = []
    bark: str = ""
    aim: str = ""
    found: str = ""
    monologue: str = ""
    state_changes: dict[str, Any] = {}
    prompt: str = ""
    raw_output: str = ""
    dropped_exchanges: int = 0
    timings: dict[str, float] = {}
    steps: list[str] = []

    def __str__(self) -> str:
        return "\n".join(self.steps)


class Response(Model):
    """The outcome of a turn. `error` is a code, or None if nothing failed.

    `actions` has every action of the turn in order, and `action` is the first.
    """

    dialogue: str = ""
    action: AgentAction = AgentAction(type="IDLE")
    actions: list[AgentAction] = []
    rejection: Verdict | None = None
    thought: Thought
    error: str | None = None
    error_message: str = ""


class Suggestion(Model):
    """A line that the player could say, and the arguments for `choose` that stand for it."""

    text: str
    type: str
    payload: dict[str, Any] = {}
