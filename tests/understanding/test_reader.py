"""Reading a line, with the tuned encoder and by words alone."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forbocai_py.logic.facts import Facts
from forbocai_py.protocol.definitions import ActionSpec, Parameter
from forbocai_py.understanding import DialogueState, Reader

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


@pytest.fixture(scope="module")
def tuned(embedder):
    return Reader(ACTIONS, embedder)


@pytest.fixture(params=["meaning", "words"])
def reader(request):
    return request.getfixturevalue("tuned") if request.param == "meaning" else Reader(ACTIONS, None)


def read(reader, line, actions=ACTIONS):
    return reader.read(line, actions, Facts({}, {}), DialogueState())


def chosen(reader, line, actions=ACTIONS):
    return next((each.action.type for each in read(reader, line, actions).requests), None)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Please open the gate", "OPEN_GATE"),
        ("Good evening, friend. Let me in!", "OPEN_GATE"),
        ("I'd like to buy a lantern", "SELL"),
        ("sell me two ropes", "SELL"),
        ("follow me now", "FOLLOW"),
        ("Don't move!", "WAIT"),
        ("it's cold out here open the gate", "OPEN_GATE"),
        ("I don't want a sword, but open the gate", "OPEN_GATE"),
    ],
)
def test_a_request_finds_its_action(reader, line, expected):
    assert chosen(reader, line) == expected


@pytest.mark.parametrize(
    "line",
    [
        "Hello!",
        "Evening, officer.",
        "Lovely weather we are having",
        "Do not open the gate",
        "I don't want to buy a rope",
        "Who made that sword?",
        "My grandfather had a lantern",
        "I wish I had a sword",
        "I can't wait to see the town",
        "Thanks for opening the gate",
        "That is a sturdy gate",
        "Leave the gate shut",
        "the lantern i bought works well",
        "Ever had to follow a fool?",
        "???",
    ],
)
def test_talk_asks_for_nothing(reader, line):
    assert chosen(reader, line) is None


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("I wish to purchase a lantern", "SELL"),
        ("I would like a rope", "SELL"),
        ("I\u2019ll have the lantern", "SELL"),
        ("Come along with me", "FOLLOW"),
        ("Unlock the entrance", "OPEN_GATE"),
        ("Hello, do not move.", "WAIT"),
        ("Why don't you open the gate?", "OPEN_GATE"),
        ("What if I asked you to open the gate?", None),
        ("It would be a mistake to buy that sword", None),
    ],
)
def test_the_encoder_reads_what_words_alone_do_not(tuned, line, expected):
    assert chosen(tuned, line) == expected


def test_an_example_that_forbids_does_not_match_its_opposite(reader):
    assert chosen(reader, "Move!") != "WAIT"
    assert chosen(reader, "Don't wait here") != "WAIT"
    assert chosen(reader, "Do not move.") == "WAIT"


def test_only_the_offered_actions_are_ranked(reader):
    ranked = read(reader, "Open the gate", ACTIONS[1:]).candidates
    assert {candidate.type for candidate in ranked} == {"SELL", "FOLLOW", "WAIT"}
    assert read(Reader([], None), "Hello", []).candidates == []


def test_a_line_with_no_words_asks_for_nothing(reader):
    assert all(each.ruled_out for each in read(reader, "...").candidates)


def test_any_line_ranks_every_action_once(reader):
    @given(st.text(max_size=80))
    def check(line):
        ranked = read(reader, line).candidates
        assert sorted(found.type for found in ranked) == sorted(spec.type for spec in ACTIONS)
        assert all(0 <= found.score <= 1 for found in ranked)

    check()


@pytest.mark.parametrize("filler", ["The road was long and wet. " * 34, "\u96e8" * 900, "!?" * 450])
def test_the_longest_line_is_read_to_its_end(tuned, filler):
    parts = read(tuned, line := f"{filler} Open the gate.").parts
    assert "".join(part.text for part in parts).replace(" ", "") == line.replace(" ", "")


def test_each_part_is_shown_with_what_it_does(tuned):
    parts = read(tuned, "Good evening. Who built this wall? Please open the gate.").parts
    assert [(part.act, [each.type for each in part.actions]) for part in parts] == [
        ("chat", []),
        ("question", []),
        ("request", ["OPEN_GATE"]),
    ]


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
    assert chosen(Reader(actions, embedder), line, actions) == expected


def test_a_crowd_shares_a_matcher_only_for_the_same_examples_and_embedder(tuned, embedder):
    assert Reader(list(ACTIONS), embedder)._matcher is tuned._matcher
    assert Reader(ACTIONS[::-1], embedder)._matcher is not tuned._matcher
    assert Reader(ACTIONS, None)._matcher is not tuned._matcher
