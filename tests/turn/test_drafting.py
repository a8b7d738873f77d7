"""Drafts of written lines, with a scripted model in the larger one's place."""

import threading
from types import SimpleNamespace

import pytest

from forbocai_py import ActionSpec, Cortex, ForbocError, Law, Persona, Rule, Safety, ScriptedModel
from forbocai_py.cortex import catalogue
from forbocai_py.host.studio import briefs
from forbocai_py.host.studio.drafting import Drafting, drafting_model, drafts
from forbocai_py.host.studio.review import sample_facts
from forbocai_py.logic.safety import Guard

ODO = Persona(display_name="Odo", description="A shrewd merchant.", sample_lines=["Fine goods!"])
SOLD = "The {item} is yours for {item.price * amount} gold."


def trade(*, refusal=False, **fields):
    spec = ActionSpec(
        type="TRADE",
        examples=["Sell me a {item}"],
        parameters=[{"name": "item", "choices_from": "wares"}],
        when="playerGold >= item.price",
        **fields,
    )
    facts, _ = sample_facts({"wares": [{"id": "torch", "price": 3}]}, {})
    return briefs.for_action(ODO, spec, facts, refusal=refusal)


def drafted(brief, *replies):
    with Cortex.init(ScriptedModel(replies), embedding_model=None) as cortex:
        guard = Guard(Safety(blocked_words=["fiddlesticks"]))
        return list(drafts(cortex._runtime.language, brief, guard, threading.Event()))


def test_three_different_drafts_come_back_with_their_placeholders():
    replies = ["The {item} is yours for 17 gold.", "17 gold buys the {item}!"]
    replies += ["17 gold buys the {item}.", 'Your {item}, 17 gold." He smiles.']
    replies += ["A {item} for 17, no questions asked.", "The {item}, then. 17 gold."]
    assert drafted(trade(line=SOLD), *replies) == [
        "{item.price * amount} gold buys the {item}!",
        "Your {item}, {item.price * amount} gold.",
        "A {item} for {item.price * amount}, no questions asked.",
    ]


@pytest.mark.parametrize(
    "reply",
    [
        "Take it for 17 gold.",
        "Take the {item} for 170 gold.",
        "Take the {item} for 17 {coins}.",
        "Take the {item} for 17 gold, down from 20.",
        "Take the {item} for 17 gold, says Aldric.",
        "Take the {item} for 17 gold, fiddlesticks.",
        "*grins* Take the {item} for 17 gold.",
        "Take the {item} for 17 gold and",
        "No, I will not sell the {item} for 17 gold.",
    ],
)
def test_a_draft_that_strays_is_not_offered(reply):
    assert len(drafted(trade(line=SOLD), reply, "Take the {item} for 17 gold.")) == 1


def test_a_number_of_the_designer_s_own_is_not_taken_for_a_placeholder():
    brief = trade(line="Pay {price} by day 17.")
    assert drafted(brief, "By day 17 I want 23.") == ["By day 17 I want {price}."]


@pytest.mark.parametrize(
    "brief",
    [
        trade(refusal=True),
        briefs.for_rule(ODO, Rule(require="not inCombat", refusal_line="no trade in a fight")),
        briefs.for_law(ODO, Law(directive="Your stall is shut.", allowed_actions=["SPEAK"])),
    ],
)
def test_a_refusal_refuses(brief):
    assert drafted(brief, " problem, it's yours.", " Come back later.")[0] == (
        "I'm afraid not. Come back later."
    )


def test_an_empty_line_is_drafted_from_the_persona_and_the_action():
    asked = trade().messages()[-1].content
    assert all(each in asked for each in ("A shrewd merchant.", "Fine goods!", "Sell me a"))
    assert drafted(trade(), "Done.", "Done, for 17.") == ["Done, for {price}."]


def test_lore_keeps_its_names_and_numbers_and_has_a_fact_to_a_line():
    brief = briefs.for_lore("Capt. Marr: lost an eye at Redford\n\nhas 40 men")
    whole = "Capt. Marr lost an eye at Redford. Capt. Marr has 40 men."
    lacking = [whole.replace(" at Redford", ""), whole.replace("40", "many")]
    assert drafted(brief, *lacking, whole) == [whole.replace(". Capt", ".\nCapt")]


@pytest.mark.parametrize(
    ("ask", "said"),
    [
        (lambda: briefs.for_lore(" \n"), "Write the facts first"),
        (lambda: briefs.for_lore("A fact. " * 80), "Select a few"),
        (lambda: briefs.for_law(ODO, Law()), "Give the law"),
        (lambda: briefs.for_rule(ODO, Rule(require="open")), "Write the reason"),
    ],
)
def test_with_nothing_to_go_on_or_too_much_the_designer_is_told_what_to_do(ask, said):
    with pytest.raises(ForbocError, match=said):
        ask()


def test_the_model_is_the_project_s_larger_one_or_ours_and_is_never_fetched(monkeypatch, tmp_path):
    monkeypatch.setenv("FORBOCAI_CACHE", str(tmp_path))
    (own := tmp_path / "own.gguf").touch()
    with pytest.raises(ForbocError, match=r"smollm2-1\.7b.*3\.4 GB.*Models tab"):
        drafting_model(str(own), "")
    catalogue.models_folder().mkdir()
    catalogue.ENTRIES["smollm2-1.7b"].path.touch()
    assert drafting_model(str(own), "") == "smollm2-1.7b"
    assert drafting_model("smollm2-360m", str(own)) == str(own)
    monkeypatch.setattr("forbocai_py.host.studio.drafting._MODEL", SimpleNamespace(name="", size=1))
    own.write_bytes(b"GGUF")
    assert drafting_model(str(own), "") == str(own)


def test_stopping_ends_that_request_alone(tmp_path):
    (script := tmp_path / "lines.txt").write_text("Halt!\nStand!\nBack!")
    heard = []

    def notify(method, **params):
        if method == "drafted":
            heard.append(params["text"])
            drafting.stop_draft({"request": "other" if len(heard) == 1 else "mine"})

    drafting = Drafting(SimpleNamespace(notify=notify))
    params = {"request": "mine", "kind": "laws", "language": "en_GB", "persona": {}, "safety": {}}
    params["fields"] = {"line": "Stop there."}
    params["models"] = {"model": "", "largerModel": str(script), "settings": {}}
    with pytest.raises(ForbocError) as stopped:
        drafting.draft(params).work()
    assert (stopped.value.code, heard) == ("cancelled", ["Halt!", "Stand!"])
    with pytest.raises(ForbocError, match="English only"):
        drafting.draft(params | {"language": "de"}).work()
