"""Score a line against each action, and rule out those that it does not ask for."""

import functools
import re
from collections.abc import Callable, Sequence

from ..protocol import tongues, words
from ..protocol.definitions import ActionSpec
from ..protocol.messages import Candidate
from ..protocol.spelling import spelt_out
from ..protocol.vectors import Embeds
from . import mood, parameters, phrasing, stance
from .facts import Facts
from .likeness import Likeness, fitted, verb
from .profiles import Profile, forbids, key, mirrored, profile_of

_MEANING_FLOOR = 0.315
_LETTERS_FLOOR = 0.4
# A question of a kind that no example asks must be this close before it counts as a request.
_SURE = 0.5
# A line that has the action's name may be this much further off.
_NAMED = 0.1
# A multilingual model finds unrelated lines more alike.
_FOREIGN = 0.06
_PART_WEIGHT = 0.9
# A line in no form of request must be this much closer to an action that has a cost.
_BARE = 0.06
_CURIOUS = re.compile(
    r"^(?:who|why(?! don't| not)|ever\b|do they|how (?:old|often|long did))|^do .*\b(?:people|ever"
    r"|often|a lot)\b"
)
_CORRECTING = re.compile(r"\b(?:make (?:that|it)|instead$|i meant?)\b")
# An action whose choice is named beats one whose choice is not, unless it is this far behind.
_CHOSEN = 0.2
_REMNANT = 0.22
_MOST_PARTS = 4
_SMALL_TALK = (
    *("Hello there", "Good morning", "How are you?", "Who are you?", "What is your name?"),
    *("Tell me about yourself", "Do you remember me?", "What do you think of this place?"),
    *("Nice weather today", "Thank you", "I'm sorry", "Goodbye"),
    *("Hey, you", "Good evening, sir", "How is business?"),
)
_GREETING = re.compile(
    r"(?:good )?(?:hello|hi|hey|yo|sup|howdy|ahoy|greetings|morning|afternoon|evening|day)(?: \w+)?"
)
_RULED_OUT = {
    "denying": "denies",
    "supposing": "only supposes",
    "reporting": "only reports",
    "remarking": "only remarks on",
}
_OWN_STATE = re.compile(r"(?:my|i'm|i am|i have|i've got|i can't|i think)\b")
# "There is a bullet in my arm, dig it out" says what it wants outside the request.
_LEANING = re.compile(
    r"\b(?:(?<!got )it|them|one|some|him|her|there|mine|something|help|go on|would you)\b"
)
_Compare = Callable[[str], Likeness]


class Matcher:
    """Ranks one agent's actions for a line. Making it embeds their examples.

    `caution` is added to how close a line must be. With any, the actions stand for feelings, which
    a mere remark may stir.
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
        self._caution = caution
        self._floor = (_MEANING_FLOOR if embedder else _LETTERS_FLOOR) + caution
        self._foreign = tongues.language(locale) != "en"
        self._floor += _FOREIGN * (self._foreign and embedder is not None)
        kinds = [(spec, False) for spec in actions]
        kinds += [(spec, True) for spec in actions if any(map(forbids, spec.examples))]
        misnamed = mirrored(actions)
        self._profiles = {
            (spec.type, forbidding): profile_of(
                index, spec, forbidding, locale, spec.type not in misnamed
            )
            for index, (spec, forbidding) in enumerate(kinds)
        }
        if actions:
            self._classifier = fitted([p.texts for p in self._profiles.values()], embedder)
            # A designer's action for greetings or thanks takes the place of those here.
            idle = [[t] for t in _SMALL_TALK if self._classifier.compare(t).close.max() < _SURE]
            self._small_talk = fitted(idle, embedder) if idle else None

    def rank(self, line: str, actions: Sequence[ActionSpec], facts: Facts) -> list[Candidate]:
        """Return `actions` with their scores for `line`, best first."""
        if not actions:
            return []
        line = spelt_out(line, self.locale)
        compare, rival = functools.cache(self._classifier.compare), functools.cache(self._rival)
        clauses = stance.clauses(line, self.locale)
        candidates = [self._weigh(line, clauses, spec, facts, compare, rival) for spec in actions]
        named = {
            spec.type: _without_choices(line, spec, facts) != line
            for spec in actions
            if _needs_a_choice(spec)
        }
        alone = len(clauses) == 1 and clauses[0].stance != "denying"
        candidates = _without_rivals(candidates, named, alone)
        return sorted(candidates, key=lambda found: (bool(found.ruled_out), -found.score))

    def meant(self, line: str, spec: ActionSpec) -> list[str]:
        """Return the parts of `line` that could ask for `spec`, those from its verb on first.

        In "I have read this, so lend me that", the verb that gives an order is the one that counts.
        """
        verbs = self._profiles[spec.type, False].verbs
        parts = self._meant(line, stance.clauses(line, self.locale), spec)
        pieces = [piece for part in parts for piece in re.split(r"(?<=\s)(?=and\s)", part)]
        ranks = [_directness(piece, verbs) for piece in pieces]
        first = ranks.index(max(ranks)) if ranks else 0
        return pieces[first:] + pieces[:first] if first else parts

    def _meant(self, line: str, clauses: list[stance.Clause], spec: ActionSpec) -> list[str]:
        if key(line) in self._profile_for(line, spec).exact:
            return [clause.text for clause in clauses]
        kept, remarks = [], []
        for clause in clauses:
            profile = self._profile_for(clause.text, spec)
            how = stance.toward(clause, profile.verbs, profile.said)
            # "My leg is broken" may ask for help, where a wrong guess costs nothing.
            heeded = self._caution or (not spec._weighty and _OWN_STATE.match(key(clause.text)))
            if how in profile.stances | {"asking"} or (how == "remarking" and heeded):
                kept.append(clause)
            elif how == "remarking":
                remarks.append(clause)
        leans = any(each.stance == "plain" and _LEANING.search(key(each.text)) for each in kept)
        return [each.text for each in clauses if each in kept or (leans and each in remarks)]

    def _rival(self, text: str) -> float:
        return float(self._small_talk.compare(text).close.max()) - 0.1 if self._small_talk else 0.0

    def _profile_for(self, text: str, spec: ActionSpec) -> Profile:
        return self._profiles.get((spec.type, forbids(text))) or self._profiles[spec.type, False]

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
        if key(line) in profile.exact:
            return Candidate(type=spec.type, score=1.0)
        # In "Evening, officer", the second word asks for no arrest.
        greets = _GREETING.fullmatch(key(line)) and not profile.stems & words.stems(line)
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
        plain, general = key(text), _without_choices(text, spec, facts)
        filled = phrasing.in_full(general) if general != text else ""
        reworded = filled or phrasing.in_own_verb(general, profile.verbs)
        likenesses = [compare(form) for form in {text, general, reworded} - {""}]
        close = weight * max(each.close[profile.index] for each in likenesses)
        score = weight * max(each.score[profile.index] for each in likenesses)
        requests = stance.REQUEST.search(plain) or mood.wishes(plain)
        verbs = profile.verbs | phrasing.kin_of(profile.verbs)
        has_verb = any(stance.roots(word) & verbs for word in words.words(text))
        directs = any(map(phrasing.directs, words.clauses(text))) and (
            general == text or close >= self._floor + _BARE
        )
        ordered = requests or reworded or has_verb or directs
        asked_for = ordered or profile.stems & words.stems(general)
        forbidden = self._profiles.get((spec.type, True), profile).verbs - profile.verbs
        names_it = bool(profile.name) and profile.name <= words.stems(text) and not forbids(text)
        curious = _CURIOUS.search(plain)
        reason = ""
        if close + _NAMED * names_it < self._floor:
            reason = "too unlike its examples"
        elif verb(text) in forbidden:
            reason = "the line asks for what an example forbids"
        elif close < rival:
            reason = "closer to small talk"
        elif spec._weighty and not ordered and general == text and close < self._floor + _BARE:
            reason = "too unlike its examples, for a line that asks for nothing"
        elif (
            asking
            and "asking" not in profile.stances
            and (spec._weighty or self._foreign or close < _SURE - 0.1 or curious)
        ):
            reason = "the line asks a question, and no example does"
        elif spec._weighty and curious and not any(map(_CURIOUS.search, profile.exact)):
            reason = "the line asks about it, and not for it"
        elif asking and general == text and _needs_a_choice(spec) and close < _SURE:
            reason = "the question names none of its choices"
        elif (
            profile.only_asks
            and general != text
            and not (asking or has_verb)
            and filled != phrasing.PRICE_ASKED
        ):
            reason = "its examples ask questions, and the line does not"
        elif general != text and not asked_for and close < _SURE + 0.1:
            reason = "the line only mentions one of its choices"
        return Candidate(type=spec.type, score=_share(score), ruled_out=reason)


def _directness(text: str, verbs: set[str]) -> int:
    """Return 0 for a remark, and more for a wish, an order with one of `verbs` and a correction."""
    plain = key(text)
    if _CORRECTING.search(plain):
        return 4
    if verb(text) in verbs or phrasing.in_own_verb(text, verbs):
        return 2 if stance.SUBJECT.match(plain) else 3
    asks = stance.REQUEST.search(plain) or phrasing.directs(plain)
    return int(bool(asks) or not verbs.isdisjoint(plain.split()))


def _without_rivals(found: list[Candidate], named: dict[str, bool], alone: bool) -> list[Candidate]:
    """Rule out what another action accounts for. `named` says whose choices the line has."""
    # What is left of a line whose best match is ruled out is no request of its own.
    least = min(_REMNANT, max(each.score for each in found) * 0.6) * alone
    chosen = [each.score for each in found if named.get(each.type) and not each.ruled_out]
    beaten = max(chosen, default=-1.0) + _CHOSEN

    def loses(each: Candidate) -> bool:
        return each.score < least or (not named.get(each.type, True) and each.score < beaten)

    return [
        each.model_copy(update={"ruled_out": "the line is about another action"})
        if not each.ruled_out and loses(each)
        else each
        for each in found
    ]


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
