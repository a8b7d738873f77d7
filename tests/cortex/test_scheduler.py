"""Sharing one model. A gate stalls it and a stopwatch is moved by hand, so speed plays no part."""

import threading

import pytest

from forbocai_py import Cortex, ForbocError, ScriptedModel
from forbocai_py.cortex.engine import Message, Sampling
from forbocai_py.cortex.job import Client, Stopwatch, Timeouts

MINUTE = 60_000
PERSONA = Message("system", "You are a guard. " * 20)


class GatedModel(ScriptedModel):
    """Calls `on_batch` before each batch, and stalls there while `gate` is closed."""

    def __init__(self, replies):
        super().__init__(replies)
        self.gate, self.stalled = threading.Event(), threading.Event()
        self.gate.set()
        self.on_batch = lambda: None

    def read(self, readings):
        self.on_batch()
        if not self.gate.is_set():
            self.stalled.set()
            self.gate.wait()
        super().read(readings)

    def stall_after(self, tokens):
        """Close the gate once `tokens` tokens have been generated in all."""
        self.on_batch = lambda: self.cortex.usage().tokens == tokens and self.gate.clear()


class HandClock(Stopwatch):
    seconds = 0.0

    def now(self):
        return self.seconds


@pytest.fixture
def start():
    models = []

    def start(*replies, **options):
        models.append(model := GatedModel(replies))
        model.cortex = Cortex.init(model, embedding_model=None, timeout_ms=MINUTE, **options)
        return model, model.cortex

    yield start
    for model in models:
        model.on_batch = lambda: None
        model.gate.set()
        model.cortex.close()


def ask(cortex, agent, line="Hi", priority="normal", clock=None, **timeouts):
    language = cortex._runtime.language
    return language.generate(
        Client(agent, agent, clock or Stopwatch()),
        language.engine.encode([PERSONA, Message("user", line)], ""),
        Sampling(),
        Timeouts(**{"timeout_ms": MINUTE} | timeouts),
        priority,
    )


def heard(job):
    return "".join(job.chunks())


def stall(model):
    """Keep the model busy with a request until its gate opens."""
    model.gate.clear()
    job = ask(model.cortex, "busy", "busy", "low")
    model.stalled.wait()
    return job


def test_an_emoji_split_across_tokens_arrives_whole(start):
    _, cortex = start("é😀!")
    assert list(cortex.complete("Hi")) == ["é", "😀", "!"]
    assert cortex.complete("Hi", max_tokens=4).text == "é"


def test_jobs_run_by_priority_and_then_by_age(start):
    model, cortex = start("ok")
    asked = [("low", "low"), ("first", "normal"), ("second", "normal"), ("high", "high")]
    jobs = [stall(model), *(ask(cortex, name, name, priority) for name, priority in asked)]
    model.gate.set()
    assert list(map(heard, jobs)) == ["ok"] * 5
    order = [prompt.split()[-2] for prompt in model.prompts]
    assert order == ["high", "first", "second", "busy", "low"]


def test_cancelling_keeps_what_was_said_and_frees_the_model(start):
    model, cortex = start("Hello there", "Next")
    model.stall_after(3)
    reply = cortex.complete("Hi")
    model.stalled.wait()
    reply.cancel()
    assert (reply.text, reply.error) == ("Hel", "cancelled")
    model.on_batch = lambda: None
    model.gate.set()
    assert cortex.complete("Hi").text == "Next"
    assert cortex.usage().tokens == 7


def test_waiting_in_the_queue_counts_against_the_first_word(start):
    model, cortex = start("ok")
    busy = stall(model)
    late = cortex.complete("never read", timeout_ms=30)
    assert (list(late), late.text, late.error) == (["..."], "...", "timeout")
    model.gate.set()
    assert heard(busy) == "ok"
    assert len(model.prompts) == 1


def test_a_stall_in_the_middle_is_a_timeout(start):
    model, cortex = start("Hello there")
    model.stall_after(3)
    job = ask(cortex, "guard", clock=(clock := HandClock()), timeout_ms=2000)
    model.stalled.wait()
    clock.seconds = 2.1
    assert (heard(job), job.error.code) == ("Hel", "timeout")


@pytest.mark.parametrize(("deadline_ms", "finishes"), [(None, True), (20_000, False)])
def test_a_slow_steady_reply_ends_only_at_a_deadline(start, deadline_ms, finishes):
    model, cortex = start("x" * 40)
    clock = HandClock()
    model.on_batch = lambda: setattr(clock, "seconds", cortex.usage().tokens)
    job = ask(cortex, "guard", clock=clock, timeout_ms=2000, deadline_ms=deadline_ms)
    assert len(heard(job)) == (40 if finishes else 21)
    assert job.error is None if finishes else "20,000 ms" in job.error.cause


def test_blank_tokens_are_not_a_first_word(start):
    model, cortex = start(" " * 10 + "late")
    clock = HandClock()
    model.on_batch = lambda: setattr(clock, "seconds", cortex.usage().tokens)
    job = ask(cortex, "guard", clock=clock, timeout_ms=2000)
    assert (heard(job).strip(), job.error.code) == ("", "timeout")


def test_a_held_job_neither_speaks_nor_ages_while_others_go_on(start):
    _, cortex = start("ok")
    (clock := Stopwatch()).hold(True)
    stopped_at, held = clock.now(), ask(cortex, "paused", clock=clock)
    assert heard(ask(cortex, "other")) == "ok"
    assert (held.text, held.done, clock.now()) == ("", False, stopped_at)
    clock.hold(False)
    cortex._runtime.language.scheduler.wake()
    assert (heard(held), held.error) == ("ok", None)


def test_each_agent_reads_its_persona_once(start):
    _, cortex = start("ok")
    for agent in ("guard", "merchant"):
        heard(ask(cortex, agent, "One"))
    first = cortex.usage().agents["guard"].prompt_tokens
    heard(ask(cortex, "guard", "Two"))
    assert first > len(PERSONA.content)
    assert cortex.usage().agents["guard"].prompt_tokens - first == len("Two\nassistant: ")


def test_more_agents_than_slots_each_get_their_own_prompt(start):
    model, cortex = start("a fairly long reply")
    lines = [f"line{index}" for index in range(3 * model.slots)]
    jobs = [ask(cortex, line, line, ("low", "high")[i % 2]) for i, line in enumerate(lines)]
    assert {heard(job) for job in jobs} == {"a fairly long reply"}
    expected = [model.encode([PERSONA, Message("user", line)], "").text for line in lines]
    assert sorted(model.prompts) == sorted(expected)


def test_tokens_are_counted_by_agent_and_session(start):
    _, cortex = start("abc")
    for agent in ("guard", "guard", "merchant"):
        heard(ask(cortex, agent))
    assert cortex.complete("Hi").text == "abc"
    usage = cortex.usage()
    assert (usage.calls, usage.tokens) == (4, 12)
    counts = {name: (count.calls, count.tokens) for name, count in usage.agents.items()}
    assert counts == {"guard": (2, 6), "merchant": (1, 3)}


def test_the_token_limit_is_hard_and_can_be_raised(start):
    _, cortex = start("abcdef", token_limit=8)
    replies = [cortex.complete("Hi") for _ in range(3)]
    assert [reply.error for reply in replies].count("token_limit") >= 2
    assert (cortex.complete("Hi").error, cortex.usage().tokens) == ("token_limit", 8)
    cortex.token_limit = None
    assert cortex.complete("Hi").text == "abcdef"


def test_a_failed_batch_fails_its_job_and_no_other(start):
    model, cortex = start("ok")
    model.on_batch = lambda: 1 / 0
    assert cortex.complete("Hi").error == "internal_error"
    model.on_batch = lambda: None
    assert cortex.complete("Hi").text == "ok"


def test_closing_ends_waiting_jobs(start):
    _, cortex = start("ok")
    (clock := Stopwatch()).hold(True)
    job = ask(cortex, "paused", clock=clock)
    cortex.close()
    assert (heard(job), job.error.code, cortex.mode) == ("", "closed", "legacy")
    with pytest.raises(ForbocError, match="no_model"):
        cortex.complete("Hi")


def test_a_reply_that_breaks_its_schema_is_never_passed_off_as_valid(start):
    _, cortex = start('{"hp": "full"}')
    reply = cortex.complete("Hi", schema={"properties": {"hp": {"type": "integer"}}})
    assert (reply.text, reply.error) == ("...", "invalid_output")


def test_a_long_wait_lifts_a_job_over_those_more_urgent(start):
    model, cortex = start("ok")
    clock = HandClock()
    jobs = [stall(model), ask(cortex, "new", "new"), ask(cortex, "old", "old", "low", clock)]
    clock.seconds = 25
    model.gate.set()
    assert list(map(heard, jobs)) == ["ok"] * 3
    assert [prompt.split()[-2] for prompt in model.prompts][:2] == ["old", "new"]


def test_an_agent_that_timed_out_unheard_goes_first_but_only_once(start):
    model, cortex = start("ok")
    busy = stall(model)
    assert heard(ask(cortex, "unlucky", timeout_ms=1)) == ""
    for expected in (["unlucky", "lucky"], ["lucky", "unlucky"]):
        jobs = [ask(cortex, name, name) for name in ("lucky", "unlucky")]
        model.prompts.clear()
        model.gate.set()
        assert list(map(heard, [*jobs, busy]))[:2] == ["ok", "ok"]
        assert [prompt.split()[-2] for prompt in model.prompts if "lucky" in prompt] == expected
        model.stalled.clear()
        busy = stall(model)


def test_less_urgent_jobs_are_no_part_of_the_backlog(start):
    model, cortex = start("ok")
    stall(model)
    backlog = cortex._runtime.language.scheduler.backlog
    assert backlog("guard", 1) <= 32 < len(PERSONA.content) < backlog("guard", 2)
