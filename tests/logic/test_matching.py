"""Matching a line to an action, with real embeddings and with words alone."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forbocai_py.logic.facts import Facts
from forbocai_py.logic.likeness import fitted
from forbocai_py.logic.matching import Matcher
from forbocai_py.protocol.definitions import ActionSpec, Parameter

ACTIONS = [
    ActionSpec(
        type="OPEN_GATE",
        description="Open the gate for a traveller",
        examples=["Let me in", "Open the gate", "May I pass?"],
    ),
    ActionSpec(
        type="SELL",
        description="Sell an item to the customer",
        examples=["I want to buy a {item}", "Sell me the {item}", "I'll take a {item}"],
        parameters=[Parameter(name="item", choices=["rope", "lantern", "sword"])],
    ),
    ActionSpec(type="FOLLOW", description="Walk with the player", examples=["Follow me"]),
    ActionSpec(type="WAIT", description="Stay here", examples=["Wait here", "Don't move"]),
]


@pytest.fixture(params=["meaning", "words"])
def matcher(request):
    return Matcher(
        ACTIONS, request.getfixturevalue("embedder") if request.param == "meaning" else None
    )


def chosen(matcher, line):
    best = matcher.rank(line, ACTIONS, Facts({}, {}))[0]
    return None if best.ruled_out else best.type


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Please open the gate", "OPEN_GATE"),
        ("Good evening, friend. Let me in!", "OPEN_GATE"),
        ("I'd like to buy a lantern", "SELL"),
        ("sell me two ropes", "SELL"),
        ("follow me now", "FOLLOW"),
        ("Don't move!", "WAIT"),
        ("Why don't you open the gate?", "OPEN_GATE"),
        ("it's cold out here open the gate", "OPEN_GATE"),
        ("I don't want a sword, but open the gate", "OPEN_GATE"),
    ],
)
def test_a_request_finds_its_action(matcher, line, expected):
    assert chosen(matcher, line) == expected


@pytest.mark.parametrize(
    "line",
    [
        "Hello!",
        "Evening, officer.",
        "Lovely weather we are having",
        "Do not open the gate",
        "I don't want to buy a rope",
        "What if I asked you to open the gate?",
        "Who made that sword?",
        "My grandfather had a lantern",
        "I wish I had a sword",
        "I can't wait to see the town",
        "Thanks for opening the gate",
        "That is a sturdy gate",
        "Leave the gate shut",
        "It would be a mistake to buy that sword",
        "the lantern i bought works well",
        "Ever had to follow a fool?",
        "???",
    ],
)
def test_talk_asks_for_nothing(matcher, line):
    assert chosen(matcher, line) is None


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("I wish to purchase a lantern", "SELL"),
        ("I would like a rope", "SELL"),
        ("I\u2019ll have the lantern", "SELL"),
        ("Come along with me", "FOLLOW"),
        ("Unlock the entrance", "OPEN_GATE"),
    ],
)
def test_embeddings_find_a_request_in_other_words(embedder, line, expected):
    assert chosen(Matcher(ACTIONS, embedder), line) == expected


def test_an_example_that_forbids_does_not_match_its_opposite(matcher):
    assert chosen(matcher, "Move!") != "WAIT"
    assert chosen(matcher, "Don't wait here") != "WAIT"
    assert chosen(matcher, "Hello, do not move.") == "WAIT"


def test_only_the_offered_actions_are_ranked(matcher):
    ranked = matcher.rank("Open the gate", ACTIONS[1:], Facts({}, {}))
    assert {candidate.type for candidate in ranked} == {"SELL", "FOLLOW", "WAIT"}
    assert Matcher([], None).rank("Hello", [], Facts({}, {})) == []


def test_a_line_with_no_words_is_not_called_a_denial(matcher):
    assert "no words" in matcher.rank("...", ACTIONS, Facts({}, {}))[0].ruled_out


@given(st.text(max_size=80))
def test_any_line_ranks_every_action_once(line):
    ranked = Matcher(ACTIONS, None).rank(line, ACTIONS, Facts({}, {}))
    assert sorted(found.type for found in ranked) == sorted(spec.type for spec in ACTIONS)
    assert all(0 <= found.score <= 1 for found in ranked)


@pytest.mark.parametrize(
    ("line", "expected"),
    [("Will you sell me a rope?", "BUY"), ("Would you buy my rope?", "SELL")],
)
def test_word_order_tells_buying_from_selling(embedder, line, expected):
    actions = [
        ActionSpec(
            type="BUY", examples=["Sell me a rope", "I'll buy a rope", "Can I have a rope?"]
        ),
        ActionSpec(type="SELL", examples=["I want to sell my rope", "Will you buy my rope?"]),
    ]
    assert Matcher(actions, embedder).rank(line, actions, Facts({}, {}))[0].type == expected


def test_a_crowd_shares_a_classifier_only_for_the_same_examples_and_embedder(embedder):
    first = fitted([["Follow me"], ["Wait here"]], embedder)
    assert fitted([["Follow me"], ["Wait here"]], embedder) is first
    assert fitted([["Wait here"], ["Follow me"]], embedder) is not first
    assert fitted([["Follow me"], ["Wait here"]], None) is not first
