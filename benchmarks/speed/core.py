"""Our core, started and spoken to as Godot does it."""

import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from forbocai_py.cortex.catalogue import DEFAULT_EMBEDDING_MODEL
from forbocai_py.cortex.library import model_file
from forbocai_py.protocol import PROTOCOL

from . import tavern

CONTEXT = {"purse": 10}
_KEY_SECONDS = 0.2
_ALL_CORES = """
import os
from forbocai_py.cortex import runtime, threads
runtime.default_threads, threads.spare_a_core = os.cpu_count, lambda game: None
"""


def file_of(model: str = DEFAULT_EMBEDDING_MODEL) -> Path:
    """Return a model's GGUF file, which all contestants use."""
    return model_file(model, lambda _step: None)


@dataclass
class Heard:
    """When a request's action and each piece of its text came, in seconds after it was sent."""

    action: float = 0.0
    words: list[float] = field(default_factory=list)
    result: Any = None


class Core:
    """Its timeout is long, so that no prompt is shortened."""

    def __init__(self, process: psutil.Popen) -> None:
        self.process = process
        self._keys = map(str, itertools.count())

    def send(self, method: str, params: dict[str, Any], **more: str) -> None:
        """Send one message."""
        message = json.dumps({"method": method, "params": params, **more})
        print(message, file=self.process.stdin, flush=True)

    def ask(self, method: str, *requests: dict[str, Any]) -> list[Heard]:
        """Send `requests` together, and wait for them all."""
        heard: dict[str, Heard] = defaultdict(Heard)
        sent = {next(self._keys): params for params in requests}
        began, waiting = time.perf_counter(), set(sent)
        for key, params in sent.items():
            self.send(method, params | {"turn": key, "key": key}, id=key)
        while waiting:
            message = json.loads(self.process.stdout.readline())
            now, news = time.perf_counter() - began, message.get("params", {})
            result = message.get("result") or {}
            if "error" in message or message.get("method") == "failed" or result.get("error"):
                raise RuntimeError(message)
            if message.get("method") == "propose":
                heard[news["turn"]].action = now
                self.send("commit", news | {"agent": sent[news["turn"]]["agent"]})
            elif message.get("method") == "words":
                heard[news["turn"]].words.append(now)
            elif "id" in message:
                heard[message["id"]].result = result
                waiting.remove(message["id"])
        return [heard[key] for key in sent]

    def open_tavern(self) -> None:
        """Add the four NPCs."""
        specs = ({"agent": name, "spec": tavern.spec(name), "bridge": {}} for name in tavern.NAMES)
        self.ask("attach", *specs)

    def give_memories(self) -> None:
        """Have each NPC remember all six."""
        for name, (text, importance) in itertools.product(tavern.NAMES, tavern.MEMORIES):
            memory = {"text": text, "type": "experience", "importance": importance}
            self.ask("remember", {"agent": name, **memory})

    def turn(self, name: str, line: str) -> Heard:
        """Play a whole turn."""
        return self.ask("turn", {"agent": name, "kind": "line", "input": line, "context": CONTEXT})[
            0
        ]

    def typed_turn(self, name: str, line: str) -> Heard:
        """Type `line` at five keys a second, and send it with the last key."""
        for text in tavern.keystrokes(line):
            time.sleep(_KEY_SECONDS)
            self.send("anticipate", {"agent": name, "text": text, "context": CONTEXT})
        return self.turn(name, line)

    def rest(self) -> None:
        """Wait until the core has done what it does while the player reads."""
        while self.process.cpu_percent(0.2) > 10:
            pass


@contextmanager
def started(
    model: Path, threads: int = 0, cache: Path | None = None, *, all_cores: bool = False
) -> Iterator[Core]:
    """Start a core with an empty world. With `all_cores`, its default leaves the game none."""
    program = _ALL_CORES * all_cores + "import forbocai_py.host.__main__"
    with (
        tempfile.TemporaryDirectory() as home,
        psutil.Popen(
            [sys.executable, "-c", program, str(os.getpid()), "game"],
            env=os.environ | ({"FORBOCAI_CACHE": str(cache)} if cache else {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        ) as process,
    ):
        core = Core(process)
        world = {"home": home, "database": "", "autosave": False, "dayLength": 1200}
        models = {"model": str(model), "embeddingModel": str(file_of()), "fetching": "never"}
        settings = {"settings": {"timeoutMs": 600_000, "threads": threads}, "usage": {}}
        core.ask("start", {"protocol": PROTOCOL, "traced": False, **world, **models, **settings})
        try:
            yield core
        finally:
            core.send("shutdown", {})
