"""An agent's actions, prepared for comparison with what a player says."""

import functools
import re
from collections.abc import Sequence, Set
from dataclasses import dataclass

import numpy as np

from ..logic.facts import Facts
from ..logic.parameters import known_choices
from ..protocol import words
from ..protocol.definitions import ActionSpec
from ..protocol.spelling import spelt_out
from ..protocol.vectors import Vector
from .classifier import verb
from .mentions import mentions
from .parts import Act, Part, Role

_SLIGHT = frozenset({"a", "an", "the", "please", "hello", "hi", "hey"})
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Profile:
    """`examples` are an action's examples as the tagger read them, or else its `titles`.

    `exact` has the examples by their `outline`.
    """

    index: int
    titles: list[Part]
    examples: list[Part]
    exact: dict[str, list[Part]]

    @property
    def texts(self) -> list[Part]:
        """Its titles and its examples."""
        return list(dict.fromkeys([*self.titles, *self.examples]))

    @functools.cached_property
    def acts(self) -> Vector:
        """The probability of each act, averaged over the examples."""
        return np.asarray(np.mean([each.acts for each in self.examples], 0), np.float32)

    def fit(self, part: Part, asking: Set[Act]) -> float:
        """Return the probability that `part` is of an `asking` kind, or of an example's kind."""
        return float(part.acts[list({*asking, *(each.act for each in self.examples)})].sum())

    @property
    def only_asks(self) -> bool:
        """Whether its examples ask for words and not for a deed."""
        return bool(self.acts[Act.QUESTION] + self.acts[Act.BROWSE] > 0.75)


def texts_of(actions: Sequence[ActionSpec]) -> list[tuple[list[str], list[str]]]:
    """Return each action's titles, which are its name and description, and its examples."""
    misnamed, found = _mirrored(actions), []
    for spec in actions:
        examples = [
            _PLACEHOLDER.sub(lambda slot: words.spoken_name(slot[1]), text)
            for text in spec.examples
            if text.strip()
        ]
        name = "" if spec.type in misnamed else words.spoken_name(spec.type)
        titles = [] if spec.type == "SPEAK" else [t for t in (name, spec.description) if t.strip()]
        found.append((titles or ([] if examples else [spec.type]), examples))
    return found


def key(text: str, locale: str) -> str:
    """Return `text` in ordinary spelling, without case or punctuation."""
    return " ".join(words.words(spelt_out(text, locale)))


def outline(text: str, locale: str) -> str:
    """Return the `key` of `text` without its articles and courtesies."""
    said = key(text, locale).replace("n't", " not").split()
    return " ".join([word for word in said if word not in _SLIGHT] or said)


def as_template(part: Part, spec: ActionSpec, facts: Facts) -> str:
    """Return the part `generalised`, even if its thing is not among the choices."""
    text, values = generalised(part, spec, facts), part.marked(Role.VALUE)
    name = next((each.name for each in spec.parameters if each.type == "string"), "")
    if text != part.text or not (name and values):
        return text
    return text[: values[0].start] + words.spoken_name(name) + text[values[0].end :]


def generalised(part: Part, spec: ActionSpec, facts: Facts) -> str:
    """Return the part with a parameter's name for the thing that it names, as an example has it."""
    text, texts = part.text, [each for each in spec.parameters if each.type == "string"]
    for parameter in texts:
        if found := mentions(text, known_choices(parameter, facts.aside()) or []):
            best = max(found, key=lambda each: each.match)
            text = text[: best.start] + words.spoken_name(parameter.name) + text[best.end :]
    return text


def _mirrored(actions: Sequence[ActionSpec]) -> set[str]:
    """Return the types whose names mislead: BUY has "Sell me this", and SELL has "Buy my rope"."""
    verbs = {words.spoken_name(spec.type): set(map(verb, spec.examples)) for spec in actions}
    return {
        spec.type
        for spec in actions
        for name in [words.spoken_name(spec.type)]
        if any(name in verbs.get(other, ()) for other in verbs[name] - {name})
    }
