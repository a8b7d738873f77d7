"""Answer a question about what is on offer: a list, a filter, the best, or a recommendation."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..logic.parameters import numbers
from ..protocol import words
from ..protocol.vectors import Embeds
from ..protocol.wording import sentence
from ..understanding import Kind, Question
from . import phrasing, things
from .answer import Answer, Finding, settled
from .ranking import ASKING, coverage
from .records import Field, Record

_MOST_LISTED, _MOST_EMBEDDED = 4, 24
# Cosines of a line and a thing, from which the thing suits the line, is of its kind, and
# suits it well.
_SUITS, _AKIN, _WELL = 0.24, 0.3, 0.55
_SUPERLATIVES = {
    **{"price": ("cheapest", "dearest"), "weight": ("lightest", "heaviest")},
    **{"power": ("weakest", "strongest"), "duration": ("shortest", "longest")},
    **{"speed": ("slowest", "fastest"), "difficulty": ("easiest", "hardest")},
    "reward": ("worst paid", "best paid"),
}
_LEAST = {"least", "lowest", "fewest", "smallest", "worst"}
_ANYTHING = words.stems(
    "thing anything something item ware good stock stuff gear equipment supply work job quest one"
)


@dataclass(frozen=True)
class Offers:
    """`line` is all that the player said, and `recent` are the things spoken of, latest first."""

    records: Sequence[Record]
    line: str
    recent: Sequence[Record]
    embedder: Embeds | None

    def answer(self, question: Question) -> Answer | None:
        """Return the answer, or None if the question is not about what is on offer."""
        if question.kind == Kind.BEST and (best := self._superlative(question)):
            return best
        pool, narrowed = self._pool(question)
        if not pool:
            return None
        if not (stocked := [each for each in pool if each.choice.stock != 0]):
            return things.stock(pool[0])
        budget = numbers(question.text)[-1:] if question.aspect == "price" else []
        if budget and budget[0] > 1 and question.kind != Kind.BEST:
            above = question.direction > 0
            within = [r for r in stocked if (p := _size(r, "price")) and (p > budget[0]) == above]
            if not within and (best := _extreme(stocked, "price", question.direction or -1)):
                return settled("I have nothing at that price.").plus(best)
            if within:
                return _one(within[0], "price") if len(within) == 1 else _list(within)
        if question.kind == Kind.MORE:
            return self._more(question, stocked)
        if question.direction and (best := _extreme(stocked, question.aspect, question.direction)):
            # Where the line says what it is for, the least of all may not suit.
            near, suited = self._best(stocked)
            if question.kind == Kind.BEST or near < _WELL or suited.name in best.terms:
                return best
        if narrowed and len(stocked) == 1:
            return _one(stocked[0], "price" if question.kind == Kind.HAVE else "")
        return self._suited(question, stocked, narrowed)

    def _superlative(self, question: Question) -> Answer | None:
        """Return the thing with the most or least in a column that the question has words for."""
        said = set(words.words(question.text))
        aspect, direction = question.aspect, question.direction or (-1 if said & _LEAST else 1)
        for each, (least, most) in _SUPERLATIVES.items():
            if said & {least, most}:
                aspect, direction = each, 1 if most in said else -1
        asked = question._replace(aspect=aspect)
        for pool in (self._pool(question)[0], self.records):
            fields = {r: things.field_for(asked, r, None) for r in pool if r.choice.stock != 0}
            sizes = {r: f.size * direction for r, f in fields.items() if f and f.size is not None}
            if sizes:
                best = max(sizes, key=lambda each: sizes[each])
                return _ranked(best, fields[best], direction)
        return None

    def _pool(self, question: Question) -> tuple[list[Record], bool]:
        """Return the things of the kind that is named, or else of the list that is meant."""
        offered = [each for each in self.records if each.offered]
        said = words.stems(question.text)
        of_kind = [
            r for r in offered if any(k == w or words.ends_in(k, w) for k in r.kinds for w in said)
        ]
        if of_kind and (question.kind != Kind.MORE or not set(of_kind) <= set(self.recent)):
            return of_kind, True
        # A table that is not on offer is still asked about by its name: "the fastest ship".
        titled = [r for r in self.records if words.stems(" ".join(r.groups)) & (said - _ANYTHING)]
        if of_kind := [r for r in self.records if r.kinds & said and r.fields] or titled:
            return [each for each in of_kind if each.offered] or of_kind, False
        groups: dict[str, list[Record]] = {}
        for record in offered:
            groups.setdefault("".join(record.groups[:1]), []).append(record)

        def fit(members: list[Record]) -> float:
            names = " ".join(members[0].groups)
            meant = self._likeness(f"{names}: {', '.join(r.name for r in members[:6])}")
            named = bool(words.stems(names) & words.stems(self.line))
            return meant + 0.5 * named + 0.1 * any(r in members for r in self.recent[:1])

        return (max(groups.values(), key=fit) if len(groups) > 1 else offered), False

    def _more(self, question: Question, stocked: list[Record]) -> Answer:
        others = [each for each in stocked if each not in self.recent[:1]]
        last = _size(self.recent[0], question.aspect) if self.recent else None
        if last is not None and question.direction:
            sizes = ((r, _size(r, question.aspect)) for r in others)
            better = [r for r, n in sizes if n is not None and (n - last) * question.direction > 0]
            if not better:
                return _extreme(stocked, question.aspect, question.direction) or _list(stocked)
            alike = [each for each in better if each.kinds & self.recent[0].kinds] or better
            return _one(self._best(alike)[1], question.aspect)
        fresh = [each for each in others if each not in self.recent]
        if not fresh:
            return settled("That is all that I have.")
        near, best = self._best(fresh)
        answer = _one(best, about=self.line) if near >= _AKIN or not fresh[1:] else _list(fresh)
        return answer._replace(score=max(near, _AKIN))

    def _suited(self, question: Question, stocked: list[Record], narrowed: bool) -> Answer | None:
        """Return a list or a suggestion. Its score is how well that fits the line."""
        general = _ANYTHING | words.stems(" ".join(stocked[0].groups))
        said = words.stems(question.text) - ASKING
        if narrowed and question.kind in (Kind.LIST, Kind.HAVE) and len(said) < 5:
            return _list(stocked)
        if having := things.having(question, self.records):
            return having
        near, best = self._best(stocked)
        plain = len(said - general) < 3
        if question.kind in (Kind.LIST, Kind.HAVE) and (near < _AKIN or plain or not best.notes):
            if (question.kind == Kind.LIST and plain) or said & general or near >= _AKIN:
                return _list(stocked)._replace(score=1.0 if plain else _AKIN)
            named = _names(stocked[: _MOST_LISTED - 1])
            none = settled(f"I have no such thing, but I have {named}.")
            asked = question.kind == Kind.HAVE and ("?" in question.text or plain)
            return none._replace(score=_SUITS) if asked else None
        if near >= _SUITS or narrowed or ("?" in question.text and plain):
            return _one(best, about=self.line)._replace(score=min(near + 0.1, 0.99))
        return Answer(Finding.VAGUE, score=_SUITS)

    def _best(self, pool: Sequence[Record]) -> tuple[float, Record]:
        """Return what best suits the line. In a long list, words choose what is embedded."""
        said = words.stems(self.line) - _ANYTHING
        texts = {each: words.stems(each.text) for each in pool}
        rarity = {w: 1 / n for w in said if (n := sum(w in text for text in texts.values()))}
        shared = {each: sum(rarity.get(word, 0) for word in said & texts[each]) for each in pool}
        likeliest = sorted(pool, key=lambda each: -shared[each])[:_MOST_EMBEDDED]
        step = 0.06 if self.embedder else _AKIN
        scores = {each: self._likeness(each.text) + step * shared[each] for each in likeliest}
        best = max(scores, key=lambda each: scores[each] - 0.05 * (each in self.recent[:1]))
        return scores[best], best

    def _likeness(self, text: str) -> float:
        embedder = self.embedder
        return float(embedder.embed(text) @ embedder.embed(self.line)) if embedder else 0


def _size(record: Record, aspect: str) -> float | None:
    field = record.of(aspect)
    return field.size if field else None


def _names(pool: Sequence[Record]) -> str:
    return phrasing.listed([each.subject for each in pool])


def _list(pool: Sequence[Record]) -> Answer:
    types = [field.value.lower() for each in pool if (field := each.of("type"))]
    kinds = [phrasing.plural(each) for each in dict.fromkeys(types)]
    many = len(types) == len(pool) > _MOST_LISTED + 1 >= len(kinds) > 1
    if many and pool[0].offered and pool[0].of("price"):
        return settled(f"I have {phrasing.listed(kinds)}.", kinds[0])
    shown = pool if len(pool) <= _MOST_LISTED + 1 else pool[:_MOST_LISTED]
    more = ", among others" * (len(shown) < len(pool))
    lead = "I have" if pool[0].offered else "I know of"
    return settled(f"{lead} {_names(shown)}{more}.", *(each.name for each in shown))


def _detailed(lead: str, record: Record, field: Field | None) -> Answer:
    if field and not field.title and phrasing.is_noun_phrase(field.value):
        fact = sentence(f"{lead}, {field.value[0].lower()}{field.value[1:]}")
        return things.stated(record, field)._replace(fact=fact, terms=[record.name])
    subject = record.pronoun
    detail = things.stated(record, field, subject) if field else things.described(record, subject)
    return settled(sentence(lead), record.name).plus(detail or settled(""))


def _one(record: Record, aspect: str = "", about: str = "") -> Answer:
    """Name a thing, with its `aspect` or else with what it has in common with the line."""
    told = record.telling
    said = words.all_forms(words.content(about))
    apt = max(told, key=lambda each: coverage(list(said), each.value), default=None)
    verb = "have" if aspect == "price" else "suggest"
    return _detailed(f"I {verb} {record.subject}", record, record.of(aspect) or apt)


def _extreme(pool: Sequence[Record], aspect: str, direction: int) -> Answer | None:
    sized = {each: size for each in pool if (size := _size(each, aspect)) is not None}
    if not sized:
        return None
    best = max(sized, key=lambda each: sized[each] * direction)
    return _ranked(best, best.of(aspect), direction)


def _ranked(best: Record, field: Field | None, direction: int) -> Answer:
    if field is None or field.aspect not in _SUPERLATIVES or " " in field.title:
        return _detailed(f"that would be {best.subject}", best, field)
    word = _SUPERLATIVES[field.aspect][direction > 0]
    return _detailed(f"the {word} is {best.subject}", best, field)
