"""Whole conversations: does the agent take the actions that each line asks for, and no others?"""

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from pydantic import Field

from ..agent import Agent
from ..cortex.cortex import Cortex
from ..protocol.base import Data, Model, Text
from ..protocol.definitions import ActionSpec, Lore, Persona, Several
from ..protocol.errors import ForbocError
from ..world import World
from .results import Figure, median, reading, share


class Line(Model):
    """The player will `say` this, which asks for `acts`. The agent is then made to `reply`."""

    say: Text
    acts: Several[Data] = Field(default_factory=list)
    reply: Text = ""


class Conversation(Model):
    """One player's lines."""

    turns: Several[Line]


class Script(Model):
    """A file: one character, and conversations with it."""

    _error_code: ClassVar[str] = "invalid_case"

    persona: Persona
    actions: Several[ActionSpec]
    lore: Several[Lore] = Field(default_factory=list)
    context: Data = Field(default_factory=dict)
    conversations: Several[Conversation]


@dataclass(frozen=True)
class Outcome:
    """What was `done` for a line, counting what a yes then brought if the agent `asked` first."""

    line: Line
    before: str
    done: list[dict[str, Any]]
    asked: bool
    milliseconds: float

    @property
    def wrong(self) -> list[dict[str, Any]]:
        """The actions that were not asked for."""
        return [each for each in self.done if not any(_fits(a, each) for a in self.line.acts)]

    @property
    def right(self) -> bool:
        """Whether exactly what was asked for was done, in order."""
        wanted = self.line.acts
        return len(wanted) == len(self.done) and all(map(_fits, wanted, self.done))


def _fits(wanted: dict[str, Any], done: dict[str, Any]) -> bool:
    return wanted.items() <= done.items()


def read_script(path: Path) -> Script:
    """Return the conversations in a TOML file."""
    with reading(path, "TOML") as text:
        fields = tomllib.loads(text)
    try:
        return Script._of(fields)
    except ForbocError as error:
        raise ForbocError(error.code, f"{path}: {error.cause}", "Correct it.") from None


def play(cortex: Cortex, script: Script) -> Iterator[Outcome]:
    """Play each conversation as a new game. A player who did ask for an action confirms it."""
    with World() as world:
        agent = Agent.create(
            cortex, script.persona, None, script.actions, laws=[], lore=script.lore, world=world
        )
        agent.context_provider = lambda: script.context
        done: list[dict[str, Any]] = []
        agent.on(
            "action_decided", lambda action: done.append({"type": action.type} | action.payload)
        )
        for conversation in script.conversations:
            world.new_game()
            before = ""
            for line in conversation.turns:
                done.clear()
                reply = agent.process(line.say)
                asked = reply.rejection is not None and reply.rejection.reason == "UNSURE"
                if asked and line.acts:
                    agent.process("Yes")
                deeds = [each for each in done if each["type"] not in ("SPEAK", "IDLE")]
                yield Outcome(line, before, deeds, asked, reply.thought.timings.get("action", 0))
                if before := line.reply:
                    agent.override({"dialogue": line.reply})


def figures(outcomes: Sequence[Outcome]) -> list[Figure]:
    """Sum up the lines."""
    requests = [each for each in outcomes if each.line.acts]
    return [
        *share("Right action and item, directly or after one yes", (o.right for o in requests)),
        *share("A wrong action for a request", (bool(each.wrong) for each in requests)),
        *share(
            "No action on a line that asks for none", (o.right for o in outcomes if not o.line.acts)
        ),
        *share("Lines on which it asks first", (each.asked for each in outcomes)),
        *median("Median time to the action", [each.milliseconds for each in outcomes], "ms"),
    ]
