"""Read the examples in `data/`, whose README describes the format."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from forbocai_py.speech import script
from forbocai_py.speech.plan import Aim

DATA = Path(__file__).parent / "data"
_CUE = re.compile(r"([a-z]+)(?: \(([a-z, ]+)\))?:(.*)")


@dataclass
class Character:
    """The start of a character's prompts, and the rest of each with its reply."""

    heading: str
    examples: list[tuple[str, str]] = field(default_factory=list)


def read(path: Path) -> list[Character]:
    """Return the characters in a file. A `ValueError` names the first faulty line."""
    characters: list[Character] = []
    given: dict[str, str] = {}
    cue = ""
    for number, line in enumerate(map(str.strip, path.read_text("utf-8").splitlines()), 1):
        mark, _, text = line.partition(" ")
        if mark == "NPC":
            name, description, samples, *_ = map(str.strip, [*text.split("::"), ""])
            lines = [each.strip() for each in samples.split("|") if each.strip()]
            characters.append(Character(script.heading(name, description, lines)))
        elif mark in ("<", ">", "!", "~"):
            given[mark] = text
        elif mark == "=" and cue and characters:
            start = script.opening(*(given.get(each, "") for each in "<>!"))
            characters[-1].examples.append((start + cue, f" {text}\n"))
            given, cue = {}, ""
        elif (found := _CUE.fullmatch(line)) and found[1].upper() in Aim.__members__:
            cue = script.cue(Aim[found[1].upper()], found[3], given.get("~", ""), found[2] or "")
        elif line:
            raise ValueError(f"{path}:{number}: the line is of no known kind, or out of place")
    return characters
