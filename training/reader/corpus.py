"""Read the labelled conversations in `data/`, whose README describes the format."""

import re
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

DATA = Path(__file__).parent / "data"
_ACTION = re.compile(r"ACTION (\w+)(?:\((.*?)\))?(.*?)::(.*)")
_PART = re.compile(r"([DYHQBNXC])(?: (\w+))?: (.+)")
_SPAN = re.compile(r"(\[[^\[\]<>{}]+\]|<[^\[\]<>{}]+>|\{[^\[\]<>{}]+\})")
_ROLES = {"[": "value", "<": "count", "{": "price"}


@dataclass
class Action:
    """`parameters` gives each parameter's list, or "number", "text", or "" for a count."""

    type: str
    parameters: dict[str, str]
    description: str
    examples: list[str]


@dataclass
class Part:
    """`pieces` are the part's text in order, each with its span's role or with ""."""

    label: str
    action: str
    pieces: list[tuple[str, str]]

    @property
    def text(self) -> str:
        """The part as the player typed it."""
        return "".join(text for text, _ in self.pieces)


@dataclass
class Turn:
    """A player's line, and what the NPC `said` before it."""

    said: str
    parts: list[Part]

    @property
    def text(self) -> str:
        """The line as the player typed it."""
        return " ".join(part.text for part in self.parts)


@dataclass
class Game:
    """One NPC's actions and conversations."""

    name: str
    lists: dict[str, list[str]] = field(default_factory=dict)
    actions: list[Action] = field(default_factory=list)
    conversations: list[list[Turn]] = field(default_factory=list)

    @property
    def turns(self) -> list[Turn]:
        """The turns of all its conversations."""
        return [turn for conversation in self.conversations for turn in conversation]


def read(path: Path) -> list[Game]:
    """Return the games in a file. A `ValueError` lists every faulty line."""
    games: list[Game] = []
    faults, said = [], ""
    for number, line in enumerate(map(str.strip, path.read_text("utf-8").splitlines()), 1):
        try:
            if line.startswith("GAME "):
                games.append(Game(f"{path.stem}: {line[5:]}"))
            elif line.startswith("LIST "):
                name, choices = line[5:].split(":", 1)
                games[-1].lists[name.strip()] = _split(choices, ",")
            elif line.startswith("ACTION "):
                games[-1].actions.append(_action(line, games[-1]))
            elif line == "---":
                games[-1].conversations.append([])
            elif line.startswith("> "):
                parts = [_part(text, games[-1]) for text in line[2:].split(" | ")]
                games[-1].conversations[-1].append(Turn(said, parts))
            elif line and not line.startswith("< "):
                raise ValueError("the line is of no known kind")
        except (ValueError, IndexError) as error:
            faults.append(f"{path}:{number}: {error}")
        said = line[2:] if line.startswith("< ") else "" if line else said
    if faults:
        raise ValueError("\n".join(faults))
    return games


def _split(text: str, separator: str) -> list[str]:
    return [each.strip() for each in text.split(separator) if each.strip()]


def _action(line: str, game: Game) -> Action:
    found = _ACTION.fullmatch(line)
    if not found:
        raise ValueError("expected ACTION TYPE(parameters) description :: examples")
    pairs = (each.partition(":") for each in _split(found[2] or "", ","))
    parameters = {name.strip(): source.strip() for name, _, source in pairs}
    if unknown := set(parameters.values()) - {"", "number", "text", *game.lists}:
        raise ValueError(f"no LIST above is named {unknown.pop()}")
    return Action(found[1], parameters, found[3].strip(), _split(found[4], " ; "))


def _part(text: str, game: Game) -> Part:
    found = _PART.fullmatch(text.strip())
    if not found:
        raise ValueError(f"expected a label, perhaps a type, and a colon in '{text}'")
    if found[2] and all(action.type != found[2] for action in game.actions):
        raise ValueError(f"the game has no action {found[2]}")
    pieces = [
        (piece[1:-1], _ROLES[piece[0]]) if index % 2 else (piece, "")
        for index, piece in enumerate(_SPAN.split(found[3]))
        if piece
    ]
    if any(set(piece) & set("[]<>{}") for piece, _ in pieces):
        raise ValueError(f"a span is nested or not closed in '{text}'")
    return Part(found[1], found[2] or "", pieces)


def main() -> None:
    """Check the files that are named, and count what they hold."""
    try:
        games = [game for name in sys.argv[1:] for game in read(Path(name))]
    except ValueError as error:
        sys.exit(str(error))
    turns = [turn for game in games for turn in game.turns]
    labels = Counter(p.label + "+" * bool(p.action) for turn in turns for p in turn.parts)
    print(f"{len(games)} games, {len(turns)} lines, {labels.total()} parts")
    print("Labels (+ has a type):", dict(labels.most_common()))


if __name__ == "__main__":
    main()
