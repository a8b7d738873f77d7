"""What a card's text becomes."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from forbocai_py import ActionSpec, Agent, Cortex, ScriptedModel
from forbocai_py.cards import read_card

FACTS = [f"Crossing number {n} took her past the old mill." for n in range(60)]


def book(*entries):
    return {"entries": list(entries)}


def test_names_are_filled_in_any_case(read):
    text = "{{Char}} owes {{USER}}. <bot> and <CHAR> trust <User>. {{user}} pays {{ char }}."
    persona = read(description=text, nickname="Odi").persona
    assert persona.display_name == "Odile"
    assert persona.description == (
        "Odi owes the player. Odi and Odi trust the player. The player pays Odi."
    )


def test_v3_macros_are_filled_the_same_way_each_time(read):
    text = (
        r"She has {{ROLL:d1}} {{reverse:rao}}{{// no}}{{comment: no}}{{hidden_key:no}} and "
        r"{{Pick::{{char}}'s hat\, worn}}{{time}}. She is {{random:old,wise}} at {{roll:9999}}."
    )
    card = read(description=text)
    first, second = card.persona.description.split(". ")
    assert first == "She has 1 oar and Odile's hat, worn"
    assert second.split()[2] in ("old", "wise")
    assert card.notes == ["Macros with no value here were removed: {{time}}."]
    assert read(description=text) == card


@pytest.mark.parametrize(
    ("greeting", "lines"),
    [
        ('*She waves.* "Hop in." *The boat rocks.* "Sit down!"', ["Hop in. Sit down!"]),
        ("*waves* Hop in. *grins", ["Hop in."]),
        ("\u201cWell,\u201d she says, \u201chop in,\u201d and waves.", ["Well, hop in."]),
        ('*She reads "No dogs." aloud.* Hop in.', ["Hop in."]),
        ('They call me "Oar" here.', ['They call me "Oar" here.']),
        ('"I *never* sink."', ["I never sink."]),
        ("{{char}} looks up.\r\nHop in.", ["Hop in."]),
        ("{{char}}: Hi, {{user}}! Is it {{user}}'s?", ["Hi, traveller! Is it the traveller's?"]),
        ("<b>Hop in.</b> ![boat](boat.png)", ["Hop in."]),
        ("\x1b[32mHop in.\x1b[0m\x07", ["Hop in."]),
        ("*She says nothing.*", []),
    ],
)
def test_only_what_is_said_becomes_a_sample_line(read, greeting, lines):
    assert read(first_mes=greeting).persona.sample_lines == lines


def test_examples_give_the_characters_lines_and_nobody_elses(read):
    examples = (
        "<START>\n{{user}}: How much?\nToo much?\n{{char}}: Two coins.\n*nods* Each way.\n"
        "Bram: I paid three.\n<start>\nYou: Faster!\nodile: Row yourself."
    )
    persona = read(first_mes="Hop in.", mes_example=examples, alternate_greetings=["Yo."]).persona
    assert persona.sample_lines == ["Hop in.", "Two coins. Each way.", "Row yourself.", "Yo."]


def test_trait_lists_and_dialogue_in_a_description_are_untangled(read):
    persona = read(
        description='[{{char}}\'s mind = "dry", "fair"]\n{Body("tall" + "grey")}\n<START>\n'
        '{{user}}: "Family?"\n{{char}}: *shrugs* "My brother drowned."\n'
        "[Scenario: You are late and {{char}} has your bag.]"
    ).persona
    assert persona.description == (
        "Odile's mind: dry, fair. Body: tall, grey. "
        "Scenario: the player is late and Odile has the player's bag."
    )
    assert persona.starting_memories == ["My brother drowned."]


def test_enabled_lore_becomes_memories_that_name_their_subject(read):
    card = read(
        character_book=book(
            {"keys": ["weir"], "content": "@@depth 4\nIt drowned\n{{char}}'s brother."},
            {"keys": ["/mill/i"], "content": "The mill is shut.", "constant": True},
            {"keys": ["gold"], "content": "Under the jetty.", "enabled": False},
            {"keys": ["key"], "content": "@@dont_activate\nIn her boot."},
        ),
        system_prompt="Be verbose.",
    )
    assert card.persona.starting_memories[0] == "The mill is shut."
    assert card.persona.starting_memories[1].startswith("Weir: It drowned")
    assert len(card.persona.starting_memories) == 2
    assert "2 disabled lorebook entries were left out." in card.notes
    assert any("system prompt was left out" in note for note in card.notes)


@pytest.mark.parametrize("context_tokens", [256, 1024])
def test_a_long_card_loses_nothing_and_keeps_its_personality(write, context_tokens):
    path = write(description=" ".join(FACTS), personality="Dry.", first_mes="Hop in.")
    card = read_card(path, context_tokens=context_tokens)
    description, memories = card.persona.description, card.persona.starting_memories
    assert description.startswith(FACTS[0])
    assert description.endswith("Dry.")
    assert context_tokens // 2 < len(description) <= context_tokens * 3 // 4
    assert " ".join([description.removesuffix(" Dry."), *memories]) == " ".join(FACTS)
    assert max(map(len, memories)) <= 160
    assert f"{len(memories)} starting memories" in card.notes[0]


def test_past_the_list_limit_every_entry_keeps_its_opening(read):
    entries = [{"content": " ".join(f"Isle {n}: {fact}" for fact in FACTS[:6])} for n in range(200)]
    card = read(character_book=book(*entries))
    memories = card.persona.starting_memories
    assert len(memories) == 256
    assert sum(FACTS[0] in memory for memory in memories) == 200
    assert any("344 more had to be left out" in note for note in card.notes)


@pytest.mark.parametrize("words", ["She rows at dawn. ", "彼女は夜明けに舟を漕ぐ。", "Qx7, zk9; "])
def test_the_real_prompt_holds_the_whole_persona(write, cortex, words):
    path = write(description=words * 300, first_mes=words, alternate_greetings=["Hop in."])
    persona = read_card(path).persona
    prompt = Agent.from_card(path, cortex=cortex).process("Hello").thought.prompt
    assert persona.description in prompt
    assert "Hop in." in prompt


PARTS = ["{{char}}:", "{{user}}:", "<START>", "{{", "}}", "\ud800", "word " * 40, "x" * 200]
PARTS += list('\n\r\0\u2028 *"[]=.,;:門')


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(text=st.lists(st.sampled_from(PARTS), max_size=40).map("".join))
def test_any_text_gives_short_entries_on_one_line(read, text):
    fields = dict.fromkeys(("nickname", "description", "first_mes", "mes_example"), text)
    persona = read(**fields, character_book=book({"keys": [text], "content": text})).persona
    for entry in (*persona.sample_lines, *persona.starting_memories):
        assert entry.splitlines() == [entry.strip()]
        assert len(entry) <= 160


def test_an_agent_from_a_card_knows_its_lore_and_takes_the_other_options(write, cortex, caplog):
    lore = book({"content": "The weir drowned her brother."}, {"content": "Eels cost two coins."})
    agent = Agent.from_card(
        write(character_book=lore),
        cortex=cortex,
        id="odile",
        initial_state={"fear": 9},
        actions=[ActionSpec(type="FERRY", examples=["Take me across"])],
    )
    recalled = agent.memory.recall("How did your sibling die?")[0]
    assert (recalled.text, recalled.type) == ("The weir drowned her brother.", "knowledge")
    assert (agent.id, agent.get_state()["fear"]) == ("odile", 9)
    assert agent.decide("Take me across").action.type == "FERRY"
    assert "2 lorebook entries became 2 starting memories" in caplog.text


def test_an_agent_fits_its_card_to_the_context_of_its_cortex(write, caplog):
    with Cortex.init(ScriptedModel(["Aye."]), embedding_model=None, context_tokens=256) as small:
        Agent.from_card(write(description=" ".join(FACTS[:8])), cortex=small)
    assert "a persona of 64 tokens" in caplog.text
