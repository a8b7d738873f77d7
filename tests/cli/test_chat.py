"""`forbocai chat`."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from forbocai_py import Agent, ScriptedModel, World

COMMAND = [Path(sys.executable).with_stem("forbocai"), "chat"]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="It needs POSIX terminals.")


@pytest.fixture
def scripted(cortex, tmp_path):
    """Returns the options for a model that gives `replies`."""

    def options(*replies):
        (path := tmp_path / "script.txt").write_text("\n".join(replies), encoding="utf-8")
        return ["--model", path, "--timeout-ms", "60000"]

    return options


@pytest.fixture
def interruptible():
    """A shell's background job ignores Ctrl-C, and its children would inherit that."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def remembered(slot):
    with World() as world:
        world.load_slot(slot)
        return " ".join(memory.text for memory in Agent.create(id="chat", world=world).memory.all())


def test_the_real_model_answers_a_piped_line(forbocai, cortex):
    options = ["--model", "smollm2-135m", "--name", "Bran", "--persona", "A gate guard."]
    result = forbocai("chat", *options, "--timeout-ms", 60_000, stdin=b"Good evening\n")
    heard, said = result.out.splitlines()
    assert (result.status, heard) == (0, "You: Good evening")
    assert said.startswith("Bran: ")
    assert said.removeprefix("Bran: ").strip(".")


def test_legacy_rules_need_no_download(forbocai, cache):
    result = forbocai("chat", "--model", "none", stdin=b"Hello\n\n  \nBye")
    assert (result.status, result.err) == (0, "")
    assert [line.split(": ")[0] for line in result.out.splitlines()] == ["You", "Maren"] * 2
    assert "..." not in result.out


def test_no_text_is_read_as_markup_or_steers_the_terminal(forbocai, scripted):
    options = [*scripted("[/red] :smile: \x1b[2J😀"), "--name", "[/b]", "--thoughts"]
    result = forbocai("chat", *options, stdin=b"[/i] hi\n")
    assert result.out.startswith("You: [/i] hi\n[/b]: [/red] :smile: [2J😀\n  ")
    assert "Said: [/red]" in result.out
    assert "\x1b" not in result.out


def test_a_bad_line_prints_its_error_and_the_chat_goes_on(forbocai, scripted):
    result = forbocai("chat", *scripted("Aye."), stdin=b"x" * 1001 + b"\ncaf\xe9\n")
    assert result.status == 0
    assert result.err.startswith("input_too_long: ")
    assert result.out.endswith("You: caf\ufffd\nMaren: Aye.\n")


def test_a_timeout_gives_the_fallback_and_says_why(forbocai, scripted, monkeypatch):
    monkeypatch.setattr(ScriptedModel, "_from_file", lambda _: ScriptedModel(["Aye."], delay_ms=20))
    result = forbocai("chat", *scripted("Aye."), "--timeout-ms", 1, stdin=b"Hello\n")
    assert (result.status, result.out) == (0, "You: Hello\nMaren: ...\n")
    assert result.err.startswith("timeout: ")


def test_a_slot_carries_memory_from_one_chat_to_the_next(forbocai, scripted, tmp_path):
    slot = tmp_path / "mes parties" / "é.save"
    for line in (b"I am Ode\n", b"I keep bees\n"):
        assert forbocai("chat", *scripted("Aye."), "--save", slot, stdin=line).status == 0
    assert "I am Ode" in remembered(slot)
    assert "I keep bees" in remembered(slot)


def test_a_damaged_slot_stops_the_chat_and_is_left_untouched(forbocai, tmp_path):
    (slot := tmp_path / "slot").write_bytes(b"my novel")
    result = forbocai("chat", "--model", "none", "--save", slot, stdin=b"Hello\n")
    assert (result.status, result.out, slot.read_bytes()) == (1, "", b"my novel")
    assert result.err.startswith("damaged_save: ")


@pytest.mark.parametrize(
    ("options", "code"),
    [(["--model", "absent"], "model_not_found"), (["--persona", "x" * 9000], "invalid_definition")],
)
def test_a_bad_option_is_an_error_with_a_code(forbocai, cache, options, code):
    result = forbocai("chat", *options)
    assert (result.status, result.err.split(":")[0]) == (1, code)


@posix_only
@pytest.mark.usefixtures("interruptible")
def test_words_stream_and_ctrl_c_in_mid_line_ends_cleanly(scripted, tmp_path):
    command = [*COMMAND, *scripted("Aye.", "Well " + "and so on " * 500), "--save", tmp_path / "s"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, **pipes, bufsize=0) as chat:
        chat.stdin.write(b"I am Ode\nGo on\n")
        shown = b""
        while b"Well" not in shown:
            more = chat.stdout.read(64)
            assert more, chat.stderr.read()
            shown += more
        chat.send_signal(signal.SIGINT)
        rest, errors = chat.communicate()
    assert (chat.returncode, errors) == (0, b"")
    assert rest.count(b"so on") < 500
    assert "I am Ode" in remembered(tmp_path / "s")


@posix_only
def test_a_terminal_gets_a_prompt_and_ctrl_d_ends_the_chat():
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"Hello\n\x04")
    try:
        done = subprocess.run(
            [*COMMAND, "--model", "none"], stdin=terminal, capture_output=True, check=True
        )
    finally:
        os.close(keyboard)
        os.close(terminal)
    assert done.stdout.endswith(b"You: Maren: Well met, traveller.\nYou: \n")
