"""What a designer writes: persona, actions, laws, rules, feelings, lore and barks."""

import os
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

from pydantic import Field, model_validator

from . import feelings, limits
from .base import Data, Model, Name, Text, Unit
from .errors import ForbocError, file_errors
from .messages import Priority

_Item = TypeVar("_Item")
Several = Annotated[list[_Item], Field(max_length=limits.LIST_ITEMS)]


class _Definition(Model):
    _error_code: ClassVar[str] = "invalid_definition"


class Persona(_Definition):
    """Who the agent is and how it talks. `phrases` reword or translate the stock lines."""

    display_name: Text = ""
    description: Text = ""
    sample_lines: Several[Text] = []
    starting_memories: Several[Text] = []
    fallback_lines: Several[Text] = []
    inner_monologue: bool = False
    phrases: Annotated[dict[Text, Text], Field(max_length=limits.LIST_ITEMS)] = {}


class Choice(Model):
    """One value that a parameter may take. Further fields are the game's own."""

    model_config = Model.model_config | {"extra": "allow"}

    id: Name
    name: Text = ""
    aliases: Several[Text] = []
    price: int | float | None = None
    stock: int | None = None

    @model_validator(mode="before")
    @classmethod
    def _as_games_give_it(cls, value: Any) -> Any:
        """Take a bare id, a name with no id, and keys with capitals, such as `Price`."""
        if not isinstance(value, dict):
            return {"id": value} if isinstance(value, str) else value
        kinds: dict[str, Any] = {"id": str, "name": str, "price": int | float, "stock": int}
        lowered = {str(key).lower(): each for key, each in value.items()}
        own = {
            key: lowered[key] for key, kind in kinds.items() if isinstance(lowered.get(key), kind)
        }
        return ({"id": own["name"]} if "name" in own else {}) | own | value

    @property
    def label(self) -> str:
        """The choice as a person would say it."""
        return self.name or self.id.replace("_", " ")


class Parameter(_Definition):
    """A typed value that an action takes from the player's line."""

    name: Annotated[str, Field(pattern=r"^[^\W\d]\w*$", max_length=64)]
    type: Literal["string", "integer", "number", "boolean"] = "string"
    description: Text = ""
    choices: Annotated[list[Choice], Field(max_length=limits.CHOICES)] = []
    choices_from: Text = ""
    required: bool = True
    default: bool | int | float | str | None = None
    minimum: float | None = None
    maximum: float | None = None


class ActionSpec(_Definition):
    """Something that the agent can do, how players ask for it, and when it is allowed.

    `confirm` is when the agent asks before it acts. `haggle` gives the sum that it settles for,
    from the player's `offer` and the listed `price`.
    """

    type: Name
    description: Text = ""
    examples: Several[Text] = []
    parameters: Several[Parameter] = []
    when: str = ""
    hidden_when: str = ""
    effects: Several[str] = []
    line: Text = ""
    refusal_line: Text = ""
    exact: bool = False
    confirm: Literal["when_unsure", "always", "never"] = "when_unsure"
    confirm_line: Text = ""
    haggle: str = ""


class Law(_Definition):
    """A condition on state and context, and the Directive that it gives while it holds."""

    name: Text = ""
    when: str = ""
    directive: Text = ""
    action: Text = ""
    target: str = ""
    allowed_actions: Several[Name] = []
    priority: Priority = "normal"
    duration: Annotated[float, Field(ge=0)] = 0
    line: Text = ""
    exact: bool = False

    @classmethod
    def preset(cls) -> list[Self]:
        """Return the three laws: self-preservation, retaliation and the default."""
        return [
            cls(
                name="Self-preservation",
                when="hp < 15",
                directive="You are badly hurt and running for your life.",
                action="FLEE",
                priority="high",
                line="I can't take any more! I have to run!",
            ),
            cls(
                name="Retaliation",
                when='(attacked or event.eventType == "PLAYER_ATTACKED_NPC") and canFight != false',
                directive="You were attacked. You are furious and fight back.",
                action="ATTACK",
                target="event.attackerId or attackerId or speaker",
                priority="high",
                line="You'll regret that! Defend yourself!",
            ),
            cls(name="Default", priority="low"),
        ]


class Rule(_Definition):
    """One check that the Bridge makes before an action reaches the game."""

    kind: Literal["condition", "ownership", "target_exists", "coordinates", "resources"] = (
        "condition"
    )
    actions: Several[Name] = []
    require: str = ""
    key: Text = ""
    parameter: Text = "item"
    amount: str = ""
    reason: Text = ""
    refusal_line: Text = ""
    corrected_action: Text = ""


class Feeling(_Definition):
    """How an event, or a line like the `examples`, changes the agent's state."""

    name: Text = ""
    when: str = ""
    examples: Several[Text] = []
    effects: Several[str] = []

    @classmethod
    def preset(cls) -> list[Self]:
        """Return feelings about insults, threats, praise, apologies, blows, gifts and gossip."""
        return list(map(cls._of, feelings.PRESET))


class Lore(_Definition):
    """Facts that agents know. With a `when`, they are a secret, known only while it holds."""

    name: Text = ""
    text: Annotated[str, Field(max_length=limits.LORE_CHARS)] = ""
    format: Literal["text", "markdown", "csv"] = "text"
    when: str = ""

    @classmethod
    def from_file(cls, path: str | os.PathLike[str], when: str = "") -> Self:
        """Read a text, Markdown or CSV file."""
        with file_errors(Path(path)), Path(path).open("rb") as file:
            return cls._decoded(Path(path).name, file.read(limits.LORE_CHARS + 1), when)

    @classmethod
    def _decoded(cls, name: str, content: bytes, when: str) -> Self:
        if len(content) > limits.LORE_CHARS:
            raise ForbocError("invalid_lore", f"The lore {name} is over 1 MB.", "Split it.")
        try:
            text = content.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = "\0"
        if "\0" in text:
            remedy = 'Save it as UTF-8. In a spreadsheet, that is "CSV UTF-8".'
            raise ForbocError("invalid_lore", f"The lore {name} is not UTF-8 text.", remedy)
        layouts = {".md": "markdown", ".markdown": "markdown", ".csv": "csv", ".tsv": "csv"}
        return cls(
            name=name, text=text, format=layouts.get(Path(name).suffix.lower(), "text"), when=when
        )


class Bark(_Definition):
    """A remark on an event: one of the `lines` in turn, or the model's words for a `directive`."""

    name: Text = ""
    when: str = ""
    lines: Several[Text] = []
    directive: Text = ""
    cooldown: Annotated[float, Field(ge=0)] = 30


class Safety(_Definition):
    """What is added to, and excepted from, the built-in guard against abusive and sexual text."""

    enabled: bool = True
    deflection_lines: Several[Text] = []
    blocked_words: Annotated[list[Name], Field(max_length=limits.CHOICES)] = []
    allowed_words: Several[Name] = []
    blocked_examples: Several[Text] = []
    allowed_examples: Several[Text] = []


class MemoryConfig(_Definition):
    """How many memories an agent keeps, and how they fade."""

    decay: Literal["none", "temporal", "importance", "distance"] = "none"
    decay_rate: Unit = 0.01
    decay_distance: Annotated[float, Field(gt=0)] = 1.0
    max_memories: Annotated[int, Field(ge=1, le=1_000_000)] = 1_000
    max_context_window: Annotated[int, Field(ge=0, le=200)] = 10


class AgentSpec(_Definition):
    """All that defines an agent. It comes from the scene and is never saved."""

    id: Name
    persona: Persona = Persona()
    initial_state: Data = {}
    actions: Several[ActionSpec] = []
    laws: Several[Law] = []
    feelings: Several[Feeling] = []
    lore: Several[Lore] = []
    barks: Several[Bark] = []
    safety: Safety = Safety()
    locale: Name = "en"
    memory: MemoryConfig = MemoryConfig()
    persistent: bool = True
    law_set: Annotated[str, Field(max_length=512)] = ""
    cloud_speech: bool = False
    adds_to_lines: bool = False
    speaks_of: Several[Name] = []


class Heritage(Model):
    """What an agent has from Souls, besides state and memories. It is saved with the agent.

    `room` is how many memories they have left it with, `carried` the fields that go on to its next
    export, and `merged` a mark for each value that was merged into its state.
    """

    persona: Persona | None = None
    memory: MemoryConfig | None = None
    room: int = 0
    carried: dict[str, Any] = {}
    merged: list[str] = []

    def upon(self, spec: AgentSpec) -> AgentSpec:
        """Return `spec` with this persona, and with a memory that prunes nothing that came."""
        memory = spec.memory
        if self.memory and not memory.model_fields_set:
            most = min(self.memory.max_memories, limits.SOUL_MEMORIES)
            memory = self.memory.model_copy(update={"max_memories": most})
        if self.room > memory.max_memories:
            memory = memory.model_copy(update={"max_memories": self.room})
        persona = spec.persona
        if self.persona:
            persona = self.persona.model_copy(update={"phrases": persona.phrases})
        if (persona, memory) == (spec.persona, spec.memory):
            return spec
        return spec.model_copy(update={"persona": persona, "memory": memory})
