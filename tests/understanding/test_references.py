"""From a player's words to one of the game's choices."""

import pytest

from forbocai_py.logic.facts import Facts
from forbocai_py.protocol.definitions import Choice
from forbocai_py.understanding import DialogueState, named
from forbocai_py.understanding.references import Resolver

WARES = [
    *map(Choice._of, ["iron_sword", "silver_sword", "rope", "rope_ladder", "lantern", "ruby"]),
    *map(Choice._of, ["cane", "note", "turkey", "knife", "axe", "torch"]),
    Choice(id="hp1", name="Potion of Healing", aliases=["medicine"]),
]
THINGS = [
    Choice(id="rope", price=5, position=[9, 0], hostile=True),
    Choice(id="lamp", price=9, position=[1, 0]),
    Choice(id="tonic", name="healing potion", price=3, position=[4, 0], hostile=True),
    Choice(id="avis", name="Avis Wind", price=40, kind="bow"),
    Choice(id="flint", price=1, stock=0),
]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("The IRON sword, please", "iron_sword"),
        ("two ropes", "rope"),
        ("a rope ladder", "rope_ladder"),
        ("that ladder", "rope_ladder"),
        ("any medicine?", "hp1"),
        ("I want a potion", "hp1"),
        ("a lanturn", "lantern"),
        ("one of the lanturns", "lantern"),
        ("three rubies", "ruby"),
        ("two turkeys and a rope", "turkey rope"),
        ("your knives", "knife"),
        ("both axes", "axe"),
        ("some torches", "torch"),
        ("Can I have a rope?", "rope"),
        ("Why not a rope?", "rope"),
        ("a sword", "iron_sword silver_sword"),
        ("a dragon", ""),
        ("", ""),
    ],
)
def test_a_line_names_a_choice(line, expected):
    assert named(line, WARES) == expected.split()


def resolve(text, *focus):
    facts = Facts({}, {"position": [0, 0]})
    groups = [group.split() for group in focus]
    return Resolver(THINGS, DialogueState(focus=groups), {"item"}, facts, "en", None).resolve(text)


@pytest.mark.parametrize(
    ("text", "focus", "expected"),
    [
        ("it", ["lamp", "rope"], "lamp"),
        ("that item", ["stranger", "rope"], "rope"),
        ("it", ["rope lamp", "rope"], "rope"),
        ("this beauty", ["lamp"], "lamp"),
        ("the other one", ["lamp", "rope"], "rope"),
        ("the other one", ["rope", "rope lamp"], "lamp"),
        ("the second one", ["tonic", "rope lamp"], "lamp"),
        ("the last", ["rope lamp tonic"], "tonic"),
        ("both", ["rope lamp"], "rope lamp"),
        ("the cheapest", [], "tonic"),
        ("the cheaper one", ["lamp", "rope"], "rope"),
        ("the most expensive", ["rope lamp"], "lamp"),
        ("the nearest", [], "lamp"),
        ("the nearest enemy", [], "tonic"),
        ("the bow", [], "avis"),
        ("a potion", ["rope"], "tonic"),
    ],
)
def test_words_point_to_a_choice(text, focus, expected):
    found = resolve(text, *focus)
    assert ([choice.id for choice in found.choices], found.sure) == (expected.split(), True)


@pytest.mark.parametrize(
    ("text", "focus"),
    [("a mana potion", []), ("it", ["rope lamp"]), ("it", ["a", "b", "c", "rope"])],
)
def test_a_guess_is_not_sure(text, focus):
    found = resolve(text, *focus)
    assert (len(found.choices), found.sure) == (1, False)


@pytest.mark.parametrize(
    ("text", "unknown"), [("a horse", True), ("a healing salve", True), ("something", False)]
)
def test_what_is_in_focus_does_not_stand_in_for_another_thing(text, unknown):
    found = resolve(text, "rope")
    assert (list(found.choices), found.unknown) == ([], unknown)


def resolve_after(text, *lines):
    choices = list(map(Choice._of, ["ash_longbow", "turnip_seeds", "melon_seeds", "red_creek"]))
    state = DialogueState()
    for line in lines:
        state = state.after_saying(line, choices)
    found = Resolver(choices, state, set(), Facts({}, {}), "en", None).resolve(text)
    return [choice.id for choice in found.choices]


@pytest.mark.parametrize(
    ("text", "lines", "expected"),
    [
        ("the cattle thieves", ["Red Creek? Cattle thieves.", "Or a longbow."], ["red_creek"]),
        ("a packet", ["The melon seeds are rare."], ["melon_seeds"]),
        ("them", ["The melon seeds are rare.", "Seeds need sun."], ["melon_seeds"]),
        ("the new bow", ["The melon seeds are rare."], ["ash_longbow"]),
        ("a horse", ["No horse can outrun the longbow."], []),
    ],
)
def test_a_thing_is_known_by_what_was_said_of_it(text, lines, expected):
    assert resolve_after(text, *lines) == expected


@pytest.mark.parametrize(
    ("said", "heard", "topic"),
    [
        ("Try the Oak Staff.", "And the derelict, is it haunted?", "derelict_survey"),
        ("Try the Oak Staff.", "Would it burn in a fire pit?", "oak_staff"),
        ("Try the Oak Staff. It is slower than your sword.", "Hm.", "oak_staff"),
        ("Hello.", "The staff is dull. Is the sword any good?", "fire_sword"),
    ],
)
def test_the_focus_follows_the_topic_and_not_an_aside(said, heard, topic):
    choices = list(map(Choice._of, ["oak_staff", "fire_sword", "derelict_survey"]))
    state = DialogueState().focused(["oak_staff"])
    for sentence in said.split(". "):
        state = state.after_saying(sentence, choices)
    assert state.after_hearing(heard, choices).focus[0] == [topic]
