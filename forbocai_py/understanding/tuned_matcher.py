"""Rank actions with the tuned encoder, and a small network that weighs all the evidence."""

import math
from collections.abc import Sequence

import numpy as np

from ..logic.parameters import AMOUNT_NAMES, all_choices
from ..protocol import words
from ..protocol.definitions import ActionSpec
from ..protocol.messages import Candidate
from ..protocol.vectors import Encodes, Vector
from .examples import generalised
from .matcher import Matcher, Ranking, Setting
from .mentions import mentions
from .parts import Act, Part, Role, softmax, unit
from .tagger import tagger_for, weights

# The probabilities from which an action is taken. One with consequences must be `_SURE`, and is
# asked about from `_DOUBTFUL`.
_LIKELY, _DOUBTFUL, _SURE = 0.35, 0.3, 0.8
_FELT, _DECLINED = 0.6, 0.8
# Where the encoder alone is this sure of no action, as in most talk, nothing more is worked out.
PLAINLY_NONE = 0.998
# The encoder was trained with these: the scale of its cosines, and how much the nearest counts.
SCALE, NEAREST = 16.0, 0.5
# Buying and selling have the same words, so the line between them is drawn once for all games.
_BUYING = (
    *("I want to buy a sword", "Sell me that ring", "Will you sell me two apples?"),
    *("Can I buy a map from you?", "I'll take the boots", "How much is the hat?"),
)
_SELLING = (
    *("I want to sell a sword", "Buy this ring from me", "Will you buy two apples from me?"),
    *("Can I sell you a map?", "Take these boots off my hands", "What will you pay for my hat?"),
)
_ASKING = {Act.REQUEST, Act.ACCEPT, Act.AGREE, Act.HAGGLE}
_NOT_ASKED = {
    Act.AGREE: "the yes is to something else",
    Act.QUESTION: "the part asks a question",
    Act.BROWSE: "the part only shows interest",
    Act.DECLINE: "the part declines, puts off or supposes",
    Act.WITHDRAWN: "the line takes it back",
    Act.CHAT: "the part asks for nothing",
}


class TunedMatcher(Matcher):
    """A candidate's score is the probability that the part asks for it."""

    def __init__(
        self, actions: Sequence[ActionSpec], encoder: Encodes, *, cautious: bool = False
    ) -> None:
        self._sure = _FELT if cautious else _SURE
        self._encoder, self._tagger = encoder, tagger_for(encoder)
        super().__init__(actions, encoder.plain, "en")
        buying, selling = (
            unit(np.array([self._whole(text).vector for text in texts])).mean(0)
            for texts in (_BUYING, _SELLING)
        )
        self._direction = unit(buying - selling)
        self._vectors = {
            kind: unit(np.array([each.vector for each in profile.texts]))
            for kind, profile in self.profiles.items()
        }

    def _whole(self, text: str) -> Part:
        return self._tagger.whole(text)

    def _parts(self, setting: Setting) -> list[Part]:
        return self._tagger.parts(setting.line, setting.state.said)

    def _rank(self, part: Part, setting: Setting) -> Ranking:
        chances = _shares(self._logits(part, setting.actions))
        if chances[0] < PLAINLY_NONE:
            chances = probabilities(self.evidence(part, setting))
        order = sorted(zip(chances[1:], setting.actions, strict=True), key=lambda pair: -pair[0])
        best, spec = order[0]
        weighty = self.is_weighty(spec)
        # Torn between two actions, the part still asks for one of them.
        asked = best >= (_DOUBTFUL if weighty else _LIKELY) or chances[0] < _LIKELY
        declines = part.acts[Act.DECLINE] + part.acts[Act.WITHDRAWN]
        # However like an action it is, a no is not a request for it unless an example is a no.
        if all(each.act != Act.DECLINE for each in self.profiles[spec.type].examples):
            asked &= declines < _DECLINED
        # Likeness alone does not make a deed with consequences sure.
        if weighty:
            best = min(best, max(_DOUBTFUL, self.profiles[spec.type].fit(part, _ASKING)))
        asked &= not self._contradicts(part, spec)
        reason = _NOT_ASKED.get(part.act, "the part asks for something else")
        candidates = [
            Candidate(
                type=each.type,
                score=round(min(0.99, float(min(best, chance))), 4),
                ruled_out=reason
                if not asked
                else ""
                if each is spec
                else f"{spec.type} is likelier",
            )
            for chance, each in order
        ]
        return Ranking(part, candidates, not weighty or bool(best >= self._sure))

    def evidence(self, part: Part, setting: Setting) -> Vector:
        """Return a row for each action, of all that bears on whether `part` asks for it."""
        columns = [
            *self._by_encoder(part, setting),
            *self._by_examples(part, setting),
            *self._by_direction(part, setting.actions),
            *self._by_choices(part, setting),
            *np.array([self._by_setting(part, spec, setting) for spec in setting.actions]).T,
        ]
        return np.array(columns, np.float32).T

    def _cosines(self, part: Part, actions: Sequence[ActionSpec]) -> tuple[Vector, Vector]:
        """Return the likeness to each action's nearest text, and to the mean of its texts."""
        vector, examples = unit(part.vector), [self._vectors[spec.type] for spec in actions]
        nearest = np.array([(rows @ vector).max() for rows in examples])
        return nearest, np.array([unit(rows.mean(0)) @ vector for rows in examples])

    def _logits(self, part: Part, actions: Sequence[ActionSpec]) -> Vector:
        nearest, mean = self._cosines(part, actions)
        return SCALE * (NEAREST * nearest + (1 - NEAREST) * mean) - part.none

    def _by_encoder(self, part: Part, setting: Setting) -> list[Vector]:
        """Weigh the part itself, and how far the line's other parts ask for the same or not."""
        logits = self._logits(part, setting.actions)
        parts = self._parts(setting)
        place = parts.index(part) if part in parts else 0
        others = [each for each in parts[max(0, place - 3) : place + 4] if each is not part]
        shares = [_shares(self._logits(each, setting.actions))[1:] for each in others]
        elsewhere = np.max([np.zeros_like(logits), *shares], 0)
        own = [logits, _lead(logits - logits.min()), _shares(logits)[1:]]
        return [*own, *self._cosines(part, setting.actions), elsewhere, _lead(elsewhere)]

    def _by_examples(self, part: Part, setting: Setting) -> list[Vector]:
        """Compare the part, and the agent's question, with the examples in the plain model."""
        places = [self.profiles[spec.type].index for spec in setting.actions]
        forms = [self._general(part, spec, setting) for spec in setting.actions]
        found = {text: self.likeness(text) for text in {part.text, *forms}}
        pairs = [(found[part.text], found[form]) for form in forms]
        score = np.array([max(e.score[i] for e in p) for p, i in zip(pairs, places, strict=True)])
        close = np.array([max(e.close[i] for e in p) for p, i in zip(pairs, places, strict=True)])
        asked = words.sentences(setting.state.said)[-1:] if part.yes > 0.1 else []
        offer = (
            self.likeness(asked[0]).close[places] if asked else np.zeros(len(places), np.float32)
        )
        return [score, _lead(score), close, _lead(close), offer, _lead(offer)]

    @staticmethod
    def _general(part: Part, spec: ActionSpec, setting: Setting) -> str:
        """Return the part as an example would have it, even if its thing is not on offer."""
        text, values = generalised(part, spec, setting.facts), part.marked(Role.VALUE)
        name = next((each.name for each in spec.parameters if each.type == "string"), "")
        if text != part.text or not (name and values):
            return text
        return text[: values[0].start] + words.spoken_name(name) + text[values[0].end :]

    def _by_direction(self, part: Part, actions: Sequence[ActionSpec]) -> list[Vector]:
        """Place the part and each action between the player's buying and the player's selling."""
        own = float(unit(part.vector) @ self._direction)
        theirs = np.array([unit(self._vectors[s.type].mean(0)) @ self._direction for s in actions])
        return [own * theirs, abs(own - theirs), abs(theirs)]

    @staticmethod
    def _by_choices(part: Part, setting: Setting) -> list[Vector]:
        """Say whose choices the part, the agent's last sentence and the focus have."""
        state, rows = setting.state, []
        for spec in setting.actions:
            choices = all_choices([spec], setting.facts)
            texts = [part.text, "".join(words.sentences(state.said)[-1:])]
            ids, groups = {choice.id for choice in choices}, [*state.focus, [], []][:2]
            named = [bool(mentions(text, choices)) for text in texts]
            rows.append([*named, *(not ids.isdisjoint(group) for group in groups)])
        columns = list(np.array(rows, np.float32).T)
        return [*columns, *map(_lead, columns[:3])]

    def _by_setting(self, part: Part, spec: ActionSpec, setting: Setting) -> list[float]:
        profile, state = self.profiles[spec.type], setting.state
        choices = all_choices([spec], setting.facts)
        done = [each.type for each in state.done]
        values = [part.text[span.start : span.end] for span in part.marked(Role.VALUE)]
        name = words.stems(words.spoken_name(spec.type))
        facts_of_it = [
            *(bool(choices), bool(spec.parameters)),
            *(any(mentions(text, choices) for text in values), any(map(words.content, values))),
            *(bool(values), bool(part.marked(Role.COUNT)), bool(part.marked(Role.PRICE))),
            any(each.name in AMOUNT_NAMES for each in spec.parameters),
            *(spec.type in done[: state.fresh], spec.type in done, bool(state.fresh)),
            *(bool(state.said), "?" in state.said, "?" in part.text, part.text == setting.line),
            bool(name & words.stems(part.text)),
        ]
        sizes = [len(words.words(part.text)), len(profile.exact), len(setting.actions)]
        return [
            *part.acts,
            *profile.acts,
            float(profile.acts @ part.acts),
            max(float(each.acts @ part.acts) for each in profile.examples),
            *map(float, facts_of_it),
            *map(math.log1p, sizes),
        ]


def probabilities(evidence: Vector) -> Vector:
    """Return the probability of no action, and then of each row's."""
    scorer = weights("scorer")
    rows = (evidence - scorer["mean"]) / scorer["spread"]
    hidden = np.maximum(rows @ scorer["hidden.weight"].T + scorer["hidden.bias"], 0)
    logits = hidden @ scorer["output.weight"][0] + rows @ scorer["direct.weight"][0]
    return _shares(logits + scorer["output.bias"])


def _shares(logits: Vector) -> Vector:
    return softmax(np.array([0, *logits], np.float32))


def _lead(scores: Vector) -> Vector:
    """Return how far each score is ahead of the best of the others, or of zero."""
    top = np.sort(np.append(scores, 0))[::-1]
    return np.asarray(scores - np.where(scores == top[0], top[1], top[0]), np.float32)
