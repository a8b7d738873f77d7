"""One Godot process, which plays only while it is carrying out an order.

So a run depends on its seed, and not on how fast either side is.
"""

import hashlib
import json
import secrets
import socket
import struct
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, NamedTuple

from ..protocol import PROTOCOL
from ..protocol.errors import ForbocError, cancelled
from ..tooling.godot import own_addon
from . import processes
from .results import Plan

# A 2D level's y is the third number.
Point = tuple[float, float, float]

_POLL_SECONDS = 0.1
# An order that is still unanswered this long after the timeout was never going to be.
_GRACE_SECONDS = 3.0
_START_SECONDS = 60.0
_SEE_LOG = "See the run's log."
_PROBLEMS = {
    "scene_not_found": ("There is no scene {level}.", "Give its path, such as res://level.tscn."),
    "damaged_scene": ("Godot cannot load {level} as a scene.", _SEE_LOG),
    "invalid_adapter": ("{adapter} is not a script that extends a Node.", _SEE_LOG),
    "player_not_found": (
        "{level} has no 2D or 3D node that is the player{player}.",
        "Give --player its path from the scene's root.",
    ),
    "unknown_action": (
        "The project's Input Map cannot serve these actions: {detail}.",
        "Name four to move by (left, right, up, down), and check the spelling.",
    ),
    "no_controls": (
        "The player does not move by the usual input actions, and has no navigation agent.",
        "Name its actions with --actions, or write an adapter.",
    ),
    "side_on": (
        "The level seems to be seen from the side, and the ghost cannot plan jumps.",
        "Write an adapter with _steer and _walkable_points.",
    ),
    "no_map": (
        "The level has no navigation mesh, tile grid or static collider to chart.",
        "Add one, or write an adapter with _walkable_points.",
    ),
    "level_too_large": (
        "The level has over 100,000 cells.",
        "Give a larger --cell-size, or test it in parts.",
    ),
}


class Over(Exception):
    """The run has ended: the `timeout` has come, the game has `quit`, or a replay is `done`."""


class Event(NamedTuple):
    """What the game reported, or the body noticed."""

    kind: str
    subject: str
    amount: float
    enemy: str
    frame: int
    at: Point


@dataclass(frozen=True)
class Site:
    """Where runs are played. Setting `stop` cancels them."""

    godot: str
    project: Path
    env: Mapping[str, str] = field(default_factory=dict)
    stop: threading.Event = field(default_factory=threading.Event)


@dataclass(frozen=True)
class Showing:
    """A replay with a renderer: the file for each frame to keep, or the frame to `watch`."""

    shots: Mapping[int, Path] = field(default_factory=dict)
    watch: int = 0
    display: str | None = None


class Body:
    """Takes orders, and keeps what the answers say of the time, the player and the events."""

    def __init__(self, plan: Plan, site: Site, showing: Showing | None) -> None:
        self.plan = plan
        self.frame, self.rate = 0, 60
        self.at: Point = (0, 0, 0)
        self.presence = "gone"
        self.events: list[Event] = []
        self._site, self._showing = site, showing
        # The frame and the place after each order.
        self.course: list[tuple[int, Point]] = []
        self._began = time.monotonic()
        self._deadline = self._began + max(plan.timeout, _START_SECONDS)
        self._line: socket.socket
        self._process: subprocess.Popen[bytes]

    @property
    def seconds(self) -> float:
        """Game time since the run began."""
        return self.frame / self.rate

    @property
    def digest(self) -> str:
        """A hash of where the player was after each order."""
        return hashlib.sha256(repr(self.course).encode()).hexdigest()[:16]

    def problem(self, code: str, detail: str = "") -> ForbocError:
        """Return the error for a level that cannot be played."""
        cause, remedy = _PROBLEMS[code]
        player = f' at "{self.plan.player}"' if self.plan.player else ""
        names = {"level": self.plan.level, "adapter": self.plan.adapter, "player": player}
        return ForbocError(code, cause.format(**names, detail=detail), remedy)

    def do(self, order: str, *given: object) -> Any:
        """Have the body carry out `order`, and return its result."""
        if self._showing and self._showing.shots and self.frame >= max(self._showing.shots):
            raise Over("done")
        if time.monotonic() > self._deadline:
            raise Over("timeout")
        self._send({"do": order, "given": given})
        answer = self._receive()
        self.frame, self.rate, self.presence = answer["frame"], answer["rate"], answer["presence"]
        self.at = tuple(answer["at"])
        events = [Event(**each | {"at": tuple(each["at"])}) for each in answer["events"]]
        self.events += events
        self.course.append((self.frame, self.at))
        if answer["error"]:
            raise ForbocError("script_error", f"A script failed: {answer['error']}.", _SEE_LOG)
        if any(event.kind == "quit" for event in events):
            raise Over("quit")
        if answer["late"]:
            raise Over("timeout")
        return answer["result"]

    @contextmanager
    def alive(self, home: Path, log: IO[bytes]) -> Iterator[None]:
        """Run Godot, with `home` for the game's own files."""
        token = secrets.token_hex(16)
        with ExitStack() as sockets, ExitStack() as stack:
            door = sockets.enter_context(socket.create_server(("127.0.0.1", 0)))
            door.settimeout(_POLL_SECONDS)
            env = processes.apart(home) | dict(self._site.env)
            env["FORBOCAI_GHOST"] = f"{door.getsockname()[1]} {token}"
            env["FORBOCAI_SEED"] = str(self.plan.seed)
            if self._showing and self._showing.display:
                env["DISPLAY"] = self._showing.display
            self._process = stack.enter_context(processes.running(self._command(), env, log))
            # Godot kills itself when the second closes, should this process be killed first.
            self._line, _ = [sockets.enter_context(self._admit(door, token)) for _ in range(2)]
            self._deadline = self._began + self.plan.timeout
            self._send(self._orders())
            yield

    def _command(self) -> list[str | Path]:
        project = self._site.project.absolute()
        runner = (own_addon() or project / "addons" / "forbocai") / "ghost" / "runner.gd"
        options = ["--headless"]
        if self._showing:
            options = ["--windowed", "--disable-vsync", "--audio-driver", "Dummy"]
            if self._showing.display:
                options += ["--display-driver", "x11", "--rendering-driver", "opengl3"]
        options += ["--no-header", "--fixed-fps", "60"]
        return [self._site.godot, *options, "--path", project, "--script", runner]

    def _orders(self) -> dict[str, Any]:
        showing = self._showing or Showing()
        # A slow machine must not change what an agent does, and the core must be ours to end.
        settings: dict[str, Any] = {"forboc/limits/timeout_ms": 600_000}
        settings |= {"forboc/limits/deadline_ms": 0, "forboc/runtime/host": "child_process"}
        settings["forboc/larger_model"] = ""
        if self.plan.model is not None:
            settings["forboc/model"] = self.plan.model
        return self.plan.model_dump() | {
            "settings": settings,
            "shots": {str(frame): str(path) for frame, path in showing.shots.items()},
            "watch": showing.watch,
            "timeout": self._deadline - time.monotonic(),
        }

    def _admit(self, door: socket.socket, token: str) -> socket.socket:
        while True:
            self._check()
            with suppress(TimeoutError):
                line = door.accept()[0]
                line.settimeout(_GRACE_SECONDS)
                line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                said, _, protocol = line.recv(64).partition(b" ")
                if not secrets.compare_digest(said, token.encode()):
                    line.close()
                elif int(protocol) != PROTOCOL:
                    line.close()
                    cause = "The addon and the core are from different releases."
                    raise ForbocError("version_mismatch", cause, "Install the same one of both.")
                else:
                    line.settimeout(_POLL_SECONDS)
                    return line

    def _send(self, message: Mapping[str, Any]) -> None:
        text = json.dumps(message, ensure_ascii=False).encode(errors="replace")
        self._line.settimeout(_GRACE_SECONDS)
        # The next read finds out why, if it fails.
        with suppress(OSError):
            self._line.sendall(struct.pack("<I", len(text)) + text)
        self._line.settimeout(_POLL_SECONDS)

    def _receive(self) -> Any:
        parts = [b""]
        while not parts[-1].endswith(b"\n"):
            try:
                parts.append(self._line.recv(1 << 20))
            except (TimeoutError, ConnectionError):
                parts.append(b"")
            if not parts[-1]:
                self._check()
        if self._site.stop.is_set():
            raise cancelled()
        return json.loads(b"".join(parts), strict=False)

    def _check(self) -> None:
        if self._site.stop.is_set():
            raise cancelled()
        with suppress(subprocess.TimeoutExpired):
            cause = f"Godot stopped with status {self._process.wait(0.001)}."
            raise ForbocError("game_crashed", cause, _SEE_LOG)
        if time.monotonic() > self._deadline + _GRACE_SECONDS:
            cause = f"The game was stuck in one frame when its {self.plan.timeout:g} s were up."
            raise ForbocError("game_hung", cause, "Look for an endless loop, or allow more time.")
