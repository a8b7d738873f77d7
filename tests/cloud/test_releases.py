"""The server goes on answering while it works on a release."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from types import SimpleNamespace

import pytest
from serving import http, publish

from forbocai_py import Law
from forbocai_py.cloud.contract import LawSet
from forbocai_py.server.app import create_app, server_for
from forbocai_py.server.options import Options
from forbocai_py.server.store import Store

LAWS = [Law(when="hp < 15", action="FLEE")]
RELEASE = {"sets": [{"name": "hale", "laws": [law.to_dict() for law in LAWS]}]}


@contextmanager
def served(store):
    """Serve in this process, so that a test can hold up the work on a release."""
    server = server_for(create_app(store, Options()))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join(60)


def added(store, name, url):
    game = store.add_game(name, metered=False)
    return SimpleNamespace(url=url, **{r: store.new_key(game, r) for r in ("play", "publish")})


@pytest.mark.parametrize(
    "slow",
    [
        ("publish", "POST", "/v1/laws", RELEASE),
        ("publish", "PUT", "/v1/laws/live", {"version": 1}),
        ("play", "GET", "/v1/manifest"),
        ("play", "POST", "/v1/directives", {"lawSet": "hale", "observation": {}}),
    ],
    ids=lambda slow: slow[2],
)
def test_other_games_are_served_while_a_release_is_parsed(slow, tmp_path, monkeypatch):
    began, may_end, parse = threading.Event(), threading.Event(), LawSet.__init__

    def held(self, **fields):
        began.set()
        assert may_end.wait(120)
        parse(self, **fields)

    with closing(Store(tmp_path / "cloud.db")) as store:
        with served(store) as url:
            publish(big := added(store, "big", url), LAWS)
        monkeypatch.setattr(LawSet, "__init__", held)
        with served(store) as big.url, ThreadPoolExecutor(1) as pool:
            other, asking = added(store, "other", big.url), pool.submit(http, big, *slow)
            try:
                assert began.wait(60)
                assert http(other, "play", "GET", "/v1/manifest").json()["sets"] == []
                assert not asking.done()
            finally:
                may_end.set()
            assert asking.result().status_code == 200


@pytest.mark.parametrize("content", [b"", b"[]", b"\xff", b"[" * 100_000], ids=len)
def test_a_release_that_is_not_one_is_refused(brain, content):
    answer = http(brain.add_game(), "publish", "POST", "/v1/laws", content=content)
    assert (answer.status_code, answer.json()["code"]) == (422, "invalid_input")
