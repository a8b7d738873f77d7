"""Ask Godot for the agents of a project, as its scenes define them now."""

import json
import re
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..protocol.errors import ForbocError, file_errors
from ..tooling.godot import failed, import_project, run

_SCRIPT = "addons/forbocai/editor/dump_agents.gd"
_READ_SECONDS = 300
_SHOWN_ERRORS = 3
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
    if not (project / _SCRIPT).is_file():
        raise ForbocError(
            "addon_missing", f"{project} has no {_SCRIPT}.", "Copy the whole addon into it."
        )
    wanted = list(dict.fromkeys(places))
    import_project(godot, project)
    with file_errors("a temporary folder"), tempfile.TemporaryDirectory() as folder:
        request, reply = Path(folder, "places.json"), Path(folder, "agents.json")
        request.write_text(json.dumps(wanted), encoding="utf-8")
        arguments = ["--script", f"res://{_SCRIPT}", "--", str(request), str(reply)]
        log = _errors(run(godot, project, arguments, _READ_SECONDS))
        try:
            answer = json.loads(reply.read_bytes())
        except (FileNotFoundError, ValueError):
            raise failed(f"Godot ended without describing the scenes.{log}") from None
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


def _errors(output: str) -> str:
    errors = list(dict.fromkeys(re.findall(r"ERROR: *(.+)", output)))[:_SHOWN_ERRORS]
    return f" Godot's first errors: {' | '.join(errors)}" if errors else ""
