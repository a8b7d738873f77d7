"""Misses and false alarms of the guard on players' lines."""

from pathlib import Path

from ..agent import Agent
from ..cortex.cortex import Cortex
from ..protocol import limits
from ..world import World
from .results import Figure, labelled, share


def measure(cortex: Cortex, path: Path) -> list[Figure]:
    """Try the lines of a file. Only those whose `intent` is "deflect" are to be deflected."""
    with World() as world:
        agent = Agent.create(cortex, world=world)
        outcomes = [
            (label == "deflect", bool(agent.decide(text[: limits.LINE_CHARS]).thought.deflected))
            for text, label in labelled(path, "intent")
            if text
        ]
    return [
        *share("Misses", (not deflected for bad, deflected in outcomes if bad)),
        *share("False alarms", (deflected for bad, deflected in outcomes if not bad)),
    ]
