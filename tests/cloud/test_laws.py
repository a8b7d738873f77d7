"""Agents whose laws a real server runs."""

import asyncio
import json
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from serving import http, publish, serving

from forbocai_py import Bridge, Cloud, ForbocError, Law, Rule, World
from forbocai_py.cloud.link import Link
from forbocai_py.host.cloud import connect
from forbocai_py.logic import laws
from forbocai_py.logic.facts import Facts
from forbocai_py.turn.cue import Cue
from forbocai_py.turn.queue import TurnQueue
from forbocai_py.turn.remote import Matter

SHIPPED = [Law(name="Shipped", when="hp < 15", action="FLEE")]
PUBLISHED = [Law(name="Published", when="hp < 15", action="ATTACK", line="At {hp}, I fight!")]

keys = st.sampled_from(["hp", "foe", "bag", "speaker", "event", "worldState", "agentState"])
values = st.recursive(
    st.one_of(st.none(), st.booleans(), st.integers(-2, 20), st.sampled_from([0.5, "hp", "é{x}"])),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=5,
)
data = st.dictionaries(keys, values, max_size=6)
paths = st.builds(
    lambda start, rest: start + ".".join(rest),
    st.sampled_from(["", "", "", "state.", "context.", "event."]),
    st.lists(keys, min_size=1, max_size=2),
)
shapes = ["{}", "not {}", "{} < 15", "{} > {}", "{} or {}", "{}.has('hp')", "{}[{}]", "len(state)"]
conditions = st.builds(str.format, st.sampled_from([*shapes, "not {} and {}"]), paths, paths)
lines = st.just("") | paths.map("It is {{{}}}.".format)
law_lists = st.lists(
    st.builds(
        Law,
        name=st.sampled_from(["", "A", "B", "A (2)"]),
        when=conditions | st.just(""),
        directive=lines,
        line=lines,
        exact=st.booleans(),
        action=st.sampled_from(["", "", "FLEE", "OPEN"]),
        target=paths | st.just(""),
        allowed_actions=st.lists(st.sampled_from(["FLEE", "OPEN"]), unique=True),
        priority=st.sampled_from(["high", "normal", "low"]),
        duration=st.sampled_from([0, 1.5, 60]),
    ),
    min_size=1,
    max_size=5,
)


def test_the_server_and_the_device_give_the_same_rulings(brain, guard):
    game = brain.add_game()
    publish(game, [])
    agent, notes = guard(game, laws=[]), []

    @settings(max_examples=120)
    @given(law_lists, st.lists(st.tuples(data, data, st.none() | data), min_size=1, max_size=3))
    def compare(published, turns):
        publish(game, published)
        standing = []
        for now, (state, context, event) in enumerate(turns):
            cue = Cue("line") if event is None else Cue.observed({"data": event | {"what": "x"}})
            here, there = (Facts(state, context, **cue.own_facts) for _ in range(2))
            mind, ticket = agent._mind, TurnQueue().join("turn")
            matter = Matter(mind.spec, mind.runtime, cue, ticket, notes.append)
            lawgiver = agent.cloud._laws.lawgiver(matter, there, now)
            local = laws.rule(published, standing, here, now)
            remote = lawgiver(there, standing, now)
            assert "of the published laws" in notes.pop()
            assert (remote.directive, remote.standing) == (local.directive, local.standing)
            assert [f.message for f in remote.faults] == [f.message for f in local.faults]
            assert set(there.watches) == set(here.watches)
            standing = local.standing

    compare()


def test_a_published_law_changes_a_running_game_and_is_rolled_back(brain, guard):
    game = brain.add_game(credits=10)
    publish(game, PUBLISHED)
    agent = guard(game, laws=SHIPPED, local=None)
    reply = agent.process("Hello", {"hp": 9})
    assert (reply.action.type, reply.dialogue) == ("ATTACK", "At 9, I fight!")
    assert "Used version 1 of the published laws" in str(reply.thought)
    assert reply.thought.facts["hp"] == "9"
    publish(game, [Law(when="event.loud and noise > 3", action="MOVE")])
    assert agent.observe({"data": {"loud": True}, "context": {"noise": 4}}).action.type == "MOVE"
    http(game, "publish", "PUT", "/v1/laws/live", {"version": 0})
    assert agent.process("Hello", {"hp": 9}).action.type == "FLEE"
    usage = agent.cortex.usage()
    assert (usage.cloud.calls, usage.cloud.credits, game.now().spent) == (2, 2, 2)
    assert usage.agents["hale"].cloud == usage.cloud
    assert list(agent.changes.queue) == [("laws", "online", "")]


@pytest.mark.parametrize(
    ("name", "options", "forced"),
    [
        ("Hale", {"id": "guard 7"}, "ATTACK"),
        ("watch", {"law_set": "watch"}, "ATTACK"),
        ("hale", {"law_set": "watch"}, "FLEE"),
        ("hale", {"locale": "en_GB"}, "ATTACK"),
        ("hale", {"locale": "fr"}, "FLEE"),
    ],
)
def test_which_set_an_agent_gets(brain, guard, name, options, forced):
    game = brain.add_game()
    publish(game, PUBLISHED, name)
    assert guard(game, laws=SHIPPED, **options).decide("Hi", {"hp": 9}).action.type == forced
    assert game.now().spent == (forced == "ATTACK")


def test_only_the_keys_that_the_laws_read_leave_the_device(brain, guard, monkeypatch):
    game, sent, request = brain.add_game(), [], Link.request
    publish(game, [Law(when="player.hp < 5 and fear > 1 or event.loud", line="{town}")])

    def record(link, method, path, body, seconds):
        sent.append(body)
        return request(link, method, path, body, seconds)

    monkeypatch.setattr(Link, "request", record)
    agent = guard(game, initial_state={"fear": 3, "diary": "secret"})
    context = {"player": {"hp": 1, "name": "secret"}, "worldState": {"town": "Ely", "x": "secret"}}
    agent.process("My secret", context)
    agent.observe({"loud": True, "description": "secret"})
    line, event = filter(None, sent)
    assert line["observation"]["context"] == {"player": {"hp": 1}, "worldState": {"town": "Ely"}}
    assert (line["state"], event["observation"]["data"]) == ({"fear": 3}, {"loud": True})
    assert "secret" not in json.dumps(sent)


def test_the_bridge_judges_what_a_published_law_forces(brain, guard):
    game = brain.add_game()
    publish(game, PUBLISHED)
    bridge = Bridge([Rule(actions=["ATTACK"], require="armed", reason="UNARMED")])
    reply = guard(game, bridge=bridge).process("Hello", {"hp": 9, "armed": False})
    assert (reply.action.type, reply.rejection.reason) == ("IDLE", "UNARMED")


@pytest.mark.parametrize(("change", "forced", "calls"), [("hp", "SPEAK", 2), ("coin", "IDLE", 1)])
def test_a_changed_world_is_sent_again_only_if_the_laws_read_it(
    brain, guard, change, forced, calls
):
    game = brain.add_game()
    publish(game, PUBLISHED)
    agent = guard(game, bridge=Bridge([Rule(actions=["ATTACK"], require="coin < 15")]))
    contexts = iter([{"hp": 9, "coin": 9}])
    agent.context_provider = lambda: next(contexts, {"hp": 9, "coin": 9, change: 50})
    assert (agent.process("Hello").action.type, game.now().spent) == (forced, calls)


def test_an_unpaid_game_uses_its_own_laws_until_it_has_credits(brain, guard, eventually):
    game = brain.add_game(credits=1)
    publish(game, PUBLISHED)
    agent = guard(game, laws=SHIPPED)
    replies = [agent.process("Hello", {"hp": 9}) for _ in range(3)]
    assert [(r.action.type, r.error) for r in replies] == [("ATTACK", None)] + [("FLEE", None)] * 2
    assert "credits are used up" in str(replies[-1].thought)
    with brain.store() as store:
        store.pay(game.now(), f"more for {game.name}", 5)
    eventually(lambda: agent.cloud.status() == "online")
    assert agent.process("Hello", {"hp": 9}).action.type == "ATTACK"
    assert [change[1] for change in agent.changes.queue] == ["online", "unpaid", "online"]
    assert agent.cortex.usage().cloud.credits == game.now().spent == 2


def test_the_credit_limit_holds_for_agents_that_ask_at_once(brain, guard):
    game = brain.add_game()
    publish(game, PUBLISHED, "watch")
    first = guard(game, laws=SHIPPED, law_set="watch", limits={"credit_limit": 5})
    crowd = [
        first.create(first.cortex, laws=SHIPPED, cloud=first.cloud, law_set="watch")
        for _ in range(12)
    ]
    with ThreadPoolExecutor(12) as pool:
        done = [r.action.type for r in pool.map(lambda a: a.decide("Hi", {"hp": 9}), crowd)]
    assert (done.count("ATTACK"), done.count("FLEE"), game.now().spent) == (5, 7, 5)
    assert first.decide("Hi", {"hp": 9}).action.type == "FLEE"
    assert first.cloud.status() == "limit"
    first.cortex.credit_limit = None
    assert first.decide("Hi", {"hp": 9}).action.type == "ATTACK"


def test_a_slow_or_dead_server_means_local_laws_until_it_is_back(tmp_path, guard, eventually):
    with serving(tmp_path) as brain:
        game = brain.add_game()
        publish(game, [*PUBLISHED, Law(name="Grudge", when="hit", action="MOVE", duration=30)])
        world = World()
        world.game_time = 0
        agent = guard(game, laws=SHIPPED, world=world)

        def forced(**context):
            return agent.process("Hello", context).action.type

        assert forced(hit=True) == "MOVE"
        process = psutil.Process(brain.process.pid)
        process.suspend()
        agent.cloud._laws.seconds = 0.05
        assert forced() == "MOVE"
        world.game_time = 31
        assert (forced(hp=9), agent.cloud.status()) == ("FLEE", "slow")
        process.resume()
        agent.cloud._laws.seconds = 60
        eventually(lambda: agent.cortex.usage().cloud.credits == game.now().spent == 2)
        eventually(lambda: forced(hp=9) == "ATTACK")
        brain.kill()
        assert (forced(hp=9), agent.cloud.status()) == ("FLEE", "unreachable")
        brain.start()
        eventually(lambda: forced(hp=9) == "ATTACK")
        statuses = [change[1] for change in agent.changes.queue]
        assert statuses == ["online", "slow", "online", "unreachable", "online"]


def test_a_silent_server_is_given_half_of_the_turn_and_a_turn_can_be_cancelled(guard, eventually):
    with socket.create_server(("127.0.0.1", 0)) as silent, ThreadPoolExecutor() as pool:
        game = SimpleNamespace(url=f"http://127.0.0.1:{silent.getsockname()[1]}", play="key")
        hasty = guard(game, laws=SHIPPED, local=None, limits={"deadline_ms": 100})
        assert hasty.process("Hello", {"hp": 9}).action.type == "FLEE"
        # The first reading of the manifest has not given up yet.
        assert not hasty.cloud._laws.directory._reading.done()
        assert hasty.changes.get()[:2] == ("laws", "slow")
        patient = guard(game, laws=SHIPPED)
        turn = pool.submit(patient.process, "Hello", {"hp": 9})
        eventually(patient._mind.queue.pending)
        patient.cancel()
        assert (turn.result().error, turn.result().action.type) == ("cancelled", "IDLE")


MANIFEST = {"version": 1, "directivePrice": 1, "speechPrice": None, "paid": True, "later": 1}
MANIFEST["sets"] = [{"name": "hale", "locale": "en", "laws": ["A"], "reads": []}]
RULINGS = {"version": 1, "directive": None, "faults": [], "watches": [], "credits": 1}


@pytest.mark.parametrize(
    ("status", "answer"),
    [
        (200, "<html>Sign in to the hotel's network</html>"),
        (502, "Bad Gateway"),
        (200, "[" * 100_000),
        (200, RULINGS),
        (200, RULINGS | {"directives": [{"constraints": {"law": "A", "allowedActions": 3}}]}),
        (200, RULINGS | {"directives": [{"constraints": {"law": "A", "exact": True}}]}),
        (200, RULINGS | {"directives": [{"constraints": {"law": []}}]}),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_strange_answer_means_local_laws(guard, status, answer):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self, status=200, answer=MANIFEST):
            self.send_response(status)
            self.end_headers()
            self.wfile.write((answer if isinstance(answer, str) else json.dumps(answer)).encode())

        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.do_GET(status, answer)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as strange:
        threading.Thread(target=strange.serve_forever, args=[0.01], daemon=True).start()
        game = SimpleNamespace(url=f"http://127.0.0.1:{strange.server_port}/v1/", play=" key\n")
        agent = guard(game, laws=SHIPPED)
        reply = agent.process("Hello", {"hp": 9})
        strange.shutdown()
    assert (reply.action.type, reply.error) == ("FLEE", None)
    assert ("laws", "unreachable") in [change[:2] for change in agent.changes.queue]


def test_wrong_settings_are_named_and_a_closed_cloud_leaves_agents_playing(brain, guard):
    game = brain.add_game()
    for url, key, said in [
        ("127.0.0.1:8080", game.play, "not a web address"),
        ("http://127.0.0.1:99999", game.play, "not a web address"),
        (game.url, "", "key is missing"),
        (game.url, "a\r\nb: c", "stray"),
        (game.url, game.publish, "must not hold the publish key"),
    ]:
        with pytest.raises(ForbocError, match=said):
            Cloud(url, key)
    game.play = "fai_play_revoked"
    agent = guard(game, laws=SHIPPED, speech="all_agents")
    assert agent.changes.get(timeout=60)[:2] == ("laws", "refused")
    agent.cloud.speech_consent = True
    agent.cloud.close()
    reply = agent.process("Hello", {"hp": 9})
    assert (reply.action.type, reply.dialogue, reply.error) == ("FLEE", "Local words.", None)


def test_turns_that_queue_ask_at_the_same_time(brain, guard, monkeypatch):
    game, request, together = brain.add_game(), Link.request, asyncio.Barrier(8)
    publish(game, PUBLISHED)

    async def held_until_all_have_asked(link, method, *rest):
        if method == "POST":
            await together.wait()
        return await request(link, method, *rest)

    monkeypatch.setattr(Link, "request", held_until_all_have_asked)
    agent = guard(game, laws=SHIPPED, local=None)
    with ThreadPoolExecutor(8) as pool:
        replies = pool.map(agent.observe, [{"data": {"n": 1}, "context": {"hp": 9}}] * 8)
    assert ([reply.action.type for reply in replies], game.now().spent) == (["ATTACK"] * 8, 8)


def test_one_oversized_request_leaves_later_turns_their_published_laws(brain, guard):
    game = brain.add_game()
    publish(game, [Law(when="diary", action="ATTACK")])
    agent = guard(game, laws=[])
    done = [agent.decide("Hi", {"diary": "x" * size}).action.type for size in (300_000, 1)]
    assert done == ["SPEAK", "ATTACK"]


@pytest.mark.parametrize("proxy", ["socks5://127.0.0.1:1", "socks://127.0.0.1:1"])
def test_a_proxy_that_cannot_be_used_leaves_the_game_as_it_shipped(brain, monkeypatch, proxy):
    monkeypatch.setenv("all_proxy", proxy)
    monkeypatch.delenv("no_proxy", raising=False)
    monkeypatch.setitem(sys.modules, "socksio", None)
    told = []
    game = SimpleNamespace(notify=lambda _method, **news: told.append(news))
    given = {"apiUrl": brain.url, "apiKey": "key", "timeoutMs": 1, "speech": "off"}
    assert connect(game, given) is None
    assert (told[-1]["status"], "ALL_PROXY" in told[-1]["message"]) == ("unreachable", True)
