"""Ask Godot for the agents of a project, as its scenes define them now."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..protocol.errors import ForbocError
from ..tooling.godot import answer_of, import_project

_KEEP_AGAIN = "Correct the case, keep it again, or delete it."
_PROBLEMS = {
    "scene_not_found": ("There is no scene {scene}.", _KEEP_AGAIN),
    "damaged_scene": ("Godot cannot load {scene} as a scene.{log}", "Mend it in the editor."),
    "node_not_found": ("There is no node '{node}' in {scene}.", _KEEP_AGAIN),
    "not_an_agent": ("The node '{node}' in {scene} is not a ForbocAgent.{log}", _KEEP_AGAIN),
}

# A scene's path, and a node's path within it.
Place = tuple[str, str]


@dataclass(frozen=True)
class Scenes:
    """The project's model settings, and what was found at each place."""

    model: str
    embedding_model: str
    threads: int
    context_tokens: int
    agents: dict[Place, dict[str, Any] | ForbocError]


def read_scenes(godot: str, project: Path, places: Iterable[Place]) -> Scenes:
    """Import the project, and read the agent at each of `places`."""
    wanted = list(dict.fromkeys(places))
    import_project(godot, project)
    answer, log = answer_of(godot, project, "dump_agents.gd", wanted)
    agents = {
        place: _agent(place, found, log)
        for place, found in zip(wanted, answer["agents"], strict=True)
    }
    return Scenes(
        answer["model"],
        answer["embeddingModel"],
        answer["threads"],
        answer["contextTokens"],
        agents,
    )


def _agent(place: Place, found: dict[str, Any], log: str) -> dict[str, Any] | ForbocError:
    if found and "problem" not in found:
        return found
    code = found["problem"] if found else "damaged_scene"
    cause, remedy = _PROBLEMS[code]
    return ForbocError(code, cause.format(scene=place[0], node=place[1], log=log), remedy)
