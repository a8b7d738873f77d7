"""NPCs that talk, remember and act, offline. The names here are the public ones."""

from .agent import Agent
from .cortex.cortex import Cortex
from .cortex.scripted import ScriptedModel
from .logic.bridge import Bridge
from .protocol.definitions import (
    ActionSpec,
    Bark,
    Choice,
    Feeling,
    Law,
    Lore,
    MemoryConfig,
    Parameter,
    Persona,
    Rule,
    Safety,
)
from .protocol.errors import ForbocError
from .protocol.messages import (
    AgentAction,
    Directive,
    Memory,
    Observation,
    Response,
    Suggestion,
    Thought,
    Verdict,
)
from .soul.bearer import inspect_soul
from .soul.ipfs import Ipfs
from .soul.terms import SoulPolicy, SoulReport
from .world import World

__all__ = [
    "ActionSpec",
    "Agent",
    "AgentAction",
    "Bark",
    "Bridge",
    "Choice",
    "Cortex",
    "Directive",
    "Feeling",
    "ForbocError",
    "Ipfs",
    "Law",
    "Lore",
    "Memory",
    "MemoryConfig",
    "Observation",
    "Parameter",
    "Persona",
    "Response",
    "Rule",
    "Safety",
    "ScriptedModel",
    "SoulPolicy",
    "SoulReport",
    "Suggestion",
    "Thought",
    "Verdict",
    "World",
    "inspect_soul",
]
