"""Read a player's line as requests, in the light of the conversation so far."""

import weakref
from collections.abc import Sequence
from typing import NamedTuple

from ..logic import parameters
from ..logic.facts import Facts
from ..protocol import tongues
from ..protocol.definitions import ActionSpec
from ..protocol.messages import Candidate, LinePart
from ..protocol.vectors import Embeds
from .assembly import Assembler
from .dialogue import DialogueState, Request
from .extraction import Pick
from .matcher import Matcher, Ranking, Setting
from .tuned_matcher import TunedMatcher
from .word_matcher import WordMatcher

# A crowd with the same examples shares one.
_matchers: weakref.WeakValueDictionary[object, Matcher] = weakref.WeakValueDictionary()


class Reading(NamedTuple):
    """What a line asks for, in order. `parts` and `candidates` show how that was found."""

    requests: list[Request]
    parts: list[LinePart]
    candidates: list[Candidate]


class Reader:
    """Reads lines for one set of actions. Making it reads their examples, so keep it.

    A `cautious` reader is for feelings: taking offence at nothing is worse than missing an insult.
    """

    def __init__(
        self,
        actions: Sequence[ActionSpec],
        embedder: Embeds | None,
        locale: str = "en",
        *,
        cautious: bool = False,
    ) -> None:
        self.embedder = embedder
        texts = tuple((spec.type, spec.description, *spec.examples) for spec in actions)
        encoder = embedder.encoder if embedder and tongues.language(locale) == "en" else None
        # A matcher holds its model, so that id is not used again while the entry lasts.
        key = (texts, id(encoder or embedder), locale, cautious)
        self._matcher = _matchers.get(key) or _matchers.setdefault(
            key,
            TunedMatcher(actions, encoder, cautious=cautious)
            if encoder
            else WordMatcher(actions, embedder, locale, cautious=cautious),
        )

    def read(
        self,
        line: str,
        actions: Sequence[ActionSpec],
        facts: Facts,
        state: DialogueState,
        pick: Pick = lambda _line, _question, _answers: None,
    ) -> Reading:
        """Return what `line` asks for, among those of the Reader's actions that are in sight."""
        if not actions:
            return Reading([], [], [])
        state = state.with_said(parameters.all_choices(actions, facts))
        setting = Setting(tongues.with_digits(line, self._matcher.locale), actions, facts, state)
        rankings = self._matcher.rank(setting)
        requests, parts = Assembler(self._matcher, setting, pick).requests(rankings)
        return Reading(requests, parts, _best_candidates(rankings, actions))


def _best_candidates(rankings: list[Ranking], actions: Sequence[ActionSpec]) -> list[Candidate]:
    """Return each action with its best score in any part, best first."""
    weighed = [each for ranking in rankings for each in ranking.candidates]
    weighed += [Candidate(type=spec.type, ruled_out="the line has no words") for spec in actions]
    best: dict[str, Candidate] = {}
    for each in sorted(weighed, key=lambda each: (bool(each.ruled_out), -each.score)):
        best.setdefault(each.type, each)
    return list(best.values())
