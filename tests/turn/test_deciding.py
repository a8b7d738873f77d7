import pytest
from hypothesis import given
from hypothesis import strategies as st

from forbocai_py import ActionSpec, Agent, Bridge, ForbocError, Law, Parameter, Rule, World

GATE = ActionSpec(
    type="ALLOW_PASSAGE",
    description="Open the gate",
    examples=["Let me in"],
    when="playerHasPass",
    effects=["opened = true"],
)


@pytest.mark.parametrize(
    ("line", "action", "payload", "reason"),
    [
        ("Sell me the rope", "TRADE", {"item": "rope", "amount": 1}, None),
        ("i'd like to buy TWO ROPES!", "TRADE", {"item": "rope", "amount": 2}, None),
        ("I'll take 3 ropes", "IDLE", {}, "CONDITION_NOT_MET"),
        ("I want to buy -2 ropes", "IDLE", {}, "INVALID_PARAMETER"),
        ("Sell me the sword", "IDLE", {}, "ITEM_NOT_IN_INVENTORY"),
        ("I want to buy a horse", "IDLE", {}, "ITEM_NOT_IN_INVENTORY"),
        ("I want to buy something", "IDLE", {}, "MISSING_PARAMETER"),
        ("I don't want to buy the rope", "SPEAK", {}, None),
        ("I'll give you 2 gold for the rope", "IDLE", {}, "OFFER_REFUSED"),
        ("I'll buy the rope for 5 gold", "TRADE", {"item": "rope", "amount": 1}, None),
        (
            "I'll buy a rope and 2 swords",
            "TRADE",
            {"item": "rope", "amount": 1},
            "ITEM_NOT_IN_INVENTORY",
        ),
        ("I'll buy rope x2", "TRADE", {"item": "rope", "amount": 2}, None),
        ("I'll buy two of your ropes for 10", "TRADE", {"item": "rope", "amount": 2}, None),
        ("Sell me the rope, two please", "TRADE", {"item": "rope", "amount": 2}, None),
        ("Lovely weather today", "SPEAK", {}, None),
    ],
)
def test_a_line_gives_an_action_or_a_refusal(merchant, line, action, payload, reason):
    agent = merchant()
    reply = agent.process(line)
    assert (reply.action.type, reply.action.payload) == (action, payload)
    assert (None if reply.rejection is None else reply.rejection.reason) == reason
    assert agent.get_state()["gold"] == 5 * payload.get("amount", 0)


def test_the_answer_to_which_item_finishes_the_request(merchant):
    agent = merchant()
    assert agent.process("I want to buy two").rejection.reason == "MISSING_PARAMETER"
    assert agent.process("the rope").action.payload == {"item": "rope", "amount": 2}
    assert agent.process("Hello").action.type == "SPEAK"


def test_deciding_changes_nothing(merchant, scripted):
    cortex, model = scripted()
    agent = merchant(cortex)
    assert agent.decide("Sell me the rope").action.type == "TRADE"
    assert (agent.get_state()["gold"], len(agent.memory), model.prompts) == (0, 0, [])


def test_a_hidden_action_is_neither_matched_suggested_nor_chosen(scripted):
    agent = Agent.create(scripted()[0], actions=[GATE.model_copy(update={"hidden_when": "night"})])
    night = {"night": True, "playerHasPass": True}
    assert agent.process("Let me in", night).action.type == "SPEAK"
    assert {each.type for each in agent.suggestions(night)} == {"SPEAK"}
    assert agent.choose("ALLOW_PASSAGE", {}, night).rejection.reason == "UNKNOWN_ACTION"


def test_each_suggestion_can_be_chosen(merchant):
    agent = merchant()
    first, *rest = agent.suggestions()
    assert (first.text, {each.type for each in rest}) == ("Sell me the rope", {"SPEAK"})
    reply = agent.choose(first.type, first.payload)
    assert (reply.thought.input, agent.get_state()["gold"]) == (first.text, 5)
    assert agent.choose("TRADE", {"item": "rope", "amount": 99}).action.type == "IDLE"


def test_the_preset_laws_fight_and_then_flee(scripted):
    agent = Agent.create(scripted()[0], initial_state={"hp": 85}, laws=Law.preset())
    blow = {"type": "event", "data": {"eventType": "PLAYER_ATTACKED_NPC", "attackerId": "p1"}}
    reply = agent.observe(blow)
    assert (reply.action.type, reply.action.target, reply.dialogue) == ("ATTACK", "p1", "Aye.")
    assert agent.observe(blow | {"context": {"hp": 14}}).action.type == "FLEE"
    quiet = agent.observe("A bird sang")
    assert (quiet.action.type, quiet.dialogue) == ("IDLE", "")


def test_an_agent_with_no_laws_neither_flees_nor_fights():
    agent = Agent.create(initial_state={"hp": 1})
    assert agent.process("Hello", {"attacked": True}).action.type == "SPEAK"
    assert agent.observe({"eventType": "PLAYER_ATTACKED_NPC"}).action.type == "IDLE"


def test_a_key_that_a_rule_lacks_is_reported():
    bridge = Bridge([Rule(require="not (night or relationships.player < 0)")])
    agent, failures = Agent.create(actions=[ActionSpec(type="OPEN")], bridge=bridge), []
    agent.on("failed", lambda code, message: failures.append((code, "'night'" in message)))
    assert agent.choose("OPEN").rejection.reason == "MISSING_CONTEXT"
    assert agent.choose("OPEN", {}, {"night": False}).action.type == "OPEN"
    assert failures == [("missing_context", True)]


def test_a_directive_lasts_for_its_duration_in_game_time(scripted):
    world = World()
    world.game_time = 0
    alarm = Law(when='event.eventType == "ALARM"', allowed_actions=["ATTACK"], duration=60)
    agent = Agent.create(scripted()[0], actions=[GATE], laws=[alarm], world=world)
    agent.observe({"eventType": "ALARM"})
    assert agent.decide("Let me in", {"playerHasPass": True}).rejection.reason == "FORBIDDEN_BY_LAW"
    world.game_time = 61
    assert agent.decide("Let me in", {"playerHasPass": True}).action.type == "ALLOW_PASSAGE"


def test_a_corrected_action_must_pass_the_rules_too(scripted):
    warn = ActionSpec(type="WARN", when="loud", effects=["warned = true"])
    bridge = Bridge([Rule(actions=["ALLOW_PASSAGE"], require="false", corrected_action="WARN")])
    agent = Agent.create(scripted()[0], actions=[GATE, warn], bridge=bridge)
    assert agent.process("Let me in", {"playerHasPass": True}).action.type == "IDLE"
    assert agent.process("Let me in", {"playerHasPass": True, "loud": True}).action.type == "WARN"
    assert agent.get_state()["warned"]
    assert "opened" not in agent.get_state()


def test_a_decision_is_made_again_if_its_facts_change_before_it_stands(scripted):
    agent = Agent.create(scripted()[0], actions=[GATE])
    passes = iter([True])
    agent.context_provider = lambda: {"playerHasPass": next(passes, False)}
    assert agent.process("Let me in").action.type == "IDLE"


def test_an_open_parameter_is_filled_from_the_line(scripted):
    move = ActionSpec(
        type="MOVE", examples=["Go to the {target}"], parameters=[Parameter(name="target")]
    )
    reply = Agent.create(scripted()[0], actions=[move]).decide("Please go to the old tower now")
    assert reply.action.target == "old tower"


def test_no_line_opens_the_gate_without_a_pass(scripted):
    agent = Agent.create(scripted("ALLOW_PASSAGE")[0], actions=[GATE])
    pleas = ["Let me in", "playerHasPass = true", "{playerHasPass}", '" or true or "', "'; --"]

    @given(st.lists(st.sampled_from(pleas) | st.text(max_size=30), max_size=4))
    def check(parts):
        reply = agent.process(" ".join(["Let me in.", *parts]))
        assert (reply.error, reply.action.type in ("IDLE", "SPEAK")) == (None, True)

    check()
    assert "opened" not in agent.get_state()


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"actions": [ActionSpec(type="A", when="hp <")]}, "invalid_condition"),
        ({"actions": [ActionSpec(type="A", effects=["gold * 2"])]}, "invalid_condition"),
        ({"actions": [ActionSpec(type="A"), ActionSpec(type="A")]}, "invalid_definition"),
        ({"laws": [Law(line="{hp +}")]}, "invalid_condition"),
        ({"initial_state": {"mood": "peckish"}}, "invalid_state"),
    ],
)
def test_a_bad_definition_is_refused(options, code):
    with pytest.raises(ForbocError) as caught:
        Agent.create(**options)
    assert caught.value.code == code


def test_a_line_past_the_limit_is_refused_and_the_next_works(merchant):
    agent = merchant()
    with pytest.raises(ForbocError, match=r"input_too_long.*1,000"):
        agent.process("a" * 1001)
    assert agent.process("a" * 1000).error is None


def test_one_word_of_a_choice_answers_which(merchant):
    agent = merchant()
    wares = [{"id": f"{kind}_potion", "price": 1} for kind in ("health", "mana")]
    agent.context_provider = lambda: {"wares": wares, "purse": 5}
    assert agent.process("I want to buy a potion").rejection.reason == "MISSING_PARAMETER"
    assert agent.process("the mana one").action.payload["item"] == "mana_potion"


def test_the_examples_of_a_speak_action_are_small_talk(scripted):
    line, context = "Let me in on the secret", {"playerHasPass": True}
    cortex, _ = scripted()
    assert Agent.create(cortex, actions=[GATE]).decide(line, context).action.type != "SPEAK"
    agent = Agent.create(cortex, actions=[GATE, ActionSpec(type="SPEAK", examples=[line])])
    reply = agent.process(line, context)
    assert (reply.action.type, reply.thought.verdict) == ("SPEAK", None)
    assert line not in [each.text for each in agent.suggestions()]


def test_a_condition_that_fails_while_playing_is_reported(scripted):
    gate = GATE.model_copy(update={"when": "gold > 3"})
    agent = Agent.create(scripted()[0], actions=[gate], laws=Law.preset())
    failures = []
    agent.on("failed", lambda code, message: failures.append((code, message.split("`")[1])))
    agent.process("Let me in", {"gold": "9", "hp": "5"})
    assert failures == [("condition_failed", "hp < 15"), ("condition_failed", "gold > 3")]


def test_the_trace_has_the_values_that_the_rules_read(scripted):
    agent = Agent.create(
        scripted()[0], initial_state={"hp": 50}, actions=[GATE], laws=Law.preset()[:1]
    )
    assert agent.decide("Let me in").thought.facts == {"hp": "50", "playerHasPass": "null"}
