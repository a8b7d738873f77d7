"""The core as Godot starts it: a child process, spoken to through its standard streams."""

import json
import os
import subprocess
import sys

import pytest
from piping import starting

from forbocai_py.protocol import PROTOCOL

GUARD = {
    "persona": {"description": "A stern guard."},
    "addsToLines": True,
    "initialState": {"opened": 0},
    "actions": [
        {
            "type": "OPEN",
            "examples": ["Let me through"],
            "effects": ["opened += 1"],
            "line": "Go on.",
        }
    ],
}


class Core(subprocess.Popen):
    def __init__(self):
        arguments = ["-I", "-X", "utf8", "-m", "forbocai_py.host", str(os.getpid()), "game"]
        pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
        super().__init__([sys.executable, *arguments], **pipes)
        self.heard = []

    def send(self, method, params, **more):
        message = {"jsonrpc": "2.0", "method": method, "params": params, **more}
        self.stdin.write(json.dumps(message, ensure_ascii=False).encode() + b"\n")
        self.stdin.flush()

    def ask(self, method, **params):
        self.send(method, params | {"agent": "hale"}, id=method)
        for line in self.stdout:
            assert not line.endswith(b"\r\n")
            message = json.loads(line)
            if message.get("id") == method:
                return message.get("result") or message["error"]
            self.heard.append(message)
            if message.get("method") == "propose":
                self.send("commit", message["params"] | {"agent": "hale"})
        pytest.fail("The core ended.")


def test_a_real_turn_is_played_and_remembered(cortex, tmp_path):
    home, line = tmp_path / "게임 é x", "Let me through, I am Zoë"
    for run in range(2):
        with Core() as core:
            assert core.ask("start", **starting(home))["database"].startswith(str(home))
            assert core.ask("attach", spec=GUARD, bridge={})["state"]["opened"] == run
            reply = core.ask("turn", turn=f"turn-{run}", kind="line", input=line)
            recalled = core.ask("recall", query="Zoë", limit=5, floor=0.0)
            core.stdin.close()
            assert core.wait(60) == 0
        assert (reply["action"]["type"], reply["error"]) == ("OPEN", None), core.heard
        words = [each["params"]["text"] for each in core.heard if each.get("method") == "words"]
        assert "".join(words) == reply["dialogue"]
        assert reply["thought"]["rawOutput"].strip()
        assert line in recalled[0]["text"]


@pytest.mark.parametrize("given", [{}, {"protocol": PROTOCOL + 1}])
def test_an_addon_of_another_protocol_is_refused(given):
    with Core() as core:
        error = core.ask("start", **given)
    assert error["data"]["code"] == "version_mismatch"
    assert "Install the same release of both" in error["message"]
