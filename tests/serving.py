"""A real `forbocai serve` on loopback."""

import functools
import os
import subprocess
import sys
from contextlib import closing, contextmanager
from types import SimpleNamespace

import httpx2

from forbocai_py.server.store import Store


class Served:
    """`url` is its address. `log()` is what it has written to stderr."""

    def __init__(self, folder, options, environment):
        self.database = folder / "cloud.db"
        self._log = folder / "server.log"
        self._options = [str(option) for option in options]
        self._environment = os.environ | environment
        self.url = "http://127.0.0.1:0"
        self.start()

    def start(self):
        """Start it, on the port that it had before."""
        command = [sys.executable, "-m", "forbocai_py", "serve", "--database", self.database]
        command += ["--port", self.url.rpartition(":")[2], *self._options]
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=log, text=True, env=self._environment
            )
        line = self.process.stdout.readline()
        assert line.startswith("Listening on http://127.0.0.1:"), self.log()
        self.url = line.split()[-1]

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def log(self):
        return self._log.read_text()

    def store(self):
        return closing(Store(self.database))

    def add_game(self, name=None, credits=None):
        """Return a new game's `name`, its `play` and `publish` keys, and a way to get it `now`."""
        with self.store() as store:
            name = name or f"game-{len(store.games())}"
            game = store.add_game(name, metered=credits is not None)
            if credits:
                store.pay(game, f"start {name}", credits)
            keys = {role: store.new_key(game, role) for role in ("play", "publish")}

        def now():
            with self.store() as store:
                return store.game(name)

        return SimpleNamespace(name=name, url=self.url, now=now, **keys)


@contextmanager
def serving(folder, *options, **environment):
    folder.mkdir(parents=True, exist_ok=True)
    served = Served(folder, options, environment)
    try:
        yield served
    finally:
        if served.process.returncode is None:
            served.kill()


@functools.cache
def _client():
    return httpx2.Client(timeout=60)


def http(game, role, method, path, body=None, **options):
    """Send a request with the game's key for `role`, or with `role` itself as the key."""
    headers = {"Authorization": f"Bearer {getattr(game, role, role)}"} | options.pop("headers", {})
    return _client().request(method, game.url + path, json=body, headers=headers, **options)


def publish(game, laws, name="hale"):
    sets = [{"name": name, "laws": [law.to_dict() for law in laws]}]
    response = http(game, "publish", "POST", "/v1/laws", {"sets": sets})
    assert response.status_code == 200, response.text
    return response.json()
