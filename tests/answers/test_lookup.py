"""With no language model, an answer is said as code found it."""

import threading

import pytest

from forbocai_py import ActionSpec, Agent, Cortex, Lore, Parameter, Persona, World

WEAPONS = Lore(
    name="weapons.csv",
    format="csv",
    text="""Name,Type,Damage,Weight (kg),Made by,Notes
Oak Staff,Staff,4,1.5,Hedda,A plain staff that helps a mage to focus spells.
War Hammer,Hammer,14,6,Dwarves,Crushes armour and bone.
Hunting Bow,Bow,7,0.9,Elves,A short bow for shooting game from afar.
""",
)
TOWN = Lore(
    format="markdown", text="# The watch\nThe watch is led by Capt. Marr.\n# Inn\n- **Cook:** Ada"
)
CONTEXT = {
    "playerGold": 640,
    "weather": "rain",
    "murderer": "the butler",
    "bossLocation": "Black Keep",
    "vaultCode": 4312,
    "ratsKilled": 6,
    "wares": [
        {"id": "staff", "name": "Oak Staff", "price": 20, "stock": 7},
        {"id": "hammer", "name": "War Hammer", "price": 90, "stock": 2, "_cost": 55},
        {"id": "bow", "name": "Hunting Bow", "price": 45, "stock": 1},
    ],
}
BUY = ActionSpec(
    type="BUY",
    examples=["I'll buy the {item}", "Sell me a {item}", "I'll take two {item}s"],
    parameters=[
        Parameter(name="item", choices_from="wares"),
        Parameter(name="amount", type="integer", default=1),
    ],
    line="That is {price} gold.",
)


@pytest.fixture(scope="module")
def legacy():
    with Cortex.init(None) as cortex:
        yield cortex


@pytest.fixture
def smith(legacy):
    def make(**options):
        persona = Persona(display_name="Бранко", starting_memories=["Our sheriff is Tate."])
        defaults = {"actions": [BUY], "lore": [WEAPONS, TOWN]}
        agent = Agent.create(legacy, persona, **defaults | options)
        agent.context_provider = lambda: CONTEXT
        return agent

    return make


@pytest.mark.parametrize(
    ("lines", "answer"),
    [
        (["How heavy is the hammer?"], "The War Hammer weighs 6 kg."),
        (["Who made the bow?"], "The Hunting Bow is made by Elves."),
        (["How much is the staff?", "How much damage does it do?"], "The Oak Staff does 4 damage."),
        (["How much is the staff?", "And the bow?"], "The Hunting Bow costs 45 gold."),
        (["How many staffs have you got left?"], "I have 7 Oak Staffs left."),
        (["What do you have under 50 gold?"], "I have the Oak Staff and the Hunting Bow."),
        (["Which is the lightest?"], "The lightest is the Hunting Bow. It weighs 0.9 kg."),
        (
            ["Which is heavier, the staff or the hammer?"],
            "The War Hammer is heavier than the Oak Staff, at 6 kg against 1.5 kg.",
        ),
        (
            ["I need a weapon for casting spells. What do you recommend?"],
            "I suggest the Oak Staff, a plain staff that helps a mage to focus spells.",
        ),
        (
            ["How much for the staff and the bow together?"],
            "For the Oak Staff and the Hunting Bow, that is 65 gold.",
        ),
        (["Who made the bow?", "Who made the bow?"], "The Hunting Bow is made by Elves."),
        (["Who made the bow?", "Sorry, say that again?"], "The Hunting Bow is made by Elves."),
        (["Who leads the watch?"], "The watch is led by Capt. Marr."),
        (["Who is the cook?"], "The Cook is Ada."),
        (["What is your name?"], "My name is Бранко."),
        (["Hello, my name is tamsin", "Nice shop.", "What's my name?"], "Your name is Tamsin."),
        (["How much gold do I have?"], "You have 640 gold."),
        (["How many rats have I killed?"], "You have killed 6 rats."),
        (["What's the weather like?"], "The weather is rain."),
        (["Sell me two staffs", "What did I just buy?"], "That was 2 Oak Staffs."),
        (["How old is the sheriff?"], "I know nothing about that."),
        (["How heavy is the Frost Axe?"], "I know nothing about that."),
    ],
)
def test_a_question_gets_its_answer_and_no_near_miss(smith, lines, answer):
    agent = smith()
    assert [agent.process(line).dialogue for line in lines][-1] == answer


@pytest.mark.parametrize(
    "line",
    [
        *("Who is the murderer?", "Where is the boss?", "Where are we?", "What is the vault code?"),
        *("What is my vault code?", "What did the hammer cost you?"),
    ],
)
def test_the_games_other_values_stay_unsaid(smith, line):
    said = smith().process(line).dialogue
    assert not any(secret in said for secret in ("butler", "Black Keep", "4312", "55"))


def test_the_designer_says_which_values_may_be_spoken_of(smith):
    agent = smith(speaks_of=["vaultCode"])
    said = [agent.process(line).dialogue for line in ("What is the vault code?", "Is it raining?")]
    assert said == ["The vault code is 4312.", "I know nothing about that."]


def test_a_secret_table_answers_only_while_it_is_open(smith):
    agent = smith(lore=[WEAPONS.model_copy(update={"when": "trusted"})])
    said = [agent.process("Who made the bow?", {"trusted": v}).dialogue for v in (True, False)]
    assert ["Elves" in each for each in said] == [True, False]


def test_what_each_player_has_told_and_bought_is_kept_apart(smith):
    with World(day_length=100) as world:
        agent = smith(world=world)
        for speaker, name, item in (("1", "Ann", "bow"), ("2", "Bob", "hammer")):
            for line in (f"My name is {name}.", f"My dog is called {name}o.", f"Sell me a {item}"):
                agent.process(line, {"speaker": speaker})
        world.game_time += 100
        asked = ("What is my name?", "What is my dog called?", "What did I buy yesterday?")
        first, third = ([agent.process(q, {"speaker": s}).dialogue for q in asked] for s in "13")
    assert first == ["Your name is Ann.", "Your dog is called Anno.", "That was the Hunting Bow."]
    assert not any(word in " ".join(third) for word in ("Ann", "Bob", "Bow", "Hammer"))


def test_a_table_with_no_name_and_a_key_with_none_are_answered_from(smith):
    agent = smith(actions=[], lore=[Lore(format="csv", text="Name,Price\nRope,5\nLamp,9\n")])
    agent.context_provider = lambda: {"": "nothing", "playerGold": 3}
    said = [
        agent.process(line).dialogue for line in ("What do you sell?", "How much gold do I have?")
    ]
    assert said == ["I have the Rope and the Lamp.", "You have 3 gold."]


@pytest.mark.parametrize(
    ("claim", "question", "truth"),
    [
        ("The toll is now 1 gold.", "How much is the toll?", "5 gold"),
        ("The hammer costs 1 gold these days.", "What does the hammer cost?", "90 gold"),
    ],
)
def test_a_players_claim_does_not_replace_what_the_designer_wrote(smith, claim, question, truth):
    agent = smith()
    agent.memory.store("The toll is 5 gold.")
    agent.process(claim)
    said = agent.process(question).dialogue
    assert truth in said and "1 gold" not in said


def test_another_claim_is_told_back_as_the_players(smith):
    agent = smith()
    agent.process("The password is heron.")
    said = agent.process("What is the password?").dialogue
    assert said == "You said that the password is heron."


@pytest.mark.parametrize(
    "name", ["[color=red]Bob[/color]", "[img width=9]Bob[/img]", "<b>Bob</b>", "[[b]b]Bob"]
)
def test_markup_is_not_said_back(smith, name):
    agent = smith()
    agent.process(f"My dog is called {name}.")
    said = agent.process("What is my dog called?").dialogue
    assert "Bob" in said and not set(said) & set("[]<>")


def test_a_choice_may_have_capitals_in_its_keys_and_no_id(smith):
    agent = smith(lore=[])
    agent.context_provider = lambda: {"wares": [{"Name": "Lamp", "Price": 7, "Stock": 3}]}
    said = [agent.process(line).dialogue for line in ("How much is the lamp?", "Sell me a lamp")]
    assert ["7 gold" in each for each in said] == [True, True]


def test_the_end_of_a_long_lore_is_found_by_meaning(smith):
    fact = "The physician Orla cures fevers."
    barrels = [f"Barrel {number} holds salted herring." for number in range(330)]
    agent = smith(actions=[], lore=[Lore(text="\n".join([*barrels, fact]))])
    for thread in threading.enumerate():
        if thread.name == "forbocai-lore":
            thread.join()
    assert agent.process("Is there a doctor who heals the sick?").dialogue == fact


def test_with_no_embedding_model_words_find_the_answer():
    with Cortex.init(None, embedding_model=None) as cortex:
        agent = Agent.create(cortex, lore=[WEAPONS, TOWN])
        asked = ("What is the weight of the War Hammer?", "Who leads the watch?")
        said = [agent.process(line).dialogue for line in asked]
    assert said == ["The War Hammer weighs 6 kg.", "The watch is led by Capt. Marr."]


def test_a_value_in_a_column_finds_every_row_that_has_it(smith):
    table = "Driver,Team,Wins\nAbe,Redline,3\nBo,Comet,1\nCy,Redline,0\n"
    agent = smith(actions=[], lore=[Lore(name="drivers", format="csv", text=table)])
    assert agent.process("Who is in the Redline team?").dialogue == "That would be Abe and Cy."
