"""Make the encoder's training batches, with each line varied as players vary it."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from forbocai_py.protocol.definitions import ActionSpec
from forbocai_py.understanding.examples import texts_of
from forbocai_py.understanding.parts import WORD, Role
from forbocai_py.understanding.tagger import Tokens, framed, pieces

from .corpus import Game, Turn
from .labels import act_of, specs_of
from .public import UNLABELLED

IGNORED = -100
_GAMES, _LINES, _EXAMPLES = 3, 11, 3
_ROLES = {"": Role.NONE, "value": Role.MORE, "count": Role.COUNT, "price": Role.PRICE}
_MOST_WORDS = 100


@dataclass
class Line:
    """`firsts` is the token at which each word starts, and `ranges` each part's tokens."""

    tokens: list[int]
    firsts: list[int] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    roles: list[int] = field(default_factory=list)
    ranges: list[tuple[int, int]] = field(default_factory=list)
    acts: list[int] = field(default_factory=list)
    actions: list[int] = field(default_factory=list)


@dataclass
class Episode:
    """Lines of one game, and the tokens of each action's texts. Action 0 of a part is none."""

    lines: list[Line]
    actions: list[list[list[int]]]


def batches(
    games: Sequence[Game], tokens: Tokens, chance: random.Random | None
) -> Iterator[list[Episode]]:
    """Yield one pass over `games`. With no `chance`, nothing is varied."""
    names = [name for game in games for listed in game.lists.values() for name in listed]
    shares = []
    for game in games:
        turns = chance.sample(game.turns, len(game.turns)) if chance else game.turns
        count = max(1, round(len(turns) / _LINES))
        shares += [(game, turns[start::count]) for start in range(count) if turns]
    if chance:
        chance.shuffle(shares)
    for start in range(0, len(shares), _GAMES):
        yield [_episode(*share, names, tokens, chance) for share in shares[start : start + _GAMES]]


def _episode(
    game: Game, turns: list[Turn], names: list[str], tokens: Tokens, chance: random.Random | None
) -> Episode:
    specs = specs_of(game)
    if chance and len(specs) > 2 and chance.random() < 0.15:
        specs.remove(chance.choice(specs))
    actions = []
    for titles, examples in texts_of(specs):
        texts = [*titles, *examples]
        if chance:
            drawn = chance.sample(examples, min(_EXAMPLES, len(examples)))
            texts = [*chance.sample(titles, min(1, len(titles))), *drawn]
        worded = ([pieces(word, tokens) for word in WORD.findall(text)] for text in texts)
        actions.append([framed(each, "", tokens) for each in worded if each])
    if chance:
        turns = [_joined(turn, game, chance) if chance.random() < 0.1 else turn for turn in turns]
        turns = [_padded(turn, game, chance) if chance.random() < 0.1 else turn for turn in turns]
    return Episode([_line(turn, specs, names, tokens, chance) for turn in turns], actions)


def _joined(turn: Turn, game: Game, chance: random.Random) -> Turn:
    """Add a request for another action to a line that ends with one."""
    last = turn.parts[-1]
    others = [
        each.parts[0]
        for each in game.turns
        if not each.said and len(each.parts) == 1 and each.parts[0].label == "D"
        if each.parts[0].action not in ("", last.action) and len(each.text) < 50
    ]
    if not (others and last.label == "D" and last.action):
        return turn
    other, link = chance.choice(others), chance.choice(["and ", "and ", "then ", "and then "])
    *start, (end, role) = last.pieces
    first = replace(last, pieces=[*start, (end.rstrip(".!?"), role)])
    return Turn(
        turn.said, [*turn.parts[:-1], first, replace(other, pieces=[(link, ""), *other.pieces])]
    )


def _padded(turn: Turn, game: Game, chance: random.Random) -> Turn:
    """Add a remark from another line, before or after one that asks for something."""
    remarks = [p for each in game.turns for p in each.parts if p.label == "C" and not p.action]
    if not remarks or not any(part.action for part in turn.parts):
        return turn
    remark = chance.choice(remarks)
    return Turn(turn.said, chance.choice([[remark, *turn.parts], [*turn.parts, remark]]))


def _line(
    turn: Turn,
    specs: list[ActionSpec],
    names: list[str],
    tokens: Tokens,
    chance: random.Random | None,
) -> Line:
    def happens(probability: float) -> bool:
        return chance is not None and chance.random() < probability

    bare, line, worded, at = happens(0.15), Line([]), [], 1
    types = [spec.type for spec in specs]
    # The gate of "open the gate" is unmarked only because that action takes no parameter.
    marking = {spec.type for spec in specs if any(p.type == "string" for p in spec.parameters)}
    for part in turn.parts:
        labelled = []
        for text, role in part.pieces:
            said = text
            if chance and role == "value" and names and len(text) > 7 and happens(0.2):
                said = re.sub(r"(?<=^the ).*(?<!one)$", lambda _: chance.choice(names), text)
            known = part.action and role != UNLABELLED and (role or part.action in marking)
            for index, word in enumerate(WORD.findall(said)):
                opens = role == "value" and not index
                label = IGNORED if not known else Role.VALUE if opens else _ROLES[role]
                labelled.append((_slip(word, chance) if chance and happens(0.01) else word, label))
        if bare or (part is turn.parts[-1] and happens(0.2)):
            # A question mark may be all that makes a question of it.
            marks = ".!," if len(labelled) < 6 else ".!,?"
            labelled = [each for each in labelled if each[0] not in marks] or labelled
        elif part is not turn.parts[-1] and labelled[-1][0] == "." and happens(0.15):
            labelled[-1] = (",", labelled[-1][1])
        if bare:
            labelled = _without_apostrophes(labelled)
        begins = at
        for index, (word, label) in enumerate(labelled[:_MOST_WORDS]):
            worded.append(pieces(word, tokens))
            line.firsts.append(at)
            line.starts.append(int(not index))
            line.roles.append(label)
            at += len(worded[-1])
        if at > begins:
            line.ranges.append((begins, at))
            line.acts.append(IGNORED if (act := act_of(part)) is None else act)
            line.actions.append(types.index(part.action) + 1 if part.action in types else 0)
    # What the agent said matters most to a short line, or one that answers it.
    stands_alone = all(p.label in "QBC" and not p.action for p in turn.parts) and len(worded) > 6
    line.tokens = framed(worded, "" if stands_alone and happens(0.5) else turn.said, tokens)
    return line


def _without_apostrophes(labelled: list[tuple[str, int]]) -> list[tuple[str, int]]:
    joined: list[tuple[str, int]] = []
    joining = False
    for word, label in labelled:
        if joining:
            joined[-1] = (joined[-1][0] + word, joined[-1][1])
        elif word != "'" or not joined:
            joined.append((word, label))
        joining = word == "'" and not joining and len(labelled) > 1 and bool(joined)
    return joined


def _slip(word: str, chance: random.Random) -> str:
    if len(word) < 4:
        return word
    at = chance.randrange(1, len(word) - 1)
    return word[:at] + word[at + 1] + chance.choice([word[at], ""]) + word[at + 2 :]
