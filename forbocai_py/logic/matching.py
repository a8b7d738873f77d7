"""Score a line against each action, and rule out those that it does not ask for."""

import functools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..protocol import words
from ..protocol.definitions import ActionSpec
from ..protocol.messages import Candidate
from ..protocol.vectors import Embeds
from . import parameters, stance
from .facts import Facts
from .likeness import Classifier, Likeness, verb

_MEANING_FLOOR = 0.315
_LETTERS_FLOOR = 0.4
# A question of a kind that no example asks must be this close before it counts as a request.
_SURE = 0.5
# A line that has the action's name may be this much further off.
_NAMED = 0.1
_PART_WEIGHT = 0.9
_MOST_PARTS = 4
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
# "I don't want it" does ask for an action with such a name.
_ENDING = frozenset({"cancel", "stop", "decline", "refuse", "reject", "no", "dismiss", "remove"})
_SMALL_TALK = (
    *("Hello there", "Good morning", "How are you?", "Who are you?", "What is your name?"),
    *("Tell me about yourself", "Do you remember me?", "What do you think of this place?"),
    *("Nice weather today", "Thank you", "I'm sorry", "Goodbye"),
    *("Hey, you", "Good evening, sir", "How is business?"),
)
_GREETING = re.compile(r"(?:good )?(?:hello|hi|hey|greetings|morning|afternoon|evening|day) \w+")
_RULED_OUT = {"denying": "denies", "supposing": "only supposes", "reporting": "only reports"}
_Compare = Callable[[str], Likeness]


@dataclass(frozen=True)
class _Profile:
    """What an action's texts have in common. `index` is its class in the classifier."""

    index: int
    texts: list[str]
    exact: set[str]
    stances: set[stance.Stance]
    verbs: set[str]
    said: set[str]
    stems: set[str]
    name: set[str]


def _profile(index: int, spec: ActionSpec, forbidding: bool, locale: str, named: bool) -> _Profile:
    """Examples such as "Don't move" have a profile of their own, or "Move" would match them."""
    examples = [
        _PLACEHOLDER.sub(r"\1", text)
        for text in spec.examples
        if text.strip() and _forbids(text) == forbidding
    ]
    name = words.spoken_name(spec.type)
    title = name if named else ""
    titles = [] if forbidding or spec.type == "SPEAK" else [title, spec.description]
    texts = [text for text in (*titles, *examples) if text.strip()] or [spec.type]
    verbs = {verb(text) for text in texts} | set(words.content(name)[:1])
    said = {word for text in texts for word in words.words(text)}
    parts = [part for text in examples for part in stance.clauses(text, locale)]
    stances = {"plain", *(stance.toward(part, verbs, said) for part in parts)}
    if _ENDING.intersection(words.words(name)):
        stances.add("denying")
    stems = words.stems(" ".join(texts)) - {words.stem(each.name) for each in spec.parameters}
    exact = set(map(_key, examples))
    return _Profile(index, texts, exact, stances, verbs, said, stems, words.stems(name))


def _mirrored(actions: Sequence[ActionSpec]) -> set[str]:
    """Return the types whose names mislead: BUY has "Sell me this", and SELL has "Buy my rope"."""
    verbs = {words.spoken_name(spec.type): set(map(verb, spec.examples)) for spec in actions}
    return {
        spec.type
        for spec in actions
        for name in [words.spoken_name(spec.type)]
        if any(name in verbs.get(other, ()) for other in verbs[name] - {name})
    }


def _forbids(text: str) -> bool:
    return bool(stance.PROHIBITION.match(text)) and len(words.clauses(text)) == 1


def _key(text: str) -> str:
    return " ".join(words.words(text))


class Matcher:
    """Ranks one agent's actions for a line. Making it embeds their examples.

    `caution` is added to how close a line must be.
    """

    def __init__(
        self,
        actions: Sequence[ActionSpec],
        embedder: Embeds | None,
        locale: str = "en",
        caution: float = 0.0,
    ) -> None:
        self.embedder = embedder
        self.locale = locale
        self._floor = (_MEANING_FLOOR if embedder else _LETTERS_FLOOR) + caution
        kinds = [(spec, False) for spec in actions]
        kinds += [(spec, True) for spec in actions if any(map(_forbids, spec.examples))]
        misnamed = _mirrored(actions)
        self._profiles = {
            (spec.type, forbidding): _profile(
                index, spec, forbidding, locale, spec.type not in misnamed
            )
            for index, (spec, forbidding) in enumerate(kinds)
        }
        if actions:
            self._classifier = Classifier([p.texts for p in self._profiles.values()], embedder)
            # A designer's action for greetings or thanks takes the place of those here.
            idle = [[t] for t in _SMALL_TALK if self._classifier.compare(t).close.max() < _SURE]
            self._small_talk = Classifier(idle, embedder) if idle else None

    def rank(self, line: str, actions: Sequence[ActionSpec], facts: Facts) -> list[Candidate]:
        """Return `actions` with their scores for `line`, best first."""
        if not actions:
            return []
        compare, rival = functools.cache(self._classifier.compare), functools.cache(self._rival)
        clauses = stance.clauses(line, self.locale)
        candidates = [self._weigh(line, clauses, spec, facts, compare, rival) for spec in actions]
        return sorted(candidates, key=lambda found: (bool(found.ruled_out), -found.score))

    def meant(self, line: str, spec: ActionSpec) -> list[str]:
        """Return the parts of `line` that could ask for `spec`, those from its verb on first."""
        verbs = self._profiles[spec.type, False].verbs
        parts = self._meant(line, stance.clauses(line, self.locale), spec)
        pieces = [piece for part in parts for piece in re.split(r"(?<=\s)(?=and\s)", part)]
        first = next((i for i, p in enumerate(pieces) if verbs.intersection(words.words(p))), 0)
        return pieces[first:] + pieces[:first] if first else parts

    def _meant(self, line: str, clauses: list[stance.Clause], spec: ActionSpec) -> list[str]:
        if _key(line) in self._profile_for(line, spec).exact:
            return [clause.text for clause in clauses]
        return [
            clause.text
            for clause in clauses
            if (profile := self._profile_for(clause.text, spec))
            and stance.toward(clause, profile.verbs, profile.said) in profile.stances | {"asking"}
        ]

    def _rival(self, text: str) -> float:
        return float(self._small_talk.compare(text).close.max()) - 0.1 if self._small_talk else 0.0

    def _profile_for(self, text: str, spec: ActionSpec) -> _Profile:
        return self._profiles.get((spec.type, _forbids(text))) or self._profiles[spec.type, False]

    def _weigh(
        self,
        line: str,
        clauses: list[stance.Clause],
        spec: ActionSpec,
        facts: Facts,
        compare: _Compare,
        rival: Callable[[str], float],
    ) -> Candidate:
        if not clauses:
            return Candidate(type=spec.type, ruled_out="the line has no words")
        profile = self._profile_for(line, spec)
        if _key(line) in profile.exact:
            return Candidate(type=spec.type, score=1.0)
        # In "Evening, officer", the second word asks for no arrest.
        greets = _GREETING.fullmatch(_key(line)) and not profile.stems & words.stems(line)
        if greets and compare(line).close[profile.index] < _SURE:
            return Candidate(type=spec.type, ruled_out="the line only greets")
        parts = self._meant(line, clauses, spec)
        if not parts:
            how = _RULED_OUT[stance.toward(clauses[0], profile.verbs, profile.said)]
            score = _share(compare(line).score[profile.index])
            return Candidate(type=spec.type, score=score, ruled_out=f"the line {how} it")
        texts = {line if len(parts) == len(clauses) else ", ".join(parts): 1.0}
        if len(parts) > 1:
            texts |= dict.fromkeys(parts[:1] + parts[1:][1 - _MOST_PARTS :], _PART_WEIGHT)
        stances = {clause.text: clause.stance for clause in clauses}
        asking = [part for part in parts if stances[part] == "asking"]
        found = [
            self._weigh_text(
                text, weight, text in asking or asking == parts, spec, facts, compare, rival(text)
            )
            for text, weight in texts.items()
        ]
        return min(found, key=lambda candidate: (bool(candidate.ruled_out), -candidate.score))

    def _weigh_text(
        self,
        text: str,
        weight: float,
        asking: bool,
        spec: ActionSpec,
        facts: Facts,
        compare: _Compare,
        rival: float,
    ) -> Candidate:
        profile = self._profile_for(text, spec)
        general = _without_choices(text, spec, facts)
        likenesses = [compare(form) for form in {text, general}]
        close = weight * max(each.close[profile.index] for each in likenesses)
        score = weight * max(each.score[profile.index] for each in likenesses)
        asked_for = stance.REQUEST.search(_key(text)) or profile.stems & words.stems(general)
        forbidden = self._profiles.get((spec.type, True), profile).verbs - profile.verbs
        names_it = bool(profile.name) and profile.name <= words.stems(text) and not _forbids(text)
        reason = ""
        if close + _NAMED * names_it < self._floor:
            reason = "too unlike its examples"
        elif verb(text) in forbidden:
            reason = "the line asks for what an example forbids"
        elif close < rival:
            reason = "closer to small talk"
        elif asking and "asking" not in profile.stances and (spec._weighty or close < _SURE - 0.1):
            reason = "the line asks a question, and no example does"
        elif asking and general == text and _needs_a_choice(spec) and close < _SURE:
            reason = "the question names none of its choices"
        elif general != text and not asked_for and close < _SURE + 0.1:
            reason = "the line only mentions one of its choices"
        return Candidate(type=spec.type, score=_share(score), ruled_out=reason)


def _needs_a_choice(spec: ActionSpec) -> bool:
    return any(each.required and (each.choices or each.choices_from) for each in spec.parameters)


def _share(score: float) -> float:
    return round(min(0.99, max(0.0, float(score))), 4)


def _without_choices(text: str, spec: ActionSpec, facts: Facts) -> str:
    """Return `text` with a parameter's name for each choice that it names."""
    for parameter in spec.parameters:
        choices = parameters.choices_of(parameter, facts.aside())
        if found := parameters.mention(text, choices or []):
            said = words.words(text)
            text = " ".join([*said[: found.start], parameter.name, *said[found.end :]])
    return text
