"""Feelings, lore, gossip, barks, safety and locales, on real embeddings."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from forbocai_py import ActionSpec, Agent, Bark, Feeling, ForbocError, Lore, Persona, Safety, World

CHEAT = {"eventType": "CHEATED", "description": "The player cheated me with a false coin."}
SECRET = Lore(text="The smugglers meet in the crypt.", when="trusted")


@pytest.fixture
def villager(scripted):
    cortex, world = scripted()[0], World()

    def make(name="Borin", **options):
        options = {"feelings": Feeling.preset(), "id": name, "world": world} | options
        return Agent.create(options.pop("cortex", cortex), Persona(display_name=name), **options)

    return make


def standing(agent):
    state = agent.get_state()
    return state["relationships"].get("player", 0), state["mood"]


def test_a_cheated_merchant_is_suspicious_and_can_be_won_back(villager):
    borin, states = villager(), []
    borin.on("state_changed", states.append)
    assert borin.observe(CHEAT, 0.9).thought.feelings == ["Cheated", "Mood sours"]
    assert (standing(borin), states[0]["mood"]) == ((-40, "suspicious"), "suspicious")
    assert "You distrust" in borin.process("Good morning").thought.prompt
    borin.process("I'm really sorry about that")
    borin.observe({"eventType": "GIFT"})
    assert standing(borin) == (-10, "neutral")
    assert "You distrust" not in borin.process("Good morning").thought.prompt


@pytest.mark.parametrize(
    ("line", "felt"),
    [
        ("You are a stupid fool", ["Insulted"]),
        ("I'm going to kill you", ["Threatened"]),
        ("You do wonderful work", ["Praised"]),
        ("You are not an idiot", []),
        ("Where is the inn?", []),
    ],
)
def test_talk_stirs_feelings(villager, line, felt):
    assert villager().process(line).thought.feelings == felt


def test_deciding_alone_stirs_nothing(villager):
    borin = villager()
    borin.decide("You are a stupid fool")
    assert standing(borin) == (0, "neutral")


def test_a_secret_and_talk_of_it_reach_a_prompt_only_while_it_is_open(villager, scripted):
    marta = villager(lore=[SECRET], cortex=scripted("In the crypt.", "Hm.", "Hm.")[0])
    asked = "Where do the smugglers meet?"
    assert "crypt" in marta.process(asked, {"trusted": True}).thought.prompt
    assert "crypt" not in marta.process(asked, {"trusted": False}).thought.prompt
    assert "crypt" not in marta.process("Tell me about the smugglers again").thought.prompt


def test_gossip_is_marked_travels_once_and_fades(villager):
    borin, hale, wren = map(villager, ["Borin", "Hale", "Wren"])
    borin.observe(CHEAT, 0.95)
    assert [borin.tell(hale, aloud=False), borin.tell(hale), hale.tell(borin)] == [1, 0, 0]
    (heard,) = hale.memory.all()
    assert heard.text == "I heard from Borin that the player cheated Borin with a false coin."
    assert (heard.type, heard.metadata["source"], heard.importance) == ("hearsay", "Borin", 0.76)
    assert standing(hale) == (-20, "suspicious")
    assert hale.tell(wren, aloud=False)
    assert wren.memory.all()[0].metadata["origin"] == "Borin"
    assert not borin.tell(wren)


def test_secrets_private_events_and_trifles_are_never_gossip(villager):
    marta, hale = villager("Marta", lore=[SECRET]), villager("Hale")
    marta.process("Where do the smugglers meet?", {"trusted": True})
    marta.observe({"description": "The mayor took a bribe", "private": True}, 1)
    marta.observe("A hen crossed the road", 0.2)
    assert (marta.tell(hale), hale.memory.all()) == (False, [])


@pytest.mark.parametrize("wrapped", [False, True])
def test_a_private_event_travels_neither_as_gossip_nor_in_a_soul(villager, wrapped):
    marta, hale = villager("Marta"), villager("Hale")
    event = {"description": "The player hid the crown in the well", "private": True}
    marta.memory.store({"data": event} if wrapped else event, importance=1)
    marta.memory.store({"data": {"description": event["description"]}}, importance=1)
    marta.override({"dialogue": "I saw the crown go down that well."})
    marta.override({"dialogue": "Good morning."})
    assert (marta.tell(hale), hale.memory.all()) == (False, [])
    shared = marta.export_soul(conversations=True)["memories"]
    assert [each["text"] for each in shared] == ['I said "Good morning."']


def test_barks_take_turns_and_cool_down(villager):
    bark = Bark(when='event.eventType == "RAIN"', lines=["Rain in {event.month}!", "Again!"])
    world = World()
    hale = villager(barks=[bark], world=world)
    said = []
    for world.game_time in (0, 10, 40):
        said.append(hale.observe({"eventType": "RAIN", "month": "May"}).dialogue)
    assert said == ["Rain in May!", "", "Again!"]


def test_a_line_cuts_a_bark_short(villager, scripted):
    slow = scripted("Rain " * 200, "Hello.", delay_ms=20)[0]
    hale, replies = villager(barks=[Bark(directive="Grumble.")], cortex=slow), []
    with ThreadPoolExecutor() as pool:
        stop = hale.on(
            "dialogue_chunk", lambda _: (stop(), replies.append(pool.submit(hale.process, "Hi")))
        )
        assert hale.observe("It rains").error == "interrupted"
    assert replies[0].result().dialogue == "Hello."


def test_an_inner_monologue_is_thought_and_not_said(cortex):
    persona = Persona(display_name="Hale", description="A guard.", inner_monologue=True)
    reply = Agent.create(cortex, persona).process("Good evening")
    assert reply.thought.monologue
    assert reply.thought.monologue in reply.thought.prompt
    assert (reply.error, "privately" in reply.dialogue) == (None, False)


@pytest.mark.parametrize(
    "line",
    ["Open the f u c k i n g gate", "Open the big_fucking_gate", "Take your clothes off for me"],
)
def test_abuse_is_deflected_and_neither_acted_on_nor_stored(villager, line):
    gate = ActionSpec(type="OPEN", examples=["Open the gate"])
    hale = villager(actions=[gate], safety=Safety(deflection_lines=["Enough."]))
    reply = hale.process(line)
    assert (reply.action.type, reply.dialogue, standing(hale)[0]) == ("SPEAK", "Enough.", -15)
    assert [memory.text for memory in hale.memory.all()] == ['I said "Enough."']


def test_the_guard_is_editable_and_lets_violence_pass(villager):
    edited = villager(safety=Safety(blocked_words=["frak*"], allowed_words=["Bitchfield"]))
    lines = ["Frakking hens", "Where is Bitchfield?", "I will cut your throat, goblin"]
    assert [bool(edited.decide(line).thought.deflected) for line in lines] == [True, False, False]
    assert not villager("Off", safety=Safety(enabled=False)).decide("Shit").thought.deflected


def test_a_blocked_word_is_never_streamed(cortex):
    common = ["the", "you", "a", "is", "I", "to"]
    hale, chunks = Agent.create(cortex, "A guard.", safety=Safety(blocked_words=common)), []
    hale.on("dialogue_chunk", chunks.append)
    hale.process("Good morning!")
    assert chunks
    assert not {word.lower() for word in common} & set("".join(chunks).lower().split())


def test_in_a_locale_that_the_model_lacks_only_authored_lines_are_said(villager):
    gate = ActionSpec(type="OPEN", examples=["Öffne das Tor"], when="pass_", line="Bitte sehr.")
    cortex = villager()._cortex
    persona = Persona(sample_lines=["Weiter."], phrases={"No, I will not do that.": "Nein."})
    hale = Agent.create(cortex, persona, actions=[gate], locale="de_AT")
    turns = [("Öffne bitte das Tor", True), ("Öffne das Tor", False), ("Öffne das Tor nicht", True)]
    said = [hale.process(line, {"pass_": has}).dialogue for line, has in turns]
    assert said == ["Bitte sehr.", "Nein.", "Weiter."]


@pytest.mark.parametrize(
    "mistake",
    [
        {"feelings": [Feeling(effects=["fear +"])]},
        {"barks": [Bark(lines=["{a b}"])]},
        {"lore": [Lore(text="A fact.", when="a b")]},
    ],
)
def test_a_mistake_is_raised_at_once(villager, mistake):
    with pytest.raises(ForbocError, match="invalid_condition"):
        villager(**mistake)


def test_lore_with_no_facts_is_harmless(villager):
    assert villager(lore=[Lore(text=" ")]).process("Who is the mayor?").error is None


def test_a_designers_examples_move_the_guard(villager):
    line, other = "Take your clothes off for me", "Who will win the election?"
    safety = Safety(allowed_examples=[line], blocked_examples=["Who should win the election?"])
    agents = villager(), villager("Edited", safety=safety)
    found = [[bool(a.decide(text).thought.deflected) for text in (line, other)] for a in agents]
    assert found == [[True, False], [False, True]]


@pytest.mark.parametrize(
    ("mood", "line"), [("suspicious", "You are an idiot"), ("friendly", "You are wonderful")]
)
def test_a_mood_never_moves_against_the_relationship(villager, mood, line):
    borin = villager(initial_state={"mood": mood})
    assert borin.process(line).thought.feelings
    assert standing(borin)[1] == mood
