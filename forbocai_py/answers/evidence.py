"""Work out the numbers that the Selector weighs for each option. Training uses this too."""

import functools
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..logic.parameters import numbers
from ..protocol import words
from ..protocol.vectors import Embeds, Vector
from ..understanding import ASPECTS, SEPARATOR, START, Kind, Match, Question, mentions, question_of
from .options import DIRECTIONS, OF_ONE_THING, Move, Option, Situation
from .records import Record, aspect_of

_MOST_SENTENCES, _LINE_TOKENS, _SAID_TOKENS, _LINE_CHARS = 4, 64, 28, 600
_NAME = re.compile(r"(?<=[a-z] )(?!I\b)[A-Z]\w+")
_MOVES = {move: number for number, move in enumerate(Move)}
# The first features are the cosines of four queries with an option's three texts.
COSINES = 12
Places = NDArray[np.intp]


class Evidence(NamedTuple):
    """`context` describes the line, and each option has a row of `features`, and a move.

    `places` has where an option's three texts are in `texts`, whose `vectors` those are. Options of
    one record have one number in `owners`, and the others have 0.
    """

    context: Vector
    features: Vector
    moves: Places
    owners: Places
    places: Places
    texts: list[str]
    vectors: Vector


def questions_in(line: str, embedder: Embeds | None) -> list[Question]:
    """Return the last sentences of `line`, with the one that is most likely its point last."""
    sentences = words.sentences(line[-_LINE_CHARS:])[-_MOST_SENTENCES:] or [""]
    found = [question_of(text, embedder) for text in sentences]
    return sorted(found, key=lambda each: 2 if "?" in each.text else round(each.asks))


def framed(situation: Situation, tokens: Callable[[str], Sequence[int]]) -> tuple[list[int], int]:
    """Return the encoder's input, and where in it the agent's last line starts."""
    line = [START, *tokens(situation.line[-_LINE_CHARS:])[-_LINE_TOKENS:], SEPARATOR]
    said = tokens(situation.last.said[:_LINE_CHARS])[:_SAID_TOKENS]
    return [*line, *said], len(line)


def evidence_of(situation: Situation, embedder: Embeds | None) -> Evidence:
    """Return the evidence. `embedder` is the default model, and without it words alone tell."""
    options, asked = situation.options, questions_in(situation.line, embedder)
    line, last = situation.line[-_LINE_CHARS:], situation.last
    numbered = {"": 0}
    places = np.array(
        [[numbered.setdefault(t, len(numbered)) for t in situation.texts(o)] for o in options]
    )
    texts = list(numbered)
    queries = [line, asked[-1].text, last.said[:_LINE_CHARS], last.heard[-_LINE_CHARS:]]
    vectors = _embedded(texts, embedder)
    cosines = (vectors @ _embedded(queries, embedder).T)[places].reshape(len(options), COSINES)
    earlier = " ".join(each.said[:_LINE_CHARS] for each in situation.past)
    shared = np.hstack([_overlaps(query, texts) for query in (*queries, earlier)])
    standing = _Standing(situation, asked[-1].text)
    own = [o.records[0] for o in options if o.move == Move.ABOUT]
    owners = np.array(
        [own.index(o.records[0]) + 1 if o.move in OF_ONE_THING else 0 for o in options]
    )
    names = words.content(" ".join(_NAME.findall(asked[-1].text)))
    named = _having(names, texts)[places].any((1, 2)) if names else np.ones(len(options))
    features = np.column_stack(
        [
            cosines,
            shared[places].reshape(len(options), -1),
            best_of_owner(shared[places[:, 2], 0], owners),
            named,
            [standing.of(each) for each in options],
            [_traits(each, asked) for each in options],
        ]
    ).astype(np.float32)
    moves = np.array([_MOVES[each.move] for each in options])
    context = _context(situation, asked, shared)
    return Evidence(context, features, moves, owners, places, texts, vectors)


def best_of_owner(scores: Vector, owners: Places) -> Vector:
    """Return for each option the best score among its record's options, or 0 if it has none."""
    best = np.zeros(owners.max() + 1, np.float32)
    np.maximum.at(best, owners, scores)
    return best[owners] * (owners > 0)


def _embedded(texts: Sequence[str], embedder: Embeds | None) -> Vector:
    if embedder is None:
        return np.zeros((len(texts), 1), np.float32)
    nothing = np.zeros_like(embedder.embed("."))
    return np.array([embedder.embed(text) if text else nothing for text in texts])


@functools.lru_cache(maxsize=4096)
def _forms(text: str) -> frozenset[str]:
    return frozenset(words.all_forms(words.content(text)))


def _having(said: Sequence[str], texts: Sequence[str]) -> NDArray[np.bool_]:
    """Return whether each of `texts` has each word in some form."""
    forms = [_forms(word) for word in said]
    rows = [[not each.isdisjoint(known) for each in forms] for known in map(_forms, texts)]
    return np.array(rows, bool).reshape(len(texts), len(said))


def _overlaps(query: str, texts: Sequence[str]) -> Vector:
    """Return the words that each text shares with `query`: by rarity, and as a share of each."""
    said = list(dict.fromkeys(words.content(query)))
    having = _having(said, texts)
    rare = having @ (np.maximum(having.sum(0), 1) ** -0.5)
    sizes = np.array([max(1, _size(text)) for text in texts])
    counts = having.sum(1)
    shares = [np.tanh(rare / 2), np.minimum(1, counts / sizes), counts / max(1, len(said))]
    return np.column_stack(shares).astype(np.float32)


@functools.lru_cache(maxsize=4096)
def _size(text: str) -> int:
    return len(set(words.content(text)))


class _Standing:
    """How each thing stands in the conversation. A table stands as the best of its things."""

    def __init__(self, situation: Situation, point: str) -> None:
        subjects, line = situation.subjects, situation.line
        choices = [each.choice for each in situation.records]
        by_id = {each.choice.id: each for each in situation.records}
        spotted = mentions(line, choices, Match.WORD)
        groups = [
            *[*subjects.groups, [], [], []][:3],
            subjects.recent[:1],
            subjects.recent,
            subjects.after,
            subjects.named(line),
            subjects.named(point),
            subjects.named(situation.last.said),
            *([by_id[c.id] for m in spotted if m.match >= k for c in m.choices] for k in Match),
        ]
        self._groups = [dict.fromkeys(each) for each in groups]
        self._known: dict[Record | int, list[float]] = {}

    def of(self, option: Option) -> list[float]:
        """Return its share of each group, whether it is on offer, and whether it is sold out."""
        records = option.records
        key = records[0] if len(records) == 1 else id(records)
        if key not in self._known:
            shares = [any(r in g for r in records) / max(1, len(g)) ** 0.5 for g in self._groups]
            sold_out = bool(records) and all(each.choice.stock == 0 for each in records)
            self._known[key] = [*shares, any(each.offered for each in records), sold_out]
        return self._known[key]


def _traits(option: Option, asked: Sequence[Question]) -> list[float]:
    field, statement, point = option.field, option.statement, asked[-1]
    aspect = aspect_of(option.title)
    text = statement.fact if statement else field.value if field else ""
    said = _pronouns(text)
    return [
        bool(aspect) and aspect == point.aspect,
        bool(aspect) and any(aspect == each.aspect for each in asked),
        aspect == "price",
        any(map(str.isdigit, text)),
        bool(field and not field.title),
        bool(field and option.records[0].notes[:1] == [field]),
        min(1, len(text) / 120),
        bool(statement and any(each.type != "lore" for each in statement.sources)),
        bool(said & {"i", "my", "me"}),
        bool(said & {"you", "your"}),
        point.direction * DIRECTIONS.get(option.move, 0),
    ]


@functools.lru_cache(maxsize=4096)
def _pronouns(text: str) -> frozenset[str]:
    return frozenset(words.words(text)) & {"i", "my", "me", "you", "your"}


def _context(situation: Situation, asked: Sequence[Question], shared: Vector) -> Vector:
    def kinds(question: Question) -> list[float]:
        chances = {question.runner_up: (1 - question.chance) / 2, question.kind: question.chance}
        return [chances.get(each, 0) for each in Kind]

    point, groups = asked[-1], situation.subjects.groups
    flags = [
        point.asks,
        "?" in situation.line,
        situation.line.count("?") > 1,
        bool(numbers(situation.line)),
        bool(situation.past),
        bool(groups),
        bool(groups) and len(groups[0]) > 1,
        bool(situation.subjects.named(situation.line)),
        any(each.offered for each in situation.records),
        any(each.did for each in situation.past),
        *shared[:, :6].max(0),
    ]
    aspects = [point.aspect == each for each in ASPECTS]
    every = np.max([kinds(each) for each in asked], 0)
    return np.array([*kinds(point), *every, *aspects, *flags], np.float32)
