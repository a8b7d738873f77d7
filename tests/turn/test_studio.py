"""What the editor asks of the core."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forbocai_py import ActionSpec, Cortex, ForbocError, Law, Rule, ScriptedModel
from forbocai_py.cortex import library
from forbocai_py.host.studio.proofreading import proofread
from forbocai_py.host.studio.rehearsal import Rehearsal
from forbocai_py.host.studio.review import review, sample_facts

KNOWN = {"gold": 1, "playerHasPass": True, "item": {"price": 1}, "state": {"gold": 1}}


def reviewed(actions=(), laws=(), rules=(), *, context=None, embedder=None, off=()):
    lists = {"actions": actions, "laws": laws, "rules": rules}
    items = {
        name: [{"fields": each.to_dict(), "enabled": each not in off} for each in listed]
        for name, listed in lists.items()
    }
    facts, _ = sample_facts({"gold": 3}, context or {})
    return [(*place, f.field, f.message) for place, f in review(items, facts, embedder)]


@pytest.mark.parametrize(
    ("source", "syntax", "marked", "fixed"),
    [
        ("gold >= = 5", "condition", "=", ""),
        ("  !playerHasPass && gold 5", "condition", "5", ""),
        ("gold = 5", "condition", "=", ""),
        ('"été" == gold && gold ** 2', "condition", "gold", ""),
        ("gold >", "condition", "", ""),
        ("glod > 1", "condition", "glod", "gold > 1"),
        ('"glod" != glod', "condition", "glod", '"glod" != gold'),
        ("player_has_pass", "condition", "player_has_pass", "playerHasPass"),
        ("gold > item.prize", "condition", "prize", "gold > item.price"),
        ("goldd += 1", "effect", "goldd", "gold += 1"),
        ("That is {item.pric} gold", "line", "pric", "That is {item.price} gold"),
    ],
)
def test_a_mistake_has_its_place_and_a_misspelling_its_fix(source, syntax, marked, fixed):
    (finding,) = proofread(source, syntax, KNOWN)
    assert (source[finding.start : finding.end], finding.fixed) == (marked, fixed)
    assert finding.severity == ("warning" if fixed else "error")


def test_a_key_that_nothing_resembles_is_left_to_the_game():
    assert [(f.severity, f.key) for f in proofread("isNight", "condition", KNOWN)] == [
        ("note", "isNight")
    ]


@given(st.text('ab é"(&|!=.{}[]\n1', max_size=20), st.sampled_from(["condition", "effect", "line"]))
def test_half_typed_text_is_always_marked_within_itself(source, syntax):
    for finding in proofread(source, syntax, KNOWN):
        assert 0 <= finding.start <= finding.end <= len(source)


def test_parameters_choices_and_the_keys_that_effects_make_are_known():
    trade = ActionSpec(
        type="TRADE",
        parameters=[{"name": "item", "choices_from": "wares"}],
        when="gold > item.price * item.weight and not sold",
        effects=["sold = true"],
    )
    rule = Rule(actions=["TRADE"], require="item.stock")
    context = {"wares": [{"id": "rope", "weight": 2}]}
    assert reviewed([trade], rules=[rule], context=context) == []
    assert reviewed([trade], [Law(action="TRAD")], context=context) == [
        ("laws", 0, "action", "There is no TRAD. Did you mean TRADE?")
    ]


def test_a_count_with_no_starting_value_gets_a_note():
    give = ActionSpec(type="GIVE", when="torches > 0", effects=["torches -= 1"])
    assert [found[2:] for found in reviewed([give])] == [
        ("when", "Add torches to Initial State, or have your game's context supply it.")
    ]


@pytest.mark.parametrize(
    ("rule", "key", "context"),
    [
        (Rule(require="not inCombat"), "inCombat", {"inCombat": False}),
        (Rule(require="curse == null or gold > curse + toll"), "toll", {"toll": 1}),
        (Rule(kind="target_exists"), "entities", {"entities": []}),
        (Rule(kind="coordinates", key="room.walls"), "room", {"room": {"walls": {}}}),
        (Rule(kind="resources", key="mana"), "mana", {"mana": 1}),
    ],
)
def test_a_rule_gets_a_warning_for_a_key_that_nothing_supplies(rule, key, context):
    def warned(**given):
        return [found[3] for found in reviewed(rules=[rule], **given) if "refuses" in found[3]]

    assert [f"whenever {key} is missing" in message for message in warned()] == [True]
    assert warned(context=context) == []


def test_an_ownership_rule_for_all_actions_names_one_that_has_no_item():
    actions = [ActionSpec(type="GIVE", parameters=[{"name": "item"}]), ActionSpec(type="WAVE")]
    assert "refuses WAVE" in reviewed(actions, rules=[Rule(kind="ownership")])[0][3]
    assert reviewed(actions, rules=[Rule(kind="ownership", actions=["GIVE"])]) == []


def test_examples_that_mean_the_same_are_flagged_while_both_actions_are_on(embedder):
    first = ActionSpec(type="OPEN", examples=["Let me in", "Please open the door"])
    second = ActionSpec(type="UNLOCK", examples=["Open the door, please"])
    other = ActionSpec(type="CLOSE", examples=["Shut the door"])
    found = reviewed([first, second, other], embedder=embedder)
    assert [each[:3] for each in found] == [("actions", 0, "examples"), ("actions", 1, "examples")]
    assert reviewed([first, second], embedder=embedder, off=[second]) == []


def test_edits_reach_a_rehearsed_agent_and_what_it_lived_through_stays():
    with Cortex.init(ScriptedModel(["Aye."]), embedding_model=None) as cortex:
        rehearsal = Rehearsal(cortex._runtime)

        def mind(state, memories):
            spec = {"initialState": state, "persona": {"startingMemories": memories}}
            return rehearsal.mind({"agent": "a", "spec": spec, "bridge": {}})

        first = mind({"gold": 1, "hp": 9, "old": 1}, ["Kept", "Dropped"])
        first.set_state({"gold": 5, "hp": 2, "earned": 1})
        second = mind({"gold": 1, "hp": 50}, ["Kept", "New"])
        state = second.record.state
        assert [state.get(key) for key in ("gold", "hp", "earned", "old")] == [5, 50, 1, None]
        assert [memory.text for memory in second.memory.all()] == ["Kept", "New"]


def test_a_user_s_own_model_file_is_never_deleted(tmp_path):
    (own := tmp_path / "mine.gguf").write_bytes(b"GGUF")
    with pytest.raises(ForbocError, match="not a download"):
        library.delete(str(own))
    assert own.exists()
