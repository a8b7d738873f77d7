"""What the two matchers share: the fitted examples, and the rule that an example always counts."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..logic.facts import Facts
from ..protocol import words
from ..protocol.definitions import ActionSpec
from ..protocol.messages import Candidate
from ..protocol.spelling import spelt_out
from ..protocol.vectors import Embeds
from .classifier import Classifier, Likeness
from .dialogue import DialogueState
from .examples import Profile, generalised, key, outline, texts_of
from .parts import CORRECTING, Act, Part


@dataclass(frozen=True)
class Setting:
    """A `line`, the `actions` that it may ask for, and what it is read in the light of."""

    line: str
    actions: Sequence[ActionSpec]
    facts: Facts
    state: DialogueState


class Ranking(NamedTuple):
    """The actions for one part, best first. The first is asked for unless it is ruled out."""

    part: Part
    candidates: list[Candidate]
    sure: bool = True

    @property
    def best(self) -> Candidate | None:
        """The action that is asked for. A designer's SPEAK action holds lines that ask for none."""
        best = next((each for each in self.candidates[:1] if not each.ruled_out), None)
        return None if best is None or best.type == "SPEAK" else best


class Matcher(ABC):
    """Ranks one agent's actions for each part of a line. Making it reads their examples."""

    def __init__(self, actions: Sequence[ActionSpec], embedder: Embeds | None, locale: str) -> None:
        self.embedder, self.locale = embedder, locale
        self.profiles: dict[str, Profile] = {}
        classes = []
        for index, (titles, examples) in enumerate(texts_of(actions)):
            named, read = list(map(self._whole, titles)), list(map(self._whole, examples))
            exact: dict[str, list[Part]] = {}
            for each in read:
                exact.setdefault(outline(each.text, locale), []).append(each)
            self.profiles[actions[index].type] = Profile(index, named, read or named, exact)
            classes.append([spelt_out(text, locale) for text in (*titles, *examples)])
        if actions:
            self._classifier = Classifier(classes, embedder)

    def rank(self, setting: Setting) -> list[Ranking]:
        """Return a ranking for each part of the line."""
        parts = self._parts(setting)
        if len(parts) > 1:
            joined = Part(setting.line, parts[-1].acts)
            if whole := self._exact(joined, setting, whole=True):
                return [whole]
        if not setting.actions:
            return [Ranking(part, []) for part in parts]
        return [
            self._exact(part, setting, whole=len(parts) == 1) or self._rank(part, setting)
            for part in parts
        ]

    def _contradicts(self, part: Part, spec: ActionSpec) -> bool:
        """Whether `part` is an example turned round, as "Don't wait" is of "Wait"."""
        said, examples = (
            words.stems(" ".join(words.telling(part.text))),
            self.profiles[spec.type].examples,
        )
        alike = [e for e in examples if words.stems(" ".join(words.telling(e.text))) == said]
        # "Won't you wait?" denies nothing.
        if not said or not alike or "?" in part.text or part.text.casefold().startswith("why"):
            return False
        return all(self._denies(each) != self._denies(part) for each in alike)

    def _denies(self, part: Part) -> bool:
        text = spelt_out(part.text, self.locale)
        return words.telling(text) != words.content(text)

    def is_weighty(self, spec: ActionSpec) -> bool:
        """Whether a misreading has a cost that the definitions show."""
        takes = bool(spec.parameters) and not self.profiles[spec.type].only_asks
        return takes or bool(spec.effects or spec.when.strip())

    def likeness(self, text: str) -> Likeness:
        """Return how like each action's examples `text` is."""
        return self._classifier.compare(spelt_out(text, self.locale))

    def _exact(self, part: Part, setting: Setting, *, whole: bool) -> Ranking | None:
        """Return the action that has `part` as an example, unless the rest takes it back."""
        forms = [(spec, part.text) for spec in setting.actions]
        forms += [(spec, generalised(part, spec, setting.facts)) for spec in setting.actions]
        same = [
            (spec.type, example, key(text, self.locale) == key(example.text, self.locale))
            for spec, text in forms
            for example in self.profiles[spec.type].exact.get(outline(text, self.locale), [])
            if "?" in example.text or "?" not in text or part.act == example.act
        ]
        found = {kind: example for kind, example, exactly in same if exactly}
        found = found or {kind: example for kind, example, _ in same}
        if "SPEAK" in found:
            found = {"SPEAK": found["SPEAK"]}
        if len(found) != 1:
            return None
        ((kind, example),) = found.items()
        rest = words.words(setting.line.partition(part.text)[2])
        declined = any(each.act == Act.DECLINE for each in self._parts(setting))
        withdrawn = part.act == Act.WITHDRAWN and (declined or CORRECTING.intersection(rest))
        if not whole and (withdrawn or part.act == Act.DECLINE) and part.act != example.act:
            return None
        others = [
            Candidate(type=spec.type, ruled_out=f"it is an example of {kind}")
            for spec in setting.actions
            if spec.type != kind
        ]
        taught = replace(part, acts=example.acts)
        return Ranking(taught, [Candidate(type=kind, score=1.0), *others])

    @abstractmethod
    def _whole(self, text: str) -> Part:
        """Read an example as one part."""

    @abstractmethod
    def _parts(self, setting: Setting) -> list[Part]:
        """Cut the line into parts."""

    @abstractmethod
    def _rank(self, part: Part, setting: Setting) -> Ranking:
        """Rank the actions for a part that is no example."""
