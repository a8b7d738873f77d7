"""What an agent and one speaker have in mind between lines. It is saved with the game."""

import re
from collections.abc import Sequence
from typing import Literal, Self

from ..protocol import words
from ..protocol.base import Model
from ..protocol.definitions import Choice
from ..protocol.messages import AgentAction
from .mentions import Match, Mention, mentions, named

# After this share of a game day, a conversation is over: a "yes" then accepts no old offer.
LASTS_DAYS = 0.5
_MOST_GROUPS, _MOST_IN_GROUP, _MOST_DONE = 6, 12, 8
_SAID_CHARS, _TOLD_WORDS, _RARE_LETTERS = 600, 48, 6
_ASIDE = re.compile(
    r"\b(?:(?:than|unlike|as|like) (?:the |an? )?|(?:my|your) (?:old )?)$", re.IGNORECASE
)
_DEFINITE = re.compile(r"\b(?:the|that|this|those|these) $", re.IGNORECASE)
_PRONOUNS = frozenset({"it", "it's", "its", "him", "he's", "her", "she's", "they're"})


class Request(Model):
    """An action that a speaker asks for. It is `confirmed` once they have said yes to it.

    It is `clear` if the speaker named its values, so that only the action can be in doubt.
    A speaker who `haggles` may name an `offer` for the whole amount, or for `each`.
    """

    action: AgentAction
    sure: bool = True
    clear: bool = False
    confirmed: bool = False
    haggles: bool = False
    offer: int | float | None = None
    each: bool = False


class DialogueState(Model):
    """`focus` has the ids of the choices that each recent line named, latest line first.

    `told` has the stems of what the agent has said of each, as a player may call it by those.
    The agent is `awaiting` an answer about the first of the `pending` requests. `done` has the
    latest actions first, and the first `fresh` of them came of the speaker's last line. `time` is
    the game time of the last change.
    """

    said: str = ""
    focus: list[list[str]] = []
    told: dict[str, list[str]] = {}
    awaiting: Literal["", "yes", "parameter"] = ""
    pending: list[Request] = []
    done: list[AgentAction] = []
    fresh: int = 0
    time: float = 0

    def focused(self, ids: Sequence[str]) -> Self:
        """Return the state after a line that named `ids`."""
        group = list(dict.fromkeys(ids))[:_MOST_IN_GROUP]
        if not group:
            return self
        earlier = self.focus[1:] if self.focus[:1] == [group] else self.focus
        return self.model_copy(update={"focus": [group, *earlier][:_MOST_GROUPS]})

    def after_hearing(self, line: str, choices: Sequence[Choice]) -> Self:
        """Return the state after the speaker's `line`, which closes what was open."""
        closed = {"said": "", "awaiting": "", "pending": [], "fresh": 0}
        state = self.model_copy(update=closed)
        # A player who has done with one thing goes on to the next, where an agent lists them.
        for sentence in words.sentences(line):
            state = state._after(sentence, choices)
        return state

    def after_saying(self, line: str, choices: Sequence[Choice]) -> Self:
        """Return the state after the agent's `line`."""
        said, told, topic = line[-_SAID_CHARS:], dict(self.told), next(iter(self.focus), [])
        for clause in words.clauses(said):
            if len(topic := named(clause, choices) or topic) == 1:
                stems = [*sorted(words.stems(clause)), *told.get(topic[0], [])]
                told[topic[0]] = list(dict.fromkeys(stems))[:_TOLD_WORDS]
        state = self._after(line, choices)
        told = {key: told[key] for group in state.focus for key in group if key in told}
        return state.model_copy(update={"said": said, "told": told})

    def _after(self, line: str, choices: Sequence[Choice]) -> Self:
        ids, topic = named(line, choices), next(iter(self.focus), [])
        found = mentions(line, choices, Match.WORD)
        unsure = all(len(each.choices) > 1 for each in found if each.match > Match.WORD)
        # "The stagecoach" is the Stagecoach Escort, where "in the fire" may not be the Fire Staff.
        if unsure and (short := [each for each in found if _is_short_name(line, each, topic)]):
            return self.focused([choice.id for each in short for choice in each.choices])
        # "These seeds" are still the ones in focus, though all the wares are seeds.
        if len(ids) > 1 and unsure and set(topic) < set(ids) and topic:
            return self
        # "It is slower than your sword" is still about it.
        aside = found and all(_ASIDE.search(line[: each.start]) for each in found)
        if ids and aside and len(topic) == 1 and _PRONOUNS.intersection(words.words(line)):
            return self.focused(ids).focused(topic)
        return self.focused(ids)

    def with_said(self, choices: Sequence[Choice]) -> Self:
        """Return the state with what the agent last named in focus.

        The context of the agent's line may have lacked the `choices` that the answer's has.
        """
        ids = named(self.said, choices)
        missed = ids and not any(each in group for group in self.focus[:1] for each in ids)
        return self.after_saying(self.said, choices) if missed else self

    def after_doing(self, action: AgentAction) -> Self:
        """Return the state after the agent has done `action`."""
        done = {"done": [action, *self.done][:_MOST_DONE], "fresh": self.fresh + 1}
        return self.model_copy(update=done).about(action)

    def about(self, action: AgentAction) -> Self:
        """Return the state with the values of `action` in focus."""
        return self.focused([each for each in action.payload.values() if isinstance(each, str)])

    def asking(
        self, awaiting: Literal["", "yes", "parameter"], pending: Sequence[Request] = ()
    ) -> Self:
        """Return the state with another open question, or with none."""
        return self.model_copy(update={"awaiting": awaiting, "pending": list(pending)})


def _is_short_name(line: str, mention: Mention, topic: Sequence[str]) -> bool:
    """Whether one word of a choice's name is used as a name for it."""
    if mention.match != Match.WORD or len(mention.choices) > 1:
        return False
    word, before = line[mention.start : mention.end], line[: mention.start]
    capital = word[0].isupper() and before[-2:-1].isalpha()
    # In "the silver coins", it only describes something else.
    last = not words.content(
        " ".join(words.words(words.clauses(f"x{line[mention.end :]}")[0])[1:2])
    )
    rare = len(word) >= _RARE_LETTERS
    definite = bool(_DEFINITE.search(before))
    return capital or (rare and (last or definite or not topic)) or (definite and last)
