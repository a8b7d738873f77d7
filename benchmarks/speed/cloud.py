"""Two hundred clients at once on a real `forbocai serve`, which is also killed under them."""

import asyncio
import itertools
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from forbocai_py import Agent, Cloud, Law
from forbocai_py.cloud.contract import LawSet, Release
from forbocai_py.server.releases import Releases
from forbocai_py.server.store import Store

_CLIENTS = 200
_SECONDS = 15
_KILLS = 3
_CREDITS = 10**7
_CONTEXT = {"hp": 40, "attacked": True, "attackerId": "player"}
_ids = itertools.count()


@dataclass
class _Server:
    database: Path
    port: int = 0

    def start(self) -> None:
        command = [sys.executable, "-m", "forbocai_py", "serve", "--database", str(self.database)]
        command += ["--port", str(self.port), "--rate", str(10**9)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        assert self.process.stdout
        self.port = int(self.process.stdout.readline().rpartition(":")[2])

    def kill(self) -> None:
        self.process.kill()
        self.process.communicate()


@dataclass
class _Load:
    """Clients on bare sockets, as an HTTP library would cost more than the server does."""

    port: int
    request: Callable[[], bytes]
    pause: float = 0
    times: list[float] = field(default_factory=list)
    errors: int = 0
    resent: int = 0

    async def run(self, seconds: float) -> float:
        began = time.monotonic()
        await asyncio.gather(*(self._client(n, began + seconds) for n in range(_CLIENTS)))
        return len(self.times) / (time.monotonic() - began)

    async def _client(self, number: int, end: float) -> None:
        await asyncio.sleep(self.pause * number / _CLIENTS)
        unanswered = b""
        while unanswered or time.monotonic() < end:
            try:
                reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
                with closing(writer):
                    self.resent += bool(unanswered)
                    while unanswered or time.monotonic() < end:
                        unanswered = unanswered or self.request()
                        began = time.monotonic()
                        writer.write(unanswered)
                        head = await reader.readuntil(b"\r\n\r\n")
                        await reader.readexactly(int(re.findall(rb"length: (\d+)", head)[0]))
                        unanswered = b""
                        self.times.append(time.monotonic() - began)
                        self.errors += not head.startswith(b"HTTP/1.1 200")
                        await asyncio.sleep(self.pause)
            except (OSError, EOFError):
                await asyncio.sleep(0.1)


def _inquiry(key: str) -> bytes:
    body = json.dumps(
        {"lawSet": "hale", "observation": {"context": _CONTEXT}, "id": str(next(_ids))}
    )
    head = f"POST /v1/directives HTTP/1.1\r\nHost: here\r\nAuthorization: Bearer {key}\r\n"
    head += f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
    return (head + body).encode()


async def _with_kills(load: _Load, server: _Server) -> float:
    running = asyncio.create_task(load.run(_SECONDS))
    for _ in range(_KILLS):
        await asyncio.sleep(_SECONDS / (_KILLS + 2))
        await asyncio.to_thread(server.kill)
        await asyncio.to_thread(server.start)
    return await running


def _decisions(port: int, key: str) -> None:
    with Cloud(f"http://127.0.0.1:{port}", key, timeout_ms=1000) as cloud:
        own = Agent.create(laws=Law.preset())
        agents = {"own": own, "published": Agent.create(id="hale", cloud=cloud)}
        times: dict[str, list[float]] = {name: [] for name in agents}
        for _round, (name, agent) in itertools.product(range(300), agents.items()):
            times[name].append(agent.decide("Hello", _CONTEXT).thought.timings["decide"])
    for name, found in times.items():
        print(f"A decision by {name} laws: {statistics.median(found):.2f} ms")


def measure() -> None:
    """Print each load's figures, and the credits that were charged for it."""
    with tempfile.TemporaryDirectory() as folder, closing(Store(Path(folder, "cloud.db"))) as store:
        game, server = store.add_game("bench", metered=True), _Server(Path(folder, "cloud.db"))
        store.pay(game, "start", _CREDITS)
        Releases(store).publish(game, Release(sets=[LawSet(name="hale", laws=Law.preset())]))
        key = store.new_key(game, "play")
        server.start()
        try:
            health = b"GET /health HTTP/1.1\r\nHost: here\r\n\r\n"
            asyncio.run(_Load(server.port, lambda: health).run(2))
            loads = {
                "health": _Load(server.port, lambda: health),
                "directives": _Load(server.port, lambda: _inquiry(key)),
                "one a second": _Load(server.port, lambda: _inquiry(key), pause=1),
                "killed": _Load(server.port, lambda: _inquiry(key)),
            }
            for name, load in loads.items():
                before = store.game(game.name).credits
                run = _with_kills(load, server) if name == "killed" else load.run(_SECONDS)
                rate, cuts = asyncio.run(run), statistics.quantiles(load.times, n=100)
                print(
                    f"{name:13} {rate:6.0f}/s  p50 {cuts[49] * 1000:5.1f} ms  "
                    f"p99 {cuts[98] * 1000:6.1f} ms  errors {load.errors}  resent {load.resent}  "
                    f"answers {len(load.times)}  credits {before - store.game(game.name).credits}"
                )
            _decisions(server.port, key)
        finally:
            server.kill()
