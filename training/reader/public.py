"""Turn public dialogues, which people wrote and labelled, into games. None of it is committed.

Their own labels are mapped to ours, so only lines whose label leaves no doubt are used.
"""

import csv
import json
import random
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from forbocai_py.protocol import words

from .corpus import Action, Game, Part, Turn

# A part whose act is not known.
UNLABELLED = "?"
_LINES_PER_GAME = 30
_COFFEE_LINES, _BANKING_GAMES = 600, 24
_COFFEE = [
    Action("ORDER", {"item": "menu", "amount": ""}, "Order a drink", ["I'll have a {item}"]),
    Action("CONFIRM", {}, "Confirm the order", ["Place the order", "Send it off to be made"]),
    Action("MENU", {}, "Ask for the menu", ["What do you serve?", "Show me the menu"]),
]
_ACTS = {"affirm": "Y", "deny": "N", "thank": "C", "greet": "C", "end_call": "C"}
_ASKING = {"why", "when", "how_much", "how_long"}


def games(taskmaster: Path, polyai: Path) -> list[Game]:
    """Return games from checkouts of Taskmaster and of PolyAI's task-specific-datasets."""
    chance = random.Random(0)
    return [*_coffee(taskmaster, chance), *_nlu(polyai, chance), *_banking(polyai, chance)]


def _in_games(name: str, turns: list[Turn], actions: list[Action]) -> list[Game]:
    return [
        Game(
            f"{name}: {at}", {"menu": []}, actions, [[t] for t in turns[at : at + _LINES_PER_GAME]]
        )
        for at in range(0, len(turns), _LINES_PER_GAME)
    ]


def _coffee(folder: Path, chance: random.Random) -> list[Game]:
    found: dict[str, Turn] = {}
    for path in sorted(folder.glob("TM-4-2024/data/*.json")):
        for dialogue in json.loads(path.read_text("utf-8")):
            said = ""
            for utterance in dialogue["utterances"]:
                text = " ".join(utterance["text"].split())
                if utterance["speaker"] == "user" and (part := _coffee_part(text, utterance)):
                    found[" ".join(words.words(text))] = Turn(said, [part])
                said = text
    turns = chance.sample(list(found.values()), _COFFEE_LINES)
    return _in_games("taskmaster", turns, _COFFEE)


def _coffee_part(text: str, utterance: dict[str, Any]) -> Part | None:
    notes = utterance.get("annotations", [])
    calls = [note["value"] for note in notes if note["name"] == "api_call"]
    if len(words.sentences(text)) != 1:
        return None
    if calls == ["finish_order"]:
        return Part("Y", "CONFIRM", [(text, "")])
    if calls == ["show_menu"] or calls == ["get_addons"]:
        return Part("Q", "MENU", [(text, UNLABELLED)]) if "?" in text else None
    if "add_order_item" in calls and utterance["index"] == 0 and not re.match(r"\w+,", text):
        return Part("D", "ORDER", [(text, UNLABELLED)])
    return None


def _nlu(folder: Path, chance: random.Random) -> list[Game]:
    turns = []
    for path in sorted(folder.glob("nlupp/data/*/fold*.json")):
        for row in json.loads(path.read_text("utf-8")):
            intents, text = set(row.get("intents", [])), row["text"]
            label = _ACTS.get(min(intents), "") if len(intents) == 1 else ""
            if intents & _ASKING and not intents & _ACTS.keys() and chance.random() < 0.3:
                label = "Q"
            if label and len(words.clauses(text)) == 1:
                turns.append(Turn("", [Part(label, "", [(text, "")])]))
    chance.shuffle(turns)
    return _in_games("nlu++", turns, [])


def _banking(folder: Path, chance: random.Random) -> list[Game]:
    """Each game has twelve intents as actions, with five of their lines as examples."""
    lines = defaultdict(list)
    with (folder / "banking_data" / "train.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            if len(words.sentences(row["text"])) == 1:
                lines[row["category"]].append(row["text"].strip())
    found = []
    for number in range(_BANKING_GAMES):
        game = Game(f"banking77: {number}")
        for intent in chance.sample(sorted(k for k, v in lines.items() if len(v) > 20), 12):
            drawn = chance.sample(lines[intent], 8)
            game.actions.append(Action(intent, {}, "", drawn[:5]))
            parts = [Part(UNLABELLED, intent, [(text, UNLABELLED)]) for text in drawn[5:]]
            game.conversations += [[Turn("", [part])] for part in parts]
        found.append(game)
    return found
