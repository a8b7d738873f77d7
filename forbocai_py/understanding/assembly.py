"""Put a line's ranked parts together as requests: answers, repeats, offers and new ones."""

from dataclasses import dataclass, replace

from ..logic import parameters
from ..protocol import tongues, words
from ..protocol.definitions import ActionSpec
from ..protocol.messages import AgentAction, LinePart
from .dialogue import Request
from .extraction import Extractor, Filling, Pick
from .matcher import Matcher, Ranking, Setting
from .mentions import mentions, named
from .parts import Act, Part, Role
from .references import POINTING
from .spans import SURELY_HAGGLES

# How probable a yes must be, to settle what the agent asked.
_YES = 0.6
_BESIDE_ANOTHER = 0.55
_AGAIN = frozenset({"more", "another", "again", "same"})
_FOR_HAGGLING = 0.3
_NO_ANSWER = (Act.QUESTION, Act.DECLINE, Act.WITHDRAWN)


@dataclass(eq=False)
class _Found:
    """A request in the making."""

    spec: ActionSpec
    filling: Filling
    confidence: float | None
    confirmed: bool = False
    haggles: bool = False
    clear: bool = False

    def request(self) -> Request:
        filling = self.filling
        return Request(
            action=AgentAction(
                type=self.spec.type, payload=filling.values, confidence=self.confidence
            ),
            sure=filling.sure,
            clear=self.clear,
            confirmed=self.confirmed,
            haggles=self.haggles,
            offer=filling.offer,
            each=filling.each,
        )


class Assembler:
    """Goes through one line's parts in order."""

    def __init__(self, matcher: Matcher, setting: Setting, pick: Pick) -> None:
        self._matcher, self._setting, self._pick = matcher, setting, pick
        self._specs = {spec.type: spec for spec in setting.actions}
        self._choices = parameters.all_choices(setting.actions, setting.facts)
        self._state = state = setting.state
        pending = state.pending if state.awaiting else []
        self._open = next((each for each in pending[:1] if each.action.type in self._specs), None)
        self._found: list[_Found] = []
        self._answered: _Found | None = None

    def requests(self, rankings: list[Ranking]) -> tuple[list[Request], list[LinePart]]:
        shown, early_offer = [], None
        for index, ranking in enumerate(rankings):
            part, found = ranking.part, []
            following = [each.part for each in rankings[index + 1 : index + 2]]
            if not (_is_taken_back(part, following) or self._only_haggles(ranking)):
                found = self._answer(ranking) or self._repeated(part) or self._asked_for(ranking)
            if self._leads_in(ranking, rankings[index + 1 :]):
                found = []
            for each in found:
                self._add(each)
            # "I won't pay more than 7" declines, and names a price too.
            limit = part.act == Act.DECLINE and part.marked(Role.PRICE) and len(rankings) > 1
            if (part.act == Act.HAGGLE or limit) and not found:
                self._haggle(part)
                early_offer = None if self._found else part
            # "The baker is a thief. Arrest him."
            if found:
                ids = [v for each in found for v in each.filling.values.values()]
                self._state = self._state.focused([v for v in ids if isinstance(v, str)])
            elif part.act not in (Act.DECLINE, Act.WITHDRAWN):
                self._state = self._state.focused(named(part.text, self._choices))
            else:
                # "Mira has no use for the map. Give it to me." What was in focus stays first.
                first = next(iter(self._state.focus), [])
                self._state = self._state.focused(named(part.text, self._choices)).focused(first)
            shown.append(_shown(part, found))
        if early_offer:
            self._haggle(early_offer)
        for each in self._found:
            # One sure purchase in a list leaves no doubt that the others are purchases too.
            siblings = (other for other in self._found if other.spec is each.spec)
            each.filling.sure |= each.clear and any(other.filling.sure for other in siblings)
        # Beside a likelier request, a doubtful one is most often its reason or its echo.
        top = max((each.confidence or 1 for each in self._found), default=0)
        self._found = [
            each
            for each in self._found
            if each is self._answered or (each.confidence or 1) >= min(top, _BESIDE_ANOTHER)
        ]
        requests = [each.request() for each in self._found]
        if self._answered in self._found:
            place = self._found.index(self._answered) + 1
            agreed = self._answered.spec.type if self._answered.confirmed else None
            requests[place:place] = [
                each.model_copy(update={"sure": True})
                if each.clear and each.action.type == agreed
                else each
                for each in self._setting.state.pending[1:]
                if each.action.type in self._specs
            ]
        return requests, shown

    def _fill(self, part: Part, spec: ActionSpec, *, answering: bool = False) -> list[Filling]:
        known = (self._state, self._matcher.locale, self._matcher.embedder, self._pick)
        return Extractor(spec, self._setting.facts, *known).fill(part, answering=answering)

    def _answer(self, ranking: Ranking) -> list[_Found]:
        """Return the open request, if the part answers what the agent asked about it."""
        part, best, asked = ranking.part, ranking.best, self._open
        if asked is None or self._answered or part.act in _NO_ANSWER or _haggles(part):
            return []
        spec, before = self._specs[asked.action.type], asked.action.payload
        same = best is not None and best.type == spec.type
        wants_yes = self._setting.state.awaiting == "yes"
        yes = wants_yes and part.yes >= _YES
        if not (yes or same or (not wants_yes and not (best and ranking.sure))):
            return []
        first, *more = self._fill(part, spec, answering=not wants_yes)
        given = {name: v for name, v in first.values.items() if name not in first.assumed}
        changed = {name for name, value in given.items() if before.get(name) != value}
        if wants_yes:
            if not yes and changed - set(parameters.AMOUNT_NAMES):
                return []
        elif not changed:
            return []
        elif not self._only_gives(part, spec, given):
            # After "Which will it be?", "Show me the rope" may not be an answer.
            if not same and part.act not in (Act.REQUEST, Act.ACCEPT):
                return []
            first.sure = False
        values = before | given
        if wants_yes and changed:
            # A price that was agreed for one thing does not hold for another.
            values = {k: v for k, v in values.items() if k != "price" or k in given}
        confirmed = wants_yes and not changed and (yes or ranking.sure)
        sure = confirmed or (first.sure and (not wants_yes or yes or ranking.sure))
        filling = replace(first, values=values, assumed=set(), sure=sure)
        if first.offer is None and not (wants_yes and changed):
            filling.offer, filling.each = asked.offer, asked.each
        haggles = asked.haggles and not wants_yes
        self._answered = _Found(spec, filling, asked.action.confidence, confirmed, haggles)
        return [self._answered, *(_Found(spec, each, asked.action.confidence) for each in more)]

    def _only_gives(self, part: Part, spec: ActionSpec, given: dict[str, object]) -> bool:
        """Whether the part says no more than the values that it gives, as "The rope, please"."""
        chosen = [choice for choice in self._choices if choice.id in given.values()]
        names = [name for choice in chosen for name in (choice.label, *choice.aliases)]
        known = (
            words.stems(" ".join([*names, *spec.examples, *map(str, given.values())])) | POINTING
        )
        left = [word for word in words.stems(part.text) - known if not parameters.numbers(word)]
        # Another language's articles and courtesies are not known.
        return len(left) <= (0 if tongues.language(self._matcher.locale) == "en" else 2)

    def _asked_for(self, ranking: Ranking) -> list[_Found]:
        if (best := ranking.best) is None:
            return self._asked_again(ranking.part)
        part, spec = ranking.part, self._specs[best.type]
        haggles = part.act == Act.HAGGLE and not self._takes_offers(spec)
        # "Two more of those" can hardly mean another action than the one that was just done.
        state, more = self._setting.state, not _AGAIN.isdisjoint(words.words(part.text))
        again = more and any(each.type == spec.type for each in state.done[: state.fresh])
        found = [_Found(spec, filling, best.score) for filling in self._fill(part, spec)]
        for each in found:
            each.haggles = haggles and (each.filling.offer is not None or _haggles(part))
            doubtful = not each.filling.sure or self._repeats(part, each) or haggles > each.haggles
            doubtful |= not state.said and self._only_names(part) and best.score < 1
            listed = part.act == Act.REQUEST and bool(named(part.text, self._choices))
            each.clear = listed and not (doubtful or each.filling.assumed)
            sure = ranking.sure or (again and best.score >= _BESIDE_ANOTHER)
            each.filling.sure = sure and not (doubtful and self._matcher.is_weighty(spec))
        return found

    def _leads_in(self, ranking: Ranking, later: list[Ranking]) -> bool:
        """Whether the part is the "Go on" of "Go on and open it", when nothing was offered."""
        state, score = self._setting.state, ranking.best.score if ranking.best else 0
        offered = state.awaiting or "?" in state.said
        surer = any(each.best and each.best.score > score for each in later)
        return ranking.part.yes >= _YES and surer and not offered

    def _only_names(self, part: Part) -> bool:
        """Whether the whole line is a choice's name, which out of the blue asks for little."""
        found = mentions(line := self._setting.line, self._choices)
        rest = line[: found[0].start] + line[found[0].end :] if found else line
        return part.text == line.strip() and set(words.words(rest)) <= {"the", "a", "an"}

    def _takes_offers(self, spec: ActionSpec) -> bool:
        """Whether it is a bribe, or a designer's own action for haggling."""
        return bool(self._matcher.profiles[spec.type].acts[Act.HAGGLE] >= _FOR_HAGGLING)

    def _only_haggles(self, ranking: Ranking) -> bool:
        """Whether the part is about the price of what the line has already asked for."""
        part, best = ranking.part, ranking.best
        own = best is not None and self._takes_offers(self._specs[best.type])
        return (
            part.act == Act.HAGGLE
            and bool(self._found)
            and not (own or named(part.text, self._choices))
        )

    def _repeated(self, part: Part) -> list[_Found]:
        """Return the action that was just done, if the part only says "the same again"."""
        state, said = self._setting.state, words.stems(part.text)
        spec = self._specs.get(state.done[0].type) if state.fresh else None
        rest = [word for word in said - _AGAIN if not parameters.numbers(word)]
        if spec is None or part.act != Act.REQUEST or rest or not said & _AGAIN:
            return []
        values = {k: v for k, v in state.done[0].payload.items() if k != "price"}
        counts = parameters.numbers(part.text) or [1] * bool(said - {"same", "again"})
        amounts = [each.name for each in spec.parameters if each.name in parameters.AMOUNT_NAMES]
        filling = Filling(values | dict(zip(amounts, counts, strict=False)), sure=state.fresh == 1)
        return [_Found(spec, filling, None)]

    def _asked_again(self, part: Part) -> list[_Found]:
        """Return the last line's question about another thing, for "And the rope?"."""
        state = self._setting.state
        spec = self._specs.get(state.done[0].type) if state.fresh else None
        if spec is None or part.act != Act.QUESTION or self._matcher.is_weighty(spec):
            return []
        fillings = self._fill(part, spec, answering=True)
        return [
            _Found(spec, each, None)
            for each in fillings
            if each.values.keys() - each.assumed and self._only_gives(part, spec, each.values)
        ]

    def _repeats(self, part: Part, found: _Found) -> bool:
        """Whether the part may only echo a sale that is already made, as "Yes, I'll take it"."""
        values, state = found.filling.values, self._setting.state
        priced = any(c.price is not None and c.id in values.values() for c in self._choices)
        counted = not values.keys().isdisjoint(parameters.AMOUNT_NAMES)
        return (
            priced
            and not (
                counted or named(part.text, self._choices) or _AGAIN & set(words.words(part.text))
            )
            and any(
                done.type == found.spec.type and values.items() <= done.payload.items()
                for done in state.done[: state.fresh]
            )
        )

    def _add(self, new: _Found) -> None:
        """Keep `new`, or join it to a request that it only says again: "Yes. I'll take two."."""
        for old in self._found:
            ours, theirs = old.filling, new.filling
            differing = {
                name
                for name, value in theirs.values.items()
                if ours.values.get(name, value) != value and name not in parameters.AMOUNT_NAMES
            }
            # "Do me a favour and pass Mira the key" asks for one thing.
            needed = (p.name for p in old.spec.parameters if p.required and p.default is None)
            vague = not set(needed) <= ours.values.keys()
            if old.spec is not new.spec or (
                differing - ours.assumed - theirs.assumed and not vague
            ):
                continue
            given = {k: v for k, v in theirs.values.items() if k not in theirs.assumed}
            if any(ours.values.get(name, value) != value for name, value in given.items()):
                old.confirmed, ours.sure = False, theirs.sure
                ours.values.pop("price", None)
                ours.offer = ours.offer if old.haggles else None
            ours.values = theirs.values | ours.values | given
            ours.assumed -= given.keys()
            ours.sure |= theirs.sure and ours.values.keys() <= {*theirs.values, "price"}
            if theirs.offer is not None:
                ours.offer, ours.each = theirs.offer, theirs.each
            old.haggles |= new.haggles
            old.clear &= new.clear
            old.confidence = max(old.confidence or 0, new.confidence or 0)
            return
        self._found.append(new)

    def _haggle(self, part: Part) -> None:
        """Take "But I pay only 8" as an offer for what the line, or the one before, asked for."""
        if part.act != Act.HAGGLE or not (_haggles(part) or part.marked(Role.PRICE)):
            for found in self._found:
                found.filling.sure = found.confirmed = found.clear = False
            return
        if not self._found and (asked := self._open):
            values = {k: v for k, v in asked.action.payload.items() if k != "price"}
            self._found.append(_Found(self._specs[asked.action.type], Filling(values), None))
        for found in self._found[-1:]:
            offered = self._fill(part, found.spec)[0]
            found.haggles, found.confirmed = True, False
            if offered.offer is not None:
                found.filling.offer, found.filling.each = offered.offer, offered.each


def _is_taken_back(part: Part, following: list[Part]) -> bool:
    """Whether `part` is the yes of "Yes, but not now"."""
    return part.yes >= _YES and any(
        each.act == Act.DECLINE and words.words(each.text)[:1] == ["but"] for each in following
    )


def _haggles(part: Part) -> bool:
    return bool(part.acts[Act.HAGGLE] >= SURELY_HAGGLES)


def _shown(part: Part, found: list[_Found]) -> LinePart:
    act = Act.AGREE if part.act == Act.ACCEPT else part.act
    return LinePart(
        text=part.text,
        act=act.name.lower(),
        actions=[each.request().action for each in found],
        sure=all(each.filling.sure for each in found),
    )
