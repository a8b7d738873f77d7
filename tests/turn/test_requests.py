"""Requests as players make them: after earlier talk, several at once, and with offers."""

import pytest

from forbocai_py import ActionSpec, Agent, Cortex, Parameter, World
from forbocai_py.protocol import limits

WARES = [
    {"id": "rope", "price": 5, "stock": 7},
    {"id": "lamp", "price": 10, "stock": 9},
    {"id": "sword", "price": 50, "stock": 1},
]
BUY = ActionSpec(
    type="BUY",
    description="Buy an item",
    examples=[
        "I'll buy the {item}",
        "Sell me a {item}",
        "I'll take the {item}",
        "Can I have a {item}?",
    ],
    parameters=[
        Parameter(name="item", choices_from="wares"),
        Parameter(name="amount", type="integer", default=1),
    ],
    when="purse >= item.price * amount",
    effects=["gold += item.price * amount"],
    line="Sold, for {price} gold.",
    refusal_line="You cannot pay.",
)
FOLLOW = ActionSpec(type="FOLLOW", examples=["Follow me", "Come with me"], line="Lead on.")


@pytest.fixture
def shop(embedder):
    """Make a shopkeeper with no language model, whose BUY has the given fields."""
    cortex = Cortex.init(None, embedding_model=None)
    cortex._runtime.embedder = embedder

    def make(world=None, purse=100, **fields):
        actions = [BUY.model_copy(update=fields), FOLLOW]
        agent = Agent.create(cortex, "A trader.", {"gold": 0}, actions, id="shop", world=world)
        agent.context_provider = lambda: {"wares": WARES, "purse": purse}
        return agent

    yield make
    cortex._runtime.embedder = None


def done(reply):
    deeds = (each for each in reply.actions if each.type not in ("SPEAK", "IDLE"))
    return [(each.type, *each.payload.values()) for each in deeds]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("I'll take two ropes and a lamp.", [("BUY", "rope", 2), ("BUY", "lamp", 1)]),
        ("Sell me a rope, and then follow me.", [("BUY", "rope", 1), ("FOLLOW",)]),
        ("I'll take two ropes, no wait, three.", [("BUY", "rope", 3)]),
        ("I'll take all your ropes.", [("BUY", "rope", 7)]),
        ("Sell me a couple of lamps.", [("BUY", "lamp", 2)]),
        ("I have 40 gold. Sell me a lamp.", [("BUY", "lamp", 1)]),
        ("I'll take the lamp. Actually no, forget it.", []),
        ("Before I buy the lamp, could you tell me how long it burns?", []),
        ("I want to sell you my rope.", []),
    ],
)
def test_a_line_asks_for_what_it_says(shop, line, expected):
    agent, heard = shop(), []
    agent.on("action_decided", heard.append)
    assert done(agent.decide(line)) == expected
    reply = agent.process(line)
    assert done(reply) == expected
    assert (heard, reply.action) == (reply.actions, reply.actions[0])


def test_each_action_of_a_line_has_its_effects_and_its_line(shop):
    agent = shop()
    assert agent.process("I'll take a rope and a lamp.").dialogue == (
        "Sold, for 5 gold. Sold, for 10 gold."
    )
    assert agent.get_state()["gold"] == 15


def test_one_purse_does_not_pay_twice_though_the_game_cannot_say_that_it_was_spent(shop):
    agent = shop(purse=55)
    reply = agent.process("I'll take the sword and a lamp.")
    assert (done(reply), reply.rejection.reason) == ([("BUY", "sword", 1)], "UNSURE")
    assert agent.process("Yes", {"purse": 5}).rejection.reason == "CONDITION_NOT_MET"


def test_a_line_with_too_many_requests_does_none(shop):
    agent = shop()
    many = [{"id": f"gem{number}", "price": 1} for number in range(limits.ACTIONS_PER_LINE + 1)]
    reply = agent.process(" ".join(f"Sell me a {each['id']}." for each in many), {"wares": many})
    assert (done(reply), reply.rejection.reason) == ([], "TOO_MANY_ACTIONS")


def test_the_focus_follows_both_sides(shop):
    agent = shop()
    agent.process("Is the lamp any good?")
    agent.override({"dialogue": "It burns all night."})
    assert done(agent.process("I'll take it.")) == [("BUY", "lamp", 1)]
    assert done(agent.process("Two more, please.")) == [("BUY", "lamp", 2)]
    agent.override({"dialogue": "You will want a rope down there."})
    assert done(agent.process("Then I'll buy one.")) == [("BUY", "rope", 1)]


def test_a_list_is_in_focus_though_only_the_answer_has_its_choices(shop):
    agent = shop()
    agent.context_provider = dict
    agent.override({"dialogue": "I have a rope and a lamp."})
    reply = agent.process("I'll take the second one.", {"wares": WARES, "purse": 100})
    assert done(reply) == [("BUY", "lamp", 1)]


@pytest.mark.parametrize(("line", "amount"), [("The same again, please.", 3), ("One more.", 1)])
def test_the_last_order_can_be_repeated(shop, line, amount):
    agent = shop()
    agent.process("Sell me three lamps.")
    assert done(agent.process(line)) == [("BUY", "lamp", amount)]


@pytest.mark.parametrize(
    "line",
    [
        "I'll buy the lamp, but I'm only paying 7.",
        "I won't pay more than 7. Sell me the lamp.",
        "I'll take the lamp at half price.",
    ],
)
def test_a_wish_for_a_lower_price_is_no_sale_wherever_it_stands(shop, line):
    reply = shop().process(line)
    assert (done(reply), reply.rejection.reason in ("OFFER_REFUSED", "UNSURE")) == ([], True)


def test_a_wish_is_asked_back_in_the_agents_own_words(shop):
    agent = shop(confirm="always", examples=["Can I have a {item}?", "I'll take the {item}"])
    asked = agent.process("Can I have a lamp?")
    assert asked.dialogue == "Would you like to have the lamp for 10 gold?"
    assert done(agent.process("Yes")) == [("BUY", "lamp", 1)]


def test_an_offer_is_open_only_to_whom_it_was_made(shop):
    agent = shop(confirm="always")
    asked = agent.process("Sell me a lamp", {"speaker": "ann"})
    assert (asked.dialogue, done(asked)) == ("Shall I sell you the lamp for 10 gold?", [])
    assert done(agent.process("Yes", {"speaker": "bob"})) == []
    assert done(agent.process("Yes", {"speaker": "ann"})) == [("BUY", "lamp", 1)]
    assert done(agent.process("Yes", {"speaker": "ann"})) == []


@pytest.mark.parametrize("answer", ["No", "No thanks.", "How heavy is it?", "Yes, but not now."])
def test_only_a_yes_confirms(shop, answer):
    agent = shop(confirm="always")
    agent.process("Sell me a lamp")
    assert done(agent.process(answer)) == []


def test_the_rest_of_a_line_waits_for_the_answer(shop):
    agent = shop(confirm="always", confirm_line="{price} gold for the {item}?")
    assert agent.process("Sell me a lamp. Follow me.").dialogue == "10 gold for the lamp?"
    assert done(agent.process("Yes")) == [("BUY", "lamp", 1), ("FOLLOW",)]


@pytest.mark.parametrize(("confirm", "bought"), [("when_unsure", 0), ("never", 1)])
def test_a_guess_at_the_item_is_asked_about_unless_the_designer_says_never(shop, confirm, bought):
    agent = shop(confirm=confirm)
    agent.override({"dialogue": "I have a rope and a lamp."})
    assert len(done(agent.process("I'll buy it."))) == bought


def test_a_picked_action_is_not_asked_about(shop):
    assert done(shop(confirm="always").choose("BUY", {"item": "rope"})) == [("BUY", "rope", 1)]


def test_an_open_question_is_saved_and_lapses_with_time(shop):
    world = World(day_length=100)
    world.game_time = 0
    agent = shop(world, confirm="always")
    before = world.snapshot()
    agent.process("Sell me a lamp")
    asked = world.snapshot()
    for snapshot, wait, expected in [(before, 0, 0), (asked, 60, 0), (asked, 10, 1)]:
        world.restore(snapshot)
        world.game_time += wait
        assert len(done(agent.process("Yes"))) == expected


def test_only_the_latest_speakers_are_kept(shop, monkeypatch):
    monkeypatch.setattr(limits, "SPEAKERS", 2)
    agent = shop(confirm="always")
    for speaker in ("ann", "bob", "cy"):
        agent.process("Sell me a lamp", {"speaker": speaker})
    assert [len(done(agent.process("Yes", {"speaker": who}))) for who in ("bob", "ann")] == [1, 0]


@pytest.mark.parametrize(
    ("offer", "reason", "said", "paid"),
    [
        (45, None, "Sold, for 45 gold.", 45),
        (30, "COUNTER_OFFER", "Make it 40 gold. Is it a deal?", 40),
        (10, "OFFER_REFUSED", "No, the price is 50 gold. Is it a deal?", 50),
    ],
)
def test_the_designers_rule_accepts_counters_or_refuses_an_offer(shop, offer, reason, said, paid):
    agent = shop(haggle="max(offer, price * 0.8) if offer >= price / 2 else null", purse=paid)
    reply = agent.process(f"I'll give you {offer} for the sword.")
    assert (getattr(reply.rejection, "reason", None), reply.dialogue) == (reason, said)
    if reason:
        assert agent.get_state()["gold"] == 0
        reply = agent.process("Yes")
    assert (reply.action.payload.get("price", 50), agent.get_state()["gold"]) == (paid, paid)


def test_with_no_rule_an_offer_is_never_a_sale(shop):
    agent = shop(confirm="never")
    for line in ["I'll give you 8 for the lamp", "I'll buy the lamp for 8 gold", "How about 9?"]:
        assert done(agent.process(line)) == []


def test_a_haggle_rule_that_gives_no_price_is_reported(shop):
    reply = shop(haggle='"cheap"').process("I'll give you 8 for the lamp")
    assert (reply.rejection.reason, reply.thought.faults[0].code) == (
        "RULE_ERROR",
        "condition_failed",
    )


def test_a_yes_holds_only_for_the_sum_that_was_named(shop):
    agent = shop(confirm="always")
    agent.process("Sell me a lamp")
    reply = agent.process("Yes", {"wares": [{"id": "lamp", "price": 30}]})
    assert (done(reply), reply.dialogue) == ([], "Shall I sell you the lamp for 30 gold?")


@pytest.mark.parametrize(
    ("answer", "bought"), [("The rope, please.", 1), ("Show me the rope.", 0), ("Nice rope.", 0)]
)
def test_only_an_answer_finishes_a_request(shop, answer, bought):
    agent = shop()
    assert agent.choose("BUY", {}).rejection.reason == "MISSING_PARAMETER"
    assert len(done(agent.process(answer))) == bought
