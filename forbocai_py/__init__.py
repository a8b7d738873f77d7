"""NPCs that talk, remember and act, offline. The names here are the public ones."""

import importlib
import pkgutil
from typing import TYPE_CHECKING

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

if TYPE_CHECKING:
    from .cloud.client import Cloud

    # Not in __all__, as `import *` must work without the economy's packages.
    from .economy.economy import Economy as Economy

# In an exported game, each networked package is in a folder of its own, or is left out.
__path__ = pkgutil.extend_path(__path__, __name__)
_LATE = {"Cloud": ".cloud.client", "Economy": ".economy.economy"}

__all__ = [
    "ActionSpec",
    "Agent",
    "AgentAction",
    "Bark",
    "Bridge",
    "Choice",
    "Cloud",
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


def __getattr__(name: str) -> object:
    if name not in _LATE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_LATE[name], __name__), name)
