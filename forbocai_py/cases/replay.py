"""Decide a case's line as the game would, and compare."""

import json
from typing import Any

from ..agent import Agent
from ..cortex.cortex import Cortex
from ..logic.bridge import Bridge
from ..protocol.definitions import AgentSpec, Rule
from ..protocol.errors import ForbocError
from ..protocol.messages import Response
from ..world import World
from .case import Case


class Replayer:
    """One agent of a scene, in a world of its own. A mistake in its definition is raised."""

    def __init__(self, definition: dict[str, Any], cortex: Cortex, world: World) -> None:
        spec = AgentSpec._of({"id": "case", **definition["spec"], "lore": []})
        rules = map(Rule._of, definition["bridge"].get("rules", []))
        bridge = Bridge(rules, strict_mode=bool(definition["bridge"].get("strictMode")))
        self._world = world
        # Persona and memories shape only the words, so they are not loaded.
        self._agent = Agent.create(
            cortex,
            "",
            spec.initial_state,
            spec.actions,
            laws=spec.laws,
            bridge=bridge,
            world=world,
            safety=spec.safety,
            locale=spec.locale,
        )
        # The action stands and its question stays open, but nothing is said.
        self._agent.on("action_decided", lambda _action: self._agent.cancel())

    def decide(self, case: Case) -> Response:
        """Return the decision on the case's line, in a new game whose clock stands still."""
        self._world.new_game()
        self._world.game_time = 0
        for line in case.earlier:
            self._set_state(case)
            self._agent.process(line, case.context)
        self._set_state(case)
        response = self._agent.decide(case.line, case.context)
        if response.error:
            raise ForbocError(response.error, "The turn failed.", response.error_message)
        return response

    def _set_state(self, case: Case) -> None:
        """A whole state replaces its keys, so no nested entry is left of an earlier line."""
        self._agent.set_state({**self._agent.get_state(), **case.state})


def asks_the_model(definition: dict[str, Any]) -> bool:
    """Whether the language model can have a say: it fills yes-or-no parameters."""
    return any(
        each["type"] == "boolean"
        for action in definition["spec"]["actions"]
        for each in action["parameters"]
    )


def difference(case: Case, response: Response) -> str:
    """Say how `response` differs from what `case` expects, or return "" if it does not."""
    action, rejection = response.action, response.rejection
    reason = None if rejection is None else rejection.reason
    if rejection is not None and rejection.action and case.action != action.type:
        action = rejection.action
    expected = (case.action, case.payload, case.reason or None)
    found = (action.type, action.payload, reason)
    return "" if found == expected else f"Expected {_words(*expected)}, but got {_words(*found)}."


def _words(action: str, payload: dict[str, Any], reason: str | None) -> str:
    details = f" {json.dumps(payload, ensure_ascii=False, sort_keys=True)}" if payload else ""
    return action + details + (f" (refused: {reason})" if reason else "")
