import io
import json
import queue
from types import SimpleNamespace

from forbocai_py.host import rpc
from forbocai_py.host.rpc import Server


def test_a_bad_message_gets_an_error_and_the_next_is_served():
    lines = [
        b"not json",
        b"[" * 100_000,
        b'{"id": 1, "method": "nothing"}',
        b'{"id": 2, "method": "divide", "params": {"by": 0}}',
        b'{"id": 3, "method": "divide", "params": {"by": 2}}',
    ]
    output = io.BytesIO()
    Server(output).serve(io.BytesIO(b"\n".join(lines)), {"divide": lambda p: 6 // p["by"]})
    answers = [json.loads(line) for line in output.getvalue().splitlines()]
    assert [answer["error"]["code"] for answer in answers[:4]] == [-32700, -32700, -32601, -32000]
    assert answers[3]["error"]["data"] == {"code": "internal_error"}
    assert answers[4] == {"jsonrpc": "2.0", "id": 3, "result": 3}


def test_a_long_method_shows_that_it_is_alive(monkeypatch):
    monkeypatch.setattr(rpc, "_PULSE_SECONDS", 0.001)
    lines = queue.SimpleQueue()
    with Server(SimpleNamespace(write=lines.put, flush=lambda: None)).working():
        assert json.loads(lines.get(timeout=60))["method"] == "working"


def test_an_unexpected_error_that_no_call_waits_for_is_told_to_the_game():
    output = io.BytesIO()
    server = Server(output)
    server.serve(io.BytesIO(b'{"method": "divide"}'), {"divide": lambda _params: 1 // 0})
    with server.reporting():
        raise KeyError("lost")
    told = [json.loads(line) for line in output.getvalue().splitlines()]
    found = [(each["method"], each["params"]["code"]) for each in told]
    assert found == [("failed", "internal_error")] * 2
