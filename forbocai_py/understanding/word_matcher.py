"""Rank actions by likeness alone: in other languages than English, or with no embedding model."""

from collections.abc import Sequence

from ..logic.parameters import all_choices, numbers
from ..protocol import tongues, words
from ..protocol.definitions import ActionSpec, Choice
from ..protocol.messages import Candidate
from ..protocol.vectors import Embeds
from . import word_tagger
from .classifier import Classifier
from .examples import generalised
from .matcher import Matcher, Ranking, Setting
from .mentions import mentions
from .parts import Act, Part
from .references import Resolver

# How close to an action's examples a part must be, by meaning or else by letters.
_MEANING_FLOOR, _LETTERS_FLOOR = 0.375, 0.4
# An action with consequences needs this much more, unless one of its choices is named.
_WEIGHTY = 0.06
# A part that only names a choice must be this close.
_NAMING = 0.6
_FITTING = 0.5
_CAUTION = 0.12
_CLAUSE_WEIGHT = 0.9
# Two actions that score within this are too close to choose between.
_CLOSE_CALL = 0.03
_ASKING = {Act.REQUEST, Act.ACCEPT, Act.HAGGLE, Act.BROWSE}
_SURE = 0.5
_SMALL_TALK = (
    *("Hello there", "Good morning", "How are you?", "Who are you?", "What is your name?"),
    *("Tell me about yourself", "Do you remember me?", "What do you think of this place?"),
    *("Nice weather today", "Thank you", "I'm sorry", "Goodbye"),
    *("Hey, you", "Good evening, sir", "How is business?"),
)
_SHORT_WORD, _SHORT_ANSWER = 3, 4


class WordMatcher(Matcher):
    """A candidate's score is its likeness. A `cautious` matcher needs a closer one."""

    def __init__(
        self, actions: Sequence[ActionSpec], embedder: Embeds | None, locale: str, *, cautious: bool
    ) -> None:
        super().__init__(actions, embedder, locale)
        self._floor = (_MEANING_FLOOR if embedder else _LETTERS_FLOOR) + _CAUTION * cautious
        # A designer's action for greetings or thanks takes the place of those here.
        idle = [[t] for t in _SMALL_TALK if actions and self.likeness(t).close.max() < _SURE]
        self._small_talk = Classifier(idle, embedder) if idle else None

    def rank(self, setting: Setting) -> list[Ranking]:
        """Only the best part counts, as remarks cannot be told from further requests."""
        rankings = super().rank(setting)
        best = max(rankings, key=lambda each: each.best.score if each.best else -1, default=None)
        return [each if each is best else Ranking(each.part, []) for each in rankings]

    def _whole(self, text: str) -> Part:
        return word_tagger.whole(text, self.locale)

    def _parts(self, setting: Setting) -> list[Part]:
        return word_tagger.parts(setting.line, self.locale)

    def _rank(self, part: Part, setting: Setting) -> Ranking:
        found = [self._weigh(part, spec, setting) for spec in setting.actions]
        found.sort(key=lambda each: (bool(each.ruled_out), -each.score))
        if offered := self._offered(part, setting):
            rest = (each for each in found if each.type != offered.type)
            return Ranking(part, [offered, *rest])
        likely = [each for each in found if not each.ruled_out]
        close = len(likely) > 1 and likely[0].score - likely[1].score < _CLOSE_CALL
        spec = next(spec for spec in setting.actions if spec.type == found[0].type)
        # Likeness alone is too little to act on a thing that the part does not name.
        choices = all_choices([spec], setting.facts)
        doubtful = close or (choices and not mentions(part.text, choices))
        return Ranking(part, found, not (doubtful and self.is_weighty(spec)))

    def _weigh(self, part: Part, spec: ActionSpec, setting: Setting) -> Candidate:
        profile, general = self.profiles[spec.type], generalised(part, spec, setting.facts)
        texts = dict.fromkeys(words.clauses(general)[-3:], _CLAUSE_WEIGHT)
        texts |= {part.text: 1.0, general: 1.0}
        found = [(self.likeness(text), weight) for text, weight in texts.items()]
        close = max(weight * each.close[profile.index] for each, weight in found)
        score = max(weight * each.score[profile.index] for each, weight in found)
        names, reason = general != part.text, ""
        known = words.stems(" ".join(each.text for each in profile.texts))
        known -= {words.stem(each.name) for each in spec.parameters}
        asks = part.act == Act.QUESTION and (spec.parameters or self.embedder)
        if profile.fit(part, _ASKING) < _FITTING:
            reason = "the part asks for no deed, and no example is like it in that"
        elif self._contradicts(part, spec):
            reason = "the part says the opposite of an example"
        elif close < self._floor + _WEIGHTY * (self.is_weighty(spec) and not names):
            reason = "too unlike its examples"
        elif self._small_talk and close < self._small_talk.compare(part.text).close.max() - 0.1:
            reason = "closer to small talk"
        elif asks and not names and close < _SURE:
            reason = "the question is too unlike its examples"
        elif names and close < _NAMING and known.isdisjoint(words.stems(general)):
            reason = "the part only mentions one of its choices"
        score += 0.2 * (names and not reason)
        return Candidate(
            type=spec.type, score=round(min(0.99, max(0.0, float(score))), 4), ruled_out=reason
        )

    def _offered(self, part: Part, setting: Setting) -> Candidate | None:
        """Return the action that the agent's last line offered, if `part` takes it up."""
        said, state = setting.state.said, setting.state
        latest = state.focus[0] if state.focus else []
        named = {
            spec.type: [c for c in all_choices([spec], setting.facts) if c.id in latest]
            for spec in setting.actions
        }
        offered = list({c.id: c for choices in named.values() for c in choices}.values())
        agrees = part.yes > 0.5 and "?" in said
        if not said or not (agrees or self._picks(part, offered, setting)):
            return None
        question = words.sentences(said)[-1]
        close = self.likeness(question).close
        ranked = sorted(setting.actions, key=lambda spec: -close[self.profiles[spec.type].index])
        # After "It costs five. Do you want it?", nobody asks the price again.
        done = [each.type for each in state.done[: state.fresh]]
        takers = [s for s in ranked if named[s.type] and not self.profiles[s.type].only_asks]
        takers = [spec for spec in takers if spec.type not in done] or takers
        alike = [spec for spec in ranked if close[self.profiles[spec.type].index] >= self._floor]
        best = next(iter(takers or alike), None)
        return Candidate(type=best.type, score=0.9) if best else None

    def _picks(self, part: Part, offered: list[Choice], setting: Setting) -> bool:
        """Whether `part` does no more than pick one of the things that the agent has named."""
        if not offered or part.act in (Act.QUESTION, Act.DECLINE) or "?" in part.text:
            return False
        if found := mentions(part.text, offered):
            if not mentions(setting.state.said, offered):
                return False
            rest = words.content(part.text[: found[0].start] + " " + part.text[found[0].end :])
            # Another language's articles are short.
            rest = [w for w in rest if len(w) > _SHORT_WORD or not tongues.of(self.locale)]
            return not rest or self._whole(" ".join(rest)).yes > 0.5
        resolver = Resolver(offered, setting.state, set(), setting.facts, self.locale, None)
        counted = len(offered) == 1 and numbers(part.text)
        short = len(words.content(part.text)) <= _SHORT_ANSWER
        return short and bool(counted or resolver.picked(part.text))
