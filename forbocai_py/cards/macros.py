"""Fill a card's placeholders, and drop its markup."""

import html
import random
import re

# Prompts put the speaker's name, or "the traveller", in place of these words.
PLAYER = "the player"

_MACRO = re.compile(r"\{\{([^{}]*)\}\}")
_OLD_MACRO = re.compile(r"<(bot|char|user)>", re.IGNORECASE)
_MARKUP = re.compile(
    r"<!--[^<>]*-->|</?(?!start>)[a-z][^<>\n]*>|!\[[^\[\]]*\]\([^()]*\)|^#+ ",
    re.IGNORECASE | re.MULTILINE,
)
_SILENT = ("//", "hidden_key", "comment", "original")
_MOST_NESTING = 8


class Macros:
    """Fills the texts of one card. `unknown` gathers the macros that it had to drop."""

    def __init__(self, character: str) -> None:
        self.unknown: set[str] = set()
        self._character = character

    def fill(self, text: str) -> str:
        """Return `text` with no macros. Chance is seeded, so a card always reads the same."""
        chance = random.Random(text)
        text = _OLD_MACRO.sub(r"{{\1}}", text)
        for _ in range(_MOST_NESTING):
            text = _MACRO.sub(lambda macro: self._value(macro[1], chance), text)
        return html.unescape(_MARKUP.sub(" ", text))

    def _value(self, macro: str, chance: random.Random) -> str:
        name, _, argument = macro.partition(":")
        name = name.strip().lower()
        if name in ("char", "bot"):
            return self._character
        if name == "user":
            return PLAYER
        if name in ("random", "pick"):
            argument = argument.removeprefix(":")
            options = re.split("::" if "::" in argument else r"(?<!\\),", argument)
            return chance.choice(options).replace("\\,", ",").strip()
        if name == "roll" and (die := re.fullmatch(r"[dD]?([1-9]\d{0,8})", argument.strip(": "))):
            return str(chance.randint(1, int(die[1])))
        if name == "reverse":
            return argument[::-1]
        if not name.startswith(_SILENT):
            self.unknown.add(" ".join(name.split())[:40])
        return ""
