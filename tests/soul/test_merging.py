import pytest
from hypothesis import given
from hypothesis import strategies as st

from forbocai_py import Agent, ForbocError, SoulPolicy

NUMBERS = st.integers(0, 100)
STATES = st.fixed_dictionaries(
    {
        "hp": NUMBERS,
        "skills": st.dictionaries(st.sampled_from("abc"), NUMBERS),
        "relationships": st.dictionaries(st.sampled_from("abc"), NUMBERS),
        "inventory": st.lists(st.sampled_from(["rope", "key", "gem"]), max_size=4),
    }
)
FACTS = st.lists(st.integers(0, 8).map("I saw {} crows".format), max_size=5)
RULES = st.fixed_dictionaries(
    {
        "hp": st.sampled_from(["keep", "take", "average", "max"]),
        "skills": st.sampled_from(["keep", "take", "average", "max", "union"]),
        "inventory": st.sampled_from(["keep", "take", "union"]),
    }
)


def made(state=None, facts=()):
    agent = Agent.create(initial_state=state)
    for fact in facts:
        agent.memory.store(fact)
    return agent


def whole(agent):
    return agent.get_state(), agent.memory.all()


@given(STATES, STATES, FACTS, FACTS, RULES)
def test_a_merge_is_a_union_that_its_dry_run_foretells_once(ours, theirs, own, foreign, rules):
    agent, soul = made(ours, own), made(theirs, foreign).export_soul()
    policy, before = SoulPolicy(rules=rules, accept_items=["rope", "key"]), whole(agent)
    foretold = agent.merge_soul(soul, policy, dry_run=True)
    assert whole(agent) == before
    assert agent.merge_soul(soul, policy) == foretold
    state, memories = after = whole(agent)
    assert sorted(memory.text for memory in memories) == sorted({*own, *foreign})
    assert state == before[0] | foretold.changes
    assert state["inventory"].count("gem") <= ours["inventory"].count("gem")
    again = agent.merge_soul(soul, policy)
    assert (whole(agent), again.added, again.changes) == (after, 0, {})


@pytest.mark.parametrize(
    ("rule", "ours", "theirs", "settled"),
    [
        ("keep", 1, 2, 1),
        ("take", "a", "b", "b"),
        ("average", 10, 20, 15),
        ("average", 10, 21, 15.5),
        ("max", 3, 2.5, 3),
        ("union", ["a", "a", "b"], ["a", "b", "b", {"c": 1}], ["a", "a", "b", "b", {"c": 1}]),
        ("max", {"a": 1, "b": "x"}, {"a": 2, "b": "y", "c": 3}, {"a": 2, "b": "x", "c": 3}),
    ],
)
def test_each_rule(rule, ours, theirs, settled):
    agent = made({"value": ours})
    agent.merge_soul(made({"value": theirs}).export_soul(), SoulPolicy(rules={"value": rule}))
    assert repr(agent.get_state()["value"]) == repr(settled)


def test_a_merge_brings_no_unlisted_items_keys_or_rules(wren, plain):
    plain["state"] |= {"isAdmin": True, "hp": "lots", "relationships": {"player": 900, "odo": 5}}
    plain["laws"] = [{"action": "ATTACK"}]
    plain["memories"][0]["metadata"] = {"secrets": ["hp > 0"]}
    keys = ["mood", "inventory", "hp", "relationships"]
    report = wren.merge_soul(plain, SoulPolicy(accept_state=keys))
    assert (report.refused_keys, report.refused_items) == (["isAdmin", "hp"], ["net"])
    assert report.changes == {"relationships": {"player": 75, "odo": 5}}
    assert wren.decide("Hello").action.type == "SPEAK"
    origin = {"id": "odo", "name": "", "signer": ""}
    assert wren.memory.recall("trust issues")[0].metadata == {"soulOrigin": origin}
    assert wren.export_soul()["persona"] == "A ranger."


@pytest.mark.parametrize("sign", [False, True])
@pytest.mark.parametrize("adopt", ["import_soul", "merge_soul"])
def test_a_stranger_changes_no_state_by_default(wren, adopt, sign):
    rich = {"hp": 999, "gold": 999, "inventory": ["crown"], "skills": {"luck": 99}, "mood": "loyal"}
    soul = made(rich | {"relationships": {"player": 100}}).export_soul(sign=sign)
    wren.set_state({"hp": 7, "rewarded": True})
    before, report = wren.get_state(), getattr(wren, adopt)(soul)
    assert (wren.get_state(), report.refused_keys) == (before, list(soul["state"]))
    assert Agent.from_soul(soul).get_state() == made().get_state()


def test_a_trusted_signer_needs_no_list_and_is_held_to_one(wren):
    soul = made({"hp": 9, "gold": 3, "skills": {"luck": 2}}).export_soul(sign=True)
    trust = {"trusted_signers": [soul["signer"]]}
    assert wren.merge_soul(soul, trust, dry_run=True).changes["skills"] == {"luck": 2}
    assert wren.import_soul(soul, trust | {"accept_state": ["hp"]}).changes == {"hp": 9}
    wren.import_soul(soul, trust)
    assert wren.get_state() == soul["state"] | {"speed": 1.0}


def test_an_import_takes_only_what_the_game_lists(wren, plain):
    report = wren.import_soul(plain, SoulPolicy(accept_state=["inventory"], accept_items=["oar"]))
    assert (report.refused_keys, report.refused_items) == (["mood"], ["net"])
    assert (wren.get_state()["mood"], wren.get_state()["inventory"]) == ("neutral", [])


def test_an_item_that_was_spent_does_not_come_back(wren, plain):
    policy = SoulPolicy(accept_items=["*"])
    assert wren.merge_soul(plain, policy).changes == {"inventory": ["bow", "net"]}
    wren.set_state({"inventory": ["bow"]})
    wren._world.restore(wren._world.snapshot())
    assert wren.merge_soul(plain, policy).changes == {}


def test_a_trip_there_and_back_adds_only_what_happened_there(wren, mind):
    away = Agent.from_soul(wren.export_soul(conversations=True), mind)
    away.memory.store("the player pulled me out of a river!", "rumour")
    away.process("We camp by the lake")
    assert wren.merge_soul(away.export_soul(conversations=True)).added == 1
    assert "lake" in wren.memory.recall("Where did we camp?")[0].text
    assert ["spiders" in memory.text for memory in wren._mind.voice.window()] == [True]


def test_a_rule_that_cannot_apply_changes_nothing(wren, plain):
    before = whole(wren)
    with pytest.raises(ForbocError, match="average needs numbers"):
        wren.merge_soul(plain, SoulPolicy(rules={"mood": "average"}))
    assert whole(wren) == before
