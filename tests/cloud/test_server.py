"""The server's routes, keys, limits and credits, over real HTTP."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import apsw
import httpx2
import pytest
from serving import http, publish, serving

from forbocai_py import ForbocError, Law, World
from forbocai_py.server.store import Store

FLEE = Law(name="Hurt", when="hp < 15", action="FLEE", line="Only {hp} left!", duration=5)
HURT = {"lawSet": "hale", "observation": {"timestamp": 100, "context": {"hp": 9}}}


def test_an_observation_gets_directives(brain):
    game = brain.add_game(credits=5)
    publish(game, [FLEE, Law(name="Calm", when="hp > 50"), Law(when="hp.size() > 1")])
    answer = http(game, "play", "POST", "/v1/directives", HURT).json()
    constraints = {"law": "Hurt", "action": "FLEE", "line": "Only 9 left!"}
    assert answer["directives"] == [answer["directive"]]
    assert (answer["directive"]["constraints"], answer["directive"]["expiresAt"]) == (
        constraints,
        105,
    )
    assert [fault["code"] for fault in answer["faults"]] == ["condition_failed"]
    assert (answer["version"], answer["credits"], game.now().credits) == (1, 1, 4)


def test_health_and_openapi_need_no_key(brain):
    assert httpx2.get(f"{brain.url}/health").json() == {"status": "ok"}
    described = httpx2.get(f"{brain.url}/openapi.json").json()
    assert {"/v1/directives", "/v1/speech", "/v1/laws"} <= described["paths"].keys()
    assert "sets" in described["components"]["schemas"]["Release"]["properties"]
    assert "agentId" in described["components"]["schemas"]["Observation"]["properties"]


def test_versions_are_kept_and_rolled_back(brain):
    game = brain.add_game()
    publish(game, [FLEE])
    assert publish(game, [FLEE])["live"] == 1
    assert publish(game, [Law(action="ATTACK")])["live"] == 2

    def forced():
        answer = http(game, "play", "POST", "/v1/directives", HURT).json()
        return answer.get("code") or answer["directive"]["constraints"]["action"]

    def make_live(version):
        return http(game, "publish", "PUT", "/v1/laws/live", {"version": version})

    assert forced() == "ATTACK"
    assert [each["live"] for each in make_live(1).json()["versions"]] == [False, True]
    assert forced() == "FLEE"
    assert (make_live(7).status_code, forced()) == (404, "FLEE")
    assert (make_live(0).status_code, forced()) == (200, "unknown_law_set")
    assert publish(game, [FLEE])["live"] == 3
    old = http(game, "publish", "GET", "/v1/laws/1").json()
    assert old["sets"][0]["laws"] == [FLEE.to_dict()]


@pytest.mark.parametrize(
    ("sets", "said"),
    [
        ([{"name": "hale", "laws": [{"when": "hp = 3"}]}], "In the laws of hale"),
        ([{"name": "hale", "laws": [{"line": "{open('x')}"}]}], "not supported"),
        ([{"name": "hale", "laws": []}] * 2, "Two law sets"),
        ([{"name": "hale", "laws": [{"wen": "hp"}]}], "wen"),
    ],
)
def test_a_mistaken_release_changes_nothing(brain, sets, said):
    game = brain.add_game()
    response = http(game, "publish", "POST", "/v1/laws", {"sets": sets})
    assert (response.status_code, game.now().live) == (422, 0)
    assert said in response.json()["cause"]


def test_a_play_key_neither_publishes_nor_reaches_another_game(brain):
    ours, theirs = brain.add_game(), brain.add_game(credits=5)
    publish(theirs, [FLEE])
    for method, path, body in [
        ("POST", "/v1/laws", {"sets": []}),
        ("PUT", "/v1/laws/live", {"version": 0}),
        ("GET", "/v1/laws/1", None),
        ("GET", "/v1/account", None),
    ]:
        assert http(theirs, "play", method, path, body).status_code == 403
        assert http(theirs, "fai_publish_guess", method, path, body).status_code == 401
    named = HURT | {"observation": {"gameId": theirs.name}}
    assert http(ours, "play", "POST", "/v1/directives", named).status_code == 404
    assert http(ours, "play", "GET", "/v1/manifest").json()["sets"] == []
    assert http(ours, "publish", "GET", "/v1/laws/1").status_code == 404
    assert (theirs.now().live, theirs.now().credits) == (1, 5)
    stored = b"".join(file.read_bytes() for file in brain.database.parent.iterdir())
    assert theirs.name.encode() in stored
    assert not any(key[-32:].encode() in stored for key in (theirs.play, theirs.publish))


@pytest.mark.parametrize(
    ("content", "status"),
    [
        (b"", 422),
        (b"{", 422),
        (b"[]", 422),
        (b"\xff\xfe\xfd", 400),
        (b"[" * 100_000, 400),
        (b'{"lawSet": "\\ud800", "observation": {}}', 422),
        (b'{"lawSet": "hale", "observation": {}, "\\ud800": 1}', 422),
        (b'{"lawSet": "hale", "observation": {"timestamp": NaN}}', 422),
        (b'{"lawSet": "hale", "observation": {}, "version": 1e30}', 422),
        (b'{"lawSet": "hale", "observation": {}, "self": 1}', 422),
        (b'{"lawSet": "hale", "observation": {}, "mostCredits": 0}', 409),
        (
            b'{"lawSet": "hale", "observation": {}, "state": %s}'
            % (b'{"a":' * 40 + b"1" + b"}" * 40),
            413,
        ),
        (b" " * 300_000, 413),
        ([b" " * 100_000] * 3, 413),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_bad_request_is_refused_and_costs_nothing(brain, content, status):
    game = brain.add_game(credits=5)
    publish(game, [FLEE])
    content = iter(content) if isinstance(content, list) else content
    kind = {"Content-Type": "application/json"}
    response = http(game, "play", "POST", "/v1/directives", content=content, headers=kind)
    assert (response.status_code, game.now().credits) == (status, 5), response.text
    assert response.json().keys() >= {"code", "cause", "remedy"}


def test_only_a_publisher_may_send_much(brain):
    game = brain.add_game()
    sets = [{"name": f"npc {n}", "laws": [{"directive": "x" * 4000}]} for n in range(200)]
    assert http(game, "play", "POST", "/v1/laws", {"sets": sets}).status_code == 413
    assert http(game, "publish", "POST", "/v1/laws", {"sets": sets}).status_code == 200


def test_the_rate_is_limited_but_not_for_health(tmp_path):
    with serving(tmp_path, "--rate", 3) as brain:
        game = brain.add_game()
        answers = [http(game, "play", "GET", "/v1/manifest") for _ in range(4)]
        assert [answer.status_code for answer in answers] == [200, 200, 200, 429]
        assert 0 < int(answers[-1].headers["Retry-After"]) <= 60
        assert http(game, "play", "GET", "/health").status_code == 200
        proxied = {"X-Forwarded-For": "192.0.2.1"}
        assert http(game, "play", "GET", "/v1/manifest", headers=proxied).status_code == 200


def test_credits_are_never_overdrawn_and_a_retry_is_charged_once_across_a_kill(tmp_path):
    with serving(tmp_path) as brain, ThreadPoolExecutor(16) as pool:
        game = brain.add_game(credits=30)
        publish(game, [FLEE])

        def ask(number):
            return http(game, "play", "POST", "/v1/directives", HURT | {"id": str(number)})

        assert {answer.status_code for answer in pool.map(ask, range(20))} == {200}
        brain.kill()
        brain.start()
        assert {answer.status_code for answer in pool.map(ask, range(20))} == {200}
        assert game.now().credits == 10
        other = HURT | {"id": "0", "state": {"hp": 1}}
        assert http(game, "play", "POST", "/v1/directives", other).status_code == 200
        statuses = [answer.status_code for answer in pool.map(ask, range(20, 60))]
        assert (statuses.count(200), statuses.count(402)) == (9, 31)
        assert (game.now().credits, game.now().spent) == (0, 30)


def test_old_charges_are_cleared(tmp_path):
    with closing(Store(tmp_path / "cloud.db")) as store:
        game = store.add_game("game", metered=False)
        for call in (b"a", b"b"):
            store.charge(game, 1, call)
        with store.transaction() as connection:
            connection.execute("UPDATE charges SET charged_at = 0")
            store.charge(game, 1, b"c")
            assert connection.execute("SELECT count(*) FROM charges").get == 1


@pytest.mark.parametrize("kind", ["text", "save", "newer"])
def test_another_file_is_refused_and_left_untouched(tmp_path, kind):
    path = tmp_path / "cloud.db"
    if kind == "text":
        path.write_text(json.dumps(HURT) * 20)
    elif kind == "save":
        World(path).close()
    else:
        Store(path).close()
        with closing(apsw.Connection(str(path))) as connection:
            connection.pragma("user_version", 99)
    before = path.read_bytes()
    with pytest.raises(ForbocError, match="newer_database" if kind == "newer" else "damaged_data"):
        Store(path)
    assert path.read_bytes() == before
