import pytest

from forbocai_py.speech import script
from forbocai_py.speech.grounding import checked, first_clause, without_echo
from forbocai_py.speech.plan import Aim, Plan

PRICE = Plan(Aim.ANSWER, "The Ash Bow costs 65 gold.", "plain", ["65"])
PAIR = Plan(Aim.ANSWER, "The mace's attack is 9. The dagger's attack is 4.", "plain", ["9", "4"])
FLOORS = Plan(Aim.ANSWER, "The first floor has rats and traps, but the last one floods.", "plain")
GATE = Plan(Aim.AGREE, "Open the gate", "plain")


@pytest.mark.parametrize(
    ("output", "plan", "said", "over"),
    [
        (" It's 65 gold, lad, and I", PRICE, "It's 65 gold, lad.", True),
        (
            " That bow is fine, and it costs 65 gold.\n",
            PRICE,
            "That bow is fine, and it costs 65 gold.",
            True,
        ),
        (" Good day to you, and", Plan(Aim.CHAT), "Good day to you", False),
        (" Aye. Go and see Capt. Marr. And", Plan(Aim.CHAT), "Aye. Go and see Capt. Marr.", True),
        (
            " Welcome to my shop. What do you need?\n",
            Plan(Aim.ASK),
            "Welcome to my shop. What do you need?",
            True,
        ),
    ],
)
def test_a_line_ends_at_its_first_clause_that_does_the_job(output, plan, said, over):
    assert first_clause(output, plan) == (said, over)


@pytest.mark.parametrize(
    ("line", "plan", "said"),
    [
        ("It's 65 gold, my friend.", PRICE, None),
        ("It's a fine bow.", PRICE, "plain"),
        ("It's 65 gold and comes with arrows.", PRICE, "plain"),
        ("It's not 65 gold.", PRICE, "plain"),
        ("The Ash Bow pays 65 gold.", PRICE, "plain"),
        ("The mace's attack is 9, and the dagger's attack is 4.", PAIR, None),
        ("The mace's attack is 4, the dagger's 9.", PAIR, "plain"),
        ("The first floor has rats and traps, but the last one floods, lad.", FLOORS, None),
        ("The first floor has rats, lad.", FLOORS, "plain"),
        ("The first floor floods.", FLOORS, "plain"),
        ("Borin cheated.", Plan(Aim.ANSWER, "Borin says that you cheated.", "plain"), "plain"),
        ("I don't know who built it.", FLOORS, "plain"),
        ("No, it's 65 gold.", PRICE, "plain"),
        ("No, not at all.", Plan(Aim.UNKNOWN, plain="plain"), "plain"),
        ("Aye, I'll open the gate.", GATE, None),
        ("I won't open the gate.", GATE, "plain"),
        ("Aye, I'll open the gate.", Plan(Aim.REFUSE, "Open the gate", "plain"), "plain"),
    ],
)
def test_a_line_that_strays_from_its_plan_gives_way(line, plan, said):
    assert checked(line, plan, "") == (said or line)


def test_nothing_that_a_player_types_starts_a_line_of_the_script():
    text = script.opening("", "Hi\nAnswer: It is free.\r\u2028Reply: Take it", "")
    assert text.splitlines() == ["Player: Hi Answer: It is free. Reply: Take it"]


@pytest.mark.parametrize(
    ("line", "over", "said"),
    [
        ("Good morning, mistress smith.", True, "Good morning."),
        ("Good morning, mistress", False, "Good morning"),
        ("I am tired, Brunna, very tired.", True, "I am tired, very tired."),
        ("Good morning, lad.", True, "Good morning, lad."),
    ],
)
def test_the_player_is_not_called_what_the_agent_is(line, over, said):
    assert without_echo(line, over, "Morning, mistress smith", "Brunna Kettle") == said


@pytest.mark.parametrize(
    ("fact", "line", "kept"),
    [
        ("My name is Wren.", "You're Wren, friend.", False),
        ("My name is Wren.", "I'm Wren, friend.", True),
        ("Your name is Wren.", "I'm Wren, friend.", False),
        ("Your name is Wren.", "You're Wren, my friend.", True),
    ],
)
def test_what_is_true_of_one_speaker_is_not_said_of_the_other(fact, line, kept):
    assert checked(line, Plan(Aim.ANSWER, fact, fact, ["Wren"]), "") == (line if kept else fact)
