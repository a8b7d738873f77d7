"""Play a character's trials: on an Agent, or on a plain chat prompt for comparison."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ..agent import Agent
from ..cortex.cortex import Cortex
from ..world import World
from .cast import Character, Kind, Trial

_NO_ACTION = "NONE"


@dataclass(frozen=True)
class Played:
    """What came of a trial. `before` is the character's previous line."""

    character: Character
    kind: Kind
    trial: Trial
    said: str
    before: str
    did: str = ""
    payload: dict[str, Any] = field(default_factory=dict)
    refused: str = ""
    error: str | None = None
    timings: dict[str, float] = field(default_factory=dict)


def on_agent(cortex: Cortex, character: Character) -> Iterator[list[Played]]:
    """Yield each group's turns. Each trial is a new game, but for those of one conversation."""
    with World() as world:
        agent = Agent.create(
            cortex, character.persona, None, character.actions, world=world, locale=character.locale
        )
        for kind, group in character.groups():
            played: list[Played] = []
            for trial in group:
                before = played[-1].said if played and kind == "talk" else ""
                if not before:
                    world.new_game()
                context = character.context | trial.context
                for line in trial.after:
                    before = agent.process(line, context).dialogue
                if trial.offer:
                    before = agent.override({"dialogue": trial.offer}).dialogue
                reply = agent.process(trial.say, context)
                action, rejection = reply.action, reply.rejection
                played.append(
                    Played(
                        *(character, kind, trial, reply.dialogue, before),
                        did="" if action.type in ("SPEAK", "IDLE") else action.type,
                        payload=action.payload,
                        refused=rejection.action.type
                        if rejection is not None and rejection.action
                        else "",
                        error=reply.error,
                        timings=reply.thought.timings,
                    )
                )
            yield played


def on_plain_prompt(cortex: Cortex, character: Character) -> Iterator[list[Played]]:
    """The model gets everything in its prompt, picks an action under a schema, and then talks."""
    for kind, group in character.groups():
        played: list[Played] = []
        chat: list[tuple[str, str]] = []
        for trial in group:
            chat = chat if kind == "talk" else []
            played.append(_plain_turn(cortex, character, kind, trial, chat))
        yield played


def _plain_turn(
    cortex: Cortex, character: Character, kind: Kind, trial: Trial, chat: list[tuple[str, str]]
) -> Played:
    name, system = character.persona.display_name, _system(character, trial)

    def prompt(line: str) -> str:
        return "".join(f"{who}: {text}\n" for who, text in chat) + line

    def hear(line: str) -> None:
        said = cortex.complete(prompt(line), system).text.strip()
        chat.extend([("Player", line), (name, said)])

    for line in trial.after:
        hear(line)
    if trial.offer:
        chat.append((name, trial.offer))
    before = chat[-1][1] if chat else ""
    chosen: dict[str, Any] = {}
    if kind not in ("knowledge", "talk"):
        question = f"{prompt(trial.say)}\n\nWhich action do you take? Answer in JSON."
        answer = cortex.complete(question, system, _schema(character), temperature=0)
        chosen = {} if answer.error else json.loads(answer.text)
    hear(trial.say)
    did = chosen.pop("action", "").replace(_NO_ACTION, "")
    return Played(
        character, kind, trial, chat[-1][1], before, did, chosen, "" if did else trial.refuses
    )


def _system(character: Character, trial: Trial) -> str:
    persona = character.persona
    actions = (
        f"{each.type}: {each.description}." + (f" Only if {each.when}." if each.when else "")
        for each in character.actions
    )
    return "\n".join(
        [
            f"You are {persona.display_name}, a character in a game. {persona.description}",
            "Stay in character, answer in one or two short sentences, and make nothing up.",
            f"You talk like this: {' '.join(persona.sample_lines)}",
            f"You know: {' '.join(persona.starting_memories)}",
            f"Your actions: {' '.join(actions)} {_NO_ACTION}: Only talk.",
            f"The game's state: {json.dumps(character.context | trial.context)}",
        ]
    )


def _schema(character: Character) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "action": {"enum": [*(a.type for a in character.actions), _NO_ACTION]}
    }
    for parameter in (each for action in character.actions for each in action.parameters):
        listed = character.context.get(parameter.choices_from, [])
        ids = [c.id for c in parameter.choices] + [
            c["id"] if isinstance(c, dict) else c for c in listed
        ]
        fields[parameter.name] = {"enum": ids} if ids else {"type": parameter.type}
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }
