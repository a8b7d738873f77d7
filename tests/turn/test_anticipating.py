"""Reading a prompt while its line is typed, and who goes first."""

import time

import pytest

from forbocai_py import Agent, Bark, Feeling
from forbocai_py.cortex import llama
from forbocai_py.speech import voice


def rest(cortex):
    while cortex._runtime.language.scheduler._ready():
        time.sleep(0.005)


def type_in(agent, cortex, line):
    for count in range(len(line) + 1):
        agent.anticipate(line[:count])
    rest(cortex)


@pytest.mark.parametrize(
    "line", ["Sell me the rope", "The wolves were loud last night.", "You are a wonderful man!"]
)
def test_a_typed_line_gets_the_same_turn_with_nothing_left_to_read(merchant, scripted, line):
    outcomes, read = [], []
    for typed in (False, True):
        cortex, model = scripted()
        agent = merchant(cortex, feelings=Feeling.preset())
        agent.memory.store("The player cheated me.", importance=0.9)
        agent.memory.store("Wolves howl at night.")
        if typed:
            before = (agent.get_state(), agent.memory.all())
            type_in(agent, cortex, "Sell me two rop")
            type_in(agent, cortex, line)
            assert (agent.get_state(), agent.memory.all(), model.prompts) == (*before, [])
        reply = agent.process(line)
        outcomes.append((model.prompts, reply.action, agent.get_state()))
        read.append(int(str(reply.thought).partition("(new: ")[2].partition(",")[0]))
    assert outcomes[0] == outcomes[1]
    assert read[0] > len(line)
    # Without its full stop, a line is guessed to have one.
    assert read[1] == 0 if line[-1] in ".!" else read[1] < read[0] - len(line)


def test_a_real_model_says_the_same_with_and_without_a_cache(cortex, monkeypatch):
    monkeypatch.setattr(voice, "_TEMPERATURE", 0)
    said = []
    for typed in (False, True):
        agent = Agent.create(cortex, "A keeper of bees, who lives by the old mill.")
        agent.memory.store("A bear took my honey.")
        if typed:
            type_in(agent, cortex, "I saw a bear.")
        llama._seeds.seed(0)
        said.append(agent.process("I saw a bear.").thought)
    assert said[0].prompt == said[1].prompt
    # Rounding may tip a later word.
    assert said[0].raw_output.split()[:2] == said[1].raw_output.split()[:2] != []


@pytest.mark.parametrize(
    "text", [None, 7, " ", "\0", "\ud800", "x" * 100_000, '"', "?"], ids=range(8)
)
def test_any_text_may_be_anticipated(merchant, text):
    agent = merchant()
    agent.anticipate(text, {"bad": object()})
    agent.anticipate(text)
    assert agent.process("Hello").dialogue == "Aye."


def test_a_bark_is_shed_while_the_model_has_a_conversation(scripted, mid_line):
    cortex, model = scripted("Well, " * 400, "Mind the cart!", delay_ms=5)
    talker = Agent.create(cortex, "A talker.")
    barker = Agent.create(cortex, "A barker.", barks=[Bark(directive="Warn them", cooldown=0)])
    turn = mid_line(talker, "Hello")
    shed = barker.observe("A cart rolls by")
    talker.cancel()
    turn.result()
    assert (shed.error, shed.dialogue, len(model.prompts)) == ("interrupted", "", 1)
    assert barker.observe("A cart rolls by").dialogue == "Mind the cart!"


def test_the_player_s_partner_goes_first_for_one_line(scripted, monkeypatch):
    cortex, _model = scripted()
    agent, scheduler, ranks = Agent.create(cortex), cortex._runtime.language.scheduler, []
    submit = scheduler.submit
    monkeypatch.setattr(scheduler, "submit", lambda job: ranks.append(job.rank) or submit(job))
    agent.anticipate()
    agent.say("greet them")
    agent.process("Hello")
    agent.process("Hello")
    assert [rank for rank in ranks if rank < 3] == [1, 0, 1]
