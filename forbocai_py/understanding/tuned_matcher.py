"""Rank actions with the tuned encoder, and a small network that weighs all the evidence."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..logic.parameters import AMOUNT_NAMES, all_choices
from ..protocol import words
from ..protocol.definitions import ActionSpec
from ..protocol.messages import Candidate
from ..protocol.vectors import Encodes, Vector, weights
from .examples import as_template
from .matcher import Matcher, Ranking, Setting
from .mentions import mentions, named, respelt
from .parts import Act, Part, Role, softmax, unit
from .questions import Kind, question_of
from .tagger import tagger_for

# An action with consequences is asked about from the first probability, and done from the second.
_DOUBTFUL, _SURE = 0.35, 0.72
_ANSWERED, _SURE_YES = 0.5, 0.6
# A line this close to an action's examples is also read without the agent's last line.
_STANDS = 0.5
# A feeling is stirred from this probability, by a part that is this close to its examples.
_FELT, _FELT_CLOSE = 0.6, 0.35
# Any other action is done from these log odds. A part that is further than `_CLOSE` from its
# examples loses odds, as the encoder alone takes too many unrelated lines for requests.
_LIKELY, _CLOSE = -0.7, 0.45
# A part is no request if it declines this surely, or is this unlikely to be of a kind that asks.
_DECLINED, _UNFIT = 0.8, 0.1
# Where a part and an action lie this far on opposite sides, one buys and the other sells.
_OPPOSED = 0.05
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
# A sentence of any other kind is a question that the agent can answer without an action.
_REQUESTING = {Kind.DO, Kind.TALK, Kind.OPINION, Kind.NEED, Kind.ABOUT, Kind.SAME, Kind.INTRO}
_SURE_KIND, _SAME_QUESTION = 0.7, 0.7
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
        self._cautious, self._sure = cautious, _FELT if cautious else _SURE
        self._encoder, self._tagger = encoder, tagger_for(encoder)
        super().__init__(actions, encoder.plain, "en")
        buying, selling = (
            unit(np.array([self._whole(text).vector for text in texts])).mean(0)
            for texts in (_BUYING, _SELLING)
        )
        texts = (each.text for profile in self.profiles.values() for each in profile.texts)
        self._vocabulary = set(words.words(" ".join(texts)))
        self._direction = unit(buying - selling)
        self._vectors = {
            kind: unit(np.array([each.vector for each in profile.texts]))
            for kind, profile in self.profiles.items()
        }

    def rank(self, setting: Setting) -> list[Ranking]:
        """A line that is much like an example stands, whatever the agent happened to say before."""
        rankings = super().rank(setting)
        if not setting.state.said or any(each.best and each.sure for each in rankings):
            return rankings
        possible = (
            e.part for e in rankings if any(c.score > 1 - PLAINLY_NONE for c in e.candidates)
        )
        if all(self._by_examples(part, setting)[2].max() < _STANDS for part in possible):
            return rankings
        alone = super().rank(replace(setting, state=setting.state.model_copy(update={"said": ""})))
        sure = any(each.best and each.sure and each.part.yes < _ANSWERED for each in alone)
        return alone if sure else rankings

    def _whole(self, text: str) -> Part:
        return self._tagger.whole(text)

    def _parts(self, setting: Setting) -> list[Part]:
        return self._tagger.parts(setting.line, setting.state.said)

    def _rank(self, part: Part, setting: Setting) -> Ranking:
        actions = setting.actions
        chances = _shares(self._logits(part, actions))
        place, asked = int(chances[1:].argmax()), False
        if chances[0] < PLAINLY_NONE:
            chances = probabilities(self.evidence(part, setting))
            place = int(chances[1:].argmax())
            if self.is_weighty(actions[place]):
                # Torn between two actions, the part still asks for one of them.
                asked = chances[1 + place] >= _DOUBTFUL or chances[0] < _DOUBTFUL
            else:
                place, asked = self._harmless(part, setting, chances)
        spec, best = actions[place], float(chances[1 + place])
        if weighty := self.is_weighty(spec):
            # Likeness alone does not make a deed with consequences sure.
            fit = self.profiles[spec.type].fit(part, _ASKING)
            asked, best = asked and fit >= _UNFIT, min(best, fit)
        # A bare yes has answered a question already, so there is little use in asking another.
        bare = part.act in (Act.AGREE, Act.ACCEPT) and "?" in setting.state.said
        bare &= len(words.words(setting.line)) <= 2
        asked &= not (bare and weighty and best < _ANSWERED)
        reason = _NOT_ASKED.get(part.act, "the part asks for something else")
        if asked:
            reason = self._objection(part, spec)
        others = [
            Candidate(
                type=each.type, score=_rounded(chance), ruled_out=reason or "another is likelier"
            )
            for each, chance in zip(actions, chances[1:], strict=True)
            if each is not spec
        ]
        first = Candidate(type=spec.type, score=_rounded(best), ruled_out=reason)
        # It would be odd to ask back whether a question was meant.
        least = _ANSWERED if self.profiles[spec.type].only_asks else self._sure
        least = min(least, _SURE_YES) if bare else least
        sure = best >= least and not self._is_opposed(part, spec, setting)
        return Ranking(part, [first, *others], sure or not weighty)

    def _harmless(self, part: Part, setting: Setting, chances: Vector) -> tuple[int, bool]:
        """Return the likeliest action without consequences, and whether the part asks for it."""
        score, _, close, *_ = self._by_examples(part, setting)
        if (mended := respelt(part.text, self._vocabulary)) != part.text:
            places = [self.profiles[spec.type].index for spec in setting.actions]
            close = np.maximum(close, self.likeness(mended).close[places])
        weighty = np.array(list(map(self.is_weighty, setting.actions)))
        place = int(np.where(weighty, -np.inf, np.log(chances[1:] + 1e-9) + 10 * score).argmax())
        likeness = 20 * min(close[place] - _CLOSE, 0) + 5 * (min(score[place], 0.5) - 0.3)
        # A yes, or a choice's name, needs no likeness. The more actions, the more chance matches.
        names = mentions(part.text, all_choices([setting.actions[place]], setting.facts))
        weight = (1 - max(part.yes, bool(names))) * math.log(1 + len(setting.actions), 16)
        chance = float(chances[1:][~weighty].sum())
        odds = math.log((chance + 1e-6) / (max(0, 1 - chance) + 1e-6))
        odds += math.log(self.profiles[setting.actions[place].type].fit(part, _ASKING) + 0.01)
        return place, bool(odds + weight * likeness >= _LIKELY)

    def _objection(self, part: Part, spec: ActionSpec) -> str:
        """Say why `part` is no request for `spec`, however like it the words are."""
        declining = any(each.act == Act.DECLINE for each in self.profiles[spec.type].examples)
        if part.acts[Act.DECLINE] + part.acts[Act.WITHDRAWN] >= _DECLINED and not declining:
            return _NOT_ASKED[part.act]
        index = self.profiles[spec.type].index
        if self._cautious and self.likeness(part.text).close[index] < _FELT_CLOSE:
            return "the part is too unlike its examples"
        if self._contradicts(part, spec):
            return "the part says the opposite of an example"
        if not self._cautious and self._asks_otherwise(part, spec):
            return "the part asks another kind of question than its examples"
        return ""

    def _asks_otherwise(self, part: Part, spec: ActionSpec) -> bool:
        """Tell "What did I buy?" from "What do you sell?", which have much the same words."""
        question, profile = question_of(part.text, self._encoder.plain), self.profiles[spec.type]
        if question.kind in _REQUESTING or question.chance < _SURE_KIND or part.yes >= _ANSWERED:
            return False
        if part.act == Act.REQUEST and question.kind in (
            Kind.HAVE,
            Kind.LIST,
            Kind.MORE,
            Kind.BEST,
        ):
            return False
        examples = [question_of(each.text, self._encoder.plain) for each in profile.examples]
        unlike = self.likeness(part.text).close[profile.index] < _SAME_QUESTION
        return bool(unlike and question.differs_from(examples))

    def _is_opposed(self, part: Part, spec: ActionSpec, setting: Setting) -> bool:
        """Whether the part seems to sell what the action buys, or the other way round."""
        found = mentions(part.text, all_choices([spec], setting.facts))
        own, (theirs,) = self._sides(part, [spec])
        priced = any(each.choices[0].price is not None for each in found)
        return bool(priced and own * theirs < 0 and min(abs(own), abs(theirs)) > _OPPOSED)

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
        likeness = NEAREST * nearest + (1 - NEAREST) * mean
        return np.asarray(SCALE * likeness - part.none, np.float32)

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
        forms = [as_template(part, spec, setting.facts) for spec in setting.actions]
        found = {text: self.likeness(text) for text in {part.text, *forms}}
        pairs = [(found[part.text], found[form]) for form in forms]
        score = np.array([max(e.score[i] for e in p) for p, i in zip(pairs, places, strict=True)])
        close = np.array([max(e.close[i] for e in p) for p, i in zip(pairs, places, strict=True)])
        asked = words.sentences(setting.state.said)[-1:] if part.yes > 0.1 else []
        offer = (
            self.likeness(asked[0]).close[places] if asked else np.zeros(len(places), np.float32)
        )
        return [score, _lead(score), close, _lead(close), offer, _lead(offer)]

    def _sides(self, part: Part, actions: Sequence[ActionSpec]) -> tuple[float, Vector]:
        """Place the part and each action between the player's buying and the player's selling."""
        means = unit(np.array([self._vectors[spec.type].mean(0) for spec in actions]))
        return float(unit(part.vector) @ self._direction), means @ self._direction

    def _by_direction(self, part: Part, actions: Sequence[ActionSpec]) -> list[Vector]:
        own, theirs = self._sides(part, actions)
        return [own * theirs, abs(own - theirs), abs(theirs)]

    @staticmethod
    def _by_choices(part: Part, setting: Setting) -> list[Vector]:
        """Say whose choices the part, the agent's last sentence and the focus have."""
        state, rows = setting.state, []
        for spec in setting.actions:
            choices = all_choices([spec], setting.facts)
            texts = [part.text, "".join(words.sentences(state.said)[-1:])]
            ids, groups = {choice.id for choice in choices}, [*state.focus, [], []][:2]
            found = [bool(mentions(text, choices)) for text in texts]
            rows.append([*found, *(not ids.isdisjoint(group) for group in groups)])
        columns = list(np.array(rows, np.float32).T)
        return [*columns, *map(_lead, columns[:3])]

    def _by_setting(self, part: Part, spec: ActionSpec, setting: Setting) -> list[float]:
        profile, state = self.profiles[spec.type], setting.state
        choices = all_choices([spec], setting.facts)
        done = [each.type for each in state.done]
        values = [part.text[span.start : span.end] for span in part.marked(Role.VALUE)]
        name = words.stems(words.spoken_name(spec.type))
        # What has been bought is more likely to be put on than bought again.
        things = named(part.text, choices) or next(iter(state.focus), [])
        upon = [each.type for each in state.done if any(v in things for v in each.payload.values())]
        facts_of_it = [
            *(bool(choices), bool(spec.parameters)),
            *(any(mentions(text, choices) for text in values), any(map(words.content, values))),
            *(bool(values), bool(part.marked(Role.COUNT)), bool(part.marked(Role.PRICE))),
            any(each.name in AMOUNT_NAMES for each in spec.parameters),
            *(spec.type in done[: state.fresh], spec.type in done, bool(state.fresh)),
            *(bool(done), spec.type in upon, bool(set(upon) - {spec.type})),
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
    scorer = weights("reader-scorer")
    rows = (evidence - scorer["mean"]) / scorer["spread"]
    hidden = np.maximum(rows @ scorer["hidden.weight"].T + scorer["hidden.bias"], 0)
    logits = hidden @ scorer["output.weight"][0] + rows @ scorer["direct.weight"][0]
    return _shares(logits + scorer["output.bias"])


def _rounded(chance: float) -> float:
    return round(min(0.99, float(chance)), 4)


def _shares(logits: Vector) -> Vector:
    return softmax(np.array([0, *logits], np.float32))


def _lead(scores: Vector) -> Vector:
    """Return how far each score is ahead of the best of the others, or of zero."""
    top = np.sort(np.append(scores, 0))[::-1]
    return np.asarray(scores - np.where(scores == top[0], top[1], top[0]), np.float32)
