"""Score a line against each action's name, description and examples, by meaning and by letters."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..protocol import words
from ..protocol.definitions import ActionSpec
from ..protocol.messages import Candidate
from ..protocol.vectors import Embeds, Vector
from . import parameters
from .facts import Facts

_MEANING_FLOOR = 0.35
_LETTERS_FLOOR = 0.4
_LETTERS_WEIGHT = 0.3
# Meaning and letters hardly tell "sell me" from "sell my". Pairs of words do.
_PAIRS_WEIGHT = 0.15
# A question of a kind that no example asks must be this close before it counts as a request.
_SURE = 0.6
_PART_WEIGHT = 0.9
_MOST_PARTS = 3
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_REQUEST = re.compile(
    r"\b(?:please|want|wish|need|give|take|get|hand"
    r"|(?:i'll|can i|could i|may i|i will) have|(?:would|d) like)\b"
)
# The form of a clause is weighed apart, so two denials are not alike for being denials.
_DENIAL = re.compile(r"not|never|\w+n't")
_PROHIBITION = re.compile(
    r"\W*(?:please,? )?(?:don['\u2019]?t|do not|never)\b[^,;]*$", re.IGNORECASE
)
_SMALL_TALK = ActionSpec(
    type="SPEAK",
    examples=[
        "Hello there",
        "Good morning",
        "How are you?",
        "Who are you?",
        "What is your name?",
        "Tell me about yourself",
        "Do you remember me?",
        "What do you think of this place?",
        "Nice weather today",
        "Thank you",
        "I'm sorry",
        "Goodbye",
    ],
)

_Letters = dict[str, float]


def _unit(counts: Counter[str] | _Letters) -> _Letters:
    size = math.sqrt(sum(count * count for count in counts.values())) or 1.0
    return {gram: count / size for gram, count in counts.items()}


def _letters(text: str) -> _Letters:
    telling = [word for word in words.content(text) if not _DENIAL.fullmatch(word)]
    padded = [f" {word} " for word in telling or words.words(text)]
    return _unit(Counter(w[i : i + 3] for w in padded for i in range(len(w) - 2)))


def _pairs(text: str) -> _Letters:
    return _unit(Counter(map(" ".join, itertools.pairwise(words.words(text)))))


def _overlap(first: _Letters, second: _Letters) -> float:
    return sum(weight * second.get(gram, 0.0) for gram, weight in first.items())


@dataclass(frozen=True)
class _Profile:
    """What an action's texts have in common. The last `letters` and `vectors` are their mean."""

    letters: list[_Letters]
    pairs: list[_Letters]
    vectors: Vector | None
    forms: set[words.Form]
    stems: set[str]

    def compare(self, text: str, embedder: Embeds | None) -> tuple[float, float]:
        """Return how close `text` is, to hold against the floor, and its score among actions."""
        letters = _letters(text)
        overlaps = [_overlap(letters, row) for row in self.letters]
        pairs = _pairs(text)
        order = _PAIRS_WEIGHT * max(_overlap(pairs, row) for row in self.pairs)
        if embedder is None or self.vectors is None:
            return max(overlaps), max(overlaps) + order
        cosines = self.vectors @ embedder.embed(text)
        # The mean generalises best, but an example that is nearly the line itself should win.
        meaning = float(max(cosines[-1], cosines.max() - 0.1))
        return meaning, (1 - _LETTERS_WEIGHT) * meaning + _LETTERS_WEIGHT * overlaps[-1] + order


def _profile(spec: ActionSpec, embedder: Embeds | None, *, forbidding: bool = False) -> _Profile:
    """Examples such as "Don't move" have a profile of their own, or "Move" would match them."""
    examples = [
        _PLACEHOLDER.sub(r"\1", text)
        for text in spec.examples
        if text.strip() and bool(_PROHIBITION.match(text)) == forbidding
    ]
    unnamed = forbidding or spec is _SMALL_TALK
    named = [] if unnamed else [words.spoken_name(spec.type), spec.description]
    texts = [text for text in (*named, *examples) if text.strip()] or [spec.type]
    letters = [_letters(text) for text in texts]
    total: _Letters = {}
    for row in letters:
        for gram, weight in row.items():
            total[gram] = total.get(gram, 0.0) + weight
    vectors = None
    if embedder:
        rows = np.array([embedder.embed(text) for text in texts])
        mean = rows.mean(axis=0)
        vectors = np.vstack([rows, mean / np.linalg.norm(mean)])
    forms = {words.form(part) for text in examples for part in words.clauses(text)}
    forms.add("plain")
    return _Profile(
        [*letters, _unit(total)],
        [_pairs(text) for text in texts],
        vectors,
        forms,
        {words.stem(word) for text in texts for word in words.content(text)}
        - {words.stem(parameter.name) for parameter in spec.parameters},
    )


class Matcher:
    """Ranks one agent's actions for a line. Making it embeds their examples."""

    def __init__(self, actions: Sequence[ActionSpec], embedder: Embeds | None) -> None:
        self.embedder = embedder
        self._profiles = {spec.type: _profile(spec, embedder) for spec in actions}
        self._prohibitions = {
            spec.type: _profile(spec, embedder, forbidding=True)
            for spec in actions
            if any(map(_PROHIBITION.match, spec.examples))
        }
        self._small_talk = _profile(_SMALL_TALK, embedder) if actions else None

    def rank(self, line: str, actions: Sequence[ActionSpec], facts: Facts) -> list[Candidate]:
        """Return `actions` with their scores for `line`, best first."""
        rival = self._small_talk.compare(line, self.embedder)[0] if self._small_talk else 0.0
        candidates = [self._weigh(line, spec, facts, rival) for spec in actions]
        return sorted(candidates, key=lambda found: (bool(found.ruled_out), -found.score))

    def meant(self, line: str, spec: ActionSpec) -> list[str]:
        """Return the clauses of `line` that could ask for `spec`.

        Embeddings cannot tell "I want it" from "I don't want it", so a clause that denies or
        supposes counts only for an action that has such an example.
        """
        return [
            part
            for part in words.clauses(line)
            if words.form(part) in self._profile_for(part, spec).forms | {"asking"}
        ]

    def _profile_for(self, text: str, spec: ActionSpec) -> _Profile:
        forbidding = self._prohibitions.get(spec.type) if _PROHIBITION.match(text) else None
        return forbidding or self._profiles[spec.type]

    def _weigh(self, line: str, spec: ActionSpec, facts: Facts, rival: float) -> Candidate:
        profile = self._profiles[spec.type]
        parts = self.meant(line, spec)
        if not parts:
            fault = "denies or supposes it" if words.words(line) else "has no words"
            return Candidate(type=spec.type, ruled_out=f"the line {fault}")
        whole = line if len(parts) == len(words.clauses(line)) else ", ".join(parts)
        texts = {whole: 1.0}
        if len(parts) > 1:
            likely = sorted(parts, key=lambda p: -_overlap(_letters(p), profile.letters[-1]))
            texts |= dict.fromkeys(likely[:_MOST_PARTS], _PART_WEIGHT)
        found = [self._weigh_text(text, w, spec, facts, rival) for text, w in texts.items()]
        return min(found, key=lambda candidate: (bool(candidate.ruled_out), -candidate.score))

    def _weigh_text(
        self, text: str, weight: float, spec: ActionSpec, facts: Facts, rival: float
    ) -> Candidate:
        profile = self._profile_for(text, spec)
        general, rest = _without_choices(text, spec, facts)
        closeness, score = max(profile.compare(form, self.embedder) for form in {text, general})
        closeness, score = closeness * weight, score * weight
        unasked = words.form(text) not in profile.forms
        asked_for = _REQUEST.search(" ".join(words.words(text))) or profile.stems.intersection(rest)
        if weight < 1 and self._small_talk:
            rival = self._small_talk.compare(text, self.embedder)[0]
        reason = ""
        if closeness < (_MEANING_FLOOR if self.embedder else _LETTERS_FLOOR):
            reason = "too unlike its examples"
        elif closeness < rival:
            reason = "closer to small talk"
        elif unasked and (spec.parameters or spec.effects or closeness < _SURE):
            reason = "the line asks a question, and no example does"
        elif general != text and not asked_for and score < _SURE + 0.1:
            reason = "the line only mentions one of its choices"
        share = max(score, 0.0) / (1 + _PAIRS_WEIGHT)
        return Candidate(type=spec.type, score=round(share, 4), ruled_out=reason)


def _without_choices(text: str, spec: ActionSpec, facts: Facts) -> tuple[str, set[str]]:
    """Return `text` with a parameter's name for each choice it names, and its other stems."""
    general = text
    for parameter in spec.parameters:
        choices = parameters.choices_of(parameter, facts.aside())
        if found := parameters.mention(general, choices or []):
            said = words.words(general)
            general = " ".join([*said[: found.start], parameter.name, *said[found.end :]])
    return general, {words.stem(word) for word in words.content(general)}
