"""The workload: four NPCs with 150-token personas, addressed in turn, three memories a turn."""

from collections.abc import Iterator
from typing import Any, NamedTuple

REPLY_TOKENS = 24
GREETING = "Hello there."
_SETTING = (
    "Your home is Saltmere, a harbour town behind a sea wall, which grows fat on herring and on "
    "cargo that is never declared. The harbourmaster drowned in spring, and his twin sons are "
    "fighting over his chain of office."
)
_HABITS = (
    "You were born on these quays and hear of everything that happens there, and you have no "
    "patience with nosy outsiders. You are in debt to the pilots, your back hurts on cold "
    "mornings, and you hope to end your days keeping goats inland. You are blunt, you never take "
    "a word back, and you often bring up the tide."
)
_TRADES = {
    "Odo": "a weathered chandler who deals in lamp oil and nets, and has been swindled before",
    "Ketta": "the watch on the sea gate, who turns away all who lack the reeve's token",
    "Brisa": "the landlady of the Blind Gull, who sells gossip by the cup and cannot abide fights",
    "Jory": "a shipwright whose hired hand made off on Monday with the finest adze in the yard",
}
NAMES = list(_TRADES)
# Each with its importance.
MEMORIES = [
    ("The player paid me in clipped silver at the last fair.", 0.8),
    ("A trawler went down off the south pier on Friday.", 0.5),
    ("The reeve put the mooring fee up to six pence.", 0.5),
    ("The player dragged my niece out of the surf.", 0.8),
    ("Raiders were sighted beyond the outer reef.", 0.5),
    ("The elder twin went to the shrine after dark.", 0.5),
]
# No two are alike, or a line's embedding would be reused.
_LINES = [
    "Good evening. What can you tell me about this harbour?",
    "Well met. How is business in the town these days?",
    "Evening. What do you make of this place?",
    "Greetings. How are things down at the pier?",
    "Do you remember me from the fair?",
    "We met last week, down by the water.",
    "I expect you have not forgotten my face.",
    "It has been a while since I was here.",
    "I need your help with something risky.",
    "I mean to sail past the reef tonight.",
    "There is trouble coming, and I am afraid.",
    "I have a dangerous job in mind for you.",
    "What do you think of the harbourmaster's sons?",
    "How do you feel about the reeve and his fees?",
    "Do you trust the elder twin?",
    "What do you think of those raiders?",
]


class Turn(NamedTuple):
    """`recalled` is for the peers, which have no memory of their own."""

    name: str
    line: str
    recalled: str


def turns() -> Iterator[Turn]:
    """Yield the sixteen turns."""
    for number, line in enumerate(_LINES):
        first = sum(divmod(number, len(NAMES)))
        recalled = (MEMORIES[(first + step) % len(MEMORIES)][0] for step in range(3))
        yield Turn(NAMES[number % len(NAMES)], line, f"You remember: {' '.join(recalled)}")


def keystrokes(line: str) -> Iterator[str]:
    """Yield the text after each key. Twice, two wrong letters are typed and taken back."""
    for count in range(1, len(line) + 1):
        yield (text := line[:count])
        if count in (len(line) // 3, len(line) * 3 // 4):
            yield from (text + wrong for wrong in ("e", "er", "e", ""))


def system_prompt(name: str) -> str:
    """Return the persona as a peer's user would write it."""
    return f"You are {name}, {description(name)} Answer in one or two short spoken sentences."


def spec(name: str) -> dict[str, Any]:
    """Return the agent's definitions, as a node sends them."""
    examples = {
        "SELL": ["I want to buy a net", "Sell me some lamp oil", "I'll take a cup of ale"],
        "OPEN_DOOR": ["Let me in", "Open the door", "Unlock it for me"],
    }
    return {
        "persona": {"displayName": name, "description": description(name)},
        "actions": [
            {"type": kind, "examples": lines, "when": "purse > 0"}
            for kind, lines in examples.items()
        ],
    }


def description(name: str) -> str:
    """Return the persona as a designer would write it."""
    return f"{_TRADES[name]}. {_SETTING} {_HABITS}"
