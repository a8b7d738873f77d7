"""A part's spans for one action: the tagger's, checked against the names and numbers in it."""

import itertools
import re
from collections.abc import Sequence

from ..logic.parameters import AMOUNT_NAMES, numbers
from ..protocol import tongues, words
from ..protocol.definitions import ActionSpec, Choice
from .classifier import verb
from .mentions import Mention, mentions
from .parts import WORD, Act, Part, Role, Span

_PRICED = re.compile(r"\b(?:for|at|für|por|pour) $", re.IGNORECASE)
# What may stand between two things of a list, and between an amount and its thing.
_LISTED = re.compile(
    r"(?:,|,? (?:and|plus|&))(?: (?:also|an?|the|some|my|your|that|#))* ", re.IGNORECASE
)
_COUNTING = re.compile(r"(?: ?x| (?:more|of|the|my|your|those|these))* ", re.IGNORECASE)
_TIMES = re.compile(r"(?<!\w)x ?(\d+)|(?<![\w.])(\d+)x\b|\b(all|both)\b", re.IGNORECASE)
_FREE = re.compile(r"\b(?:for (?:free|nothing)|free of charge)\b", re.IGNORECASE)
_EXCLUDED = re.compile(r"(?i)(?<!why )\b(?:not|instead of|rather than) (?:the |an? |my )?$")
SURELY_HAGGLES = 0.85
_ARTICLES = frozenset({"a", "an", "the", "your", "my", "some", "that", "this"})
_MOST_NAME_WORDS = 3


def spans_for(part: Part, spec: ActionSpec, choices: Sequence[Choice], locale: str) -> list[Span]:
    """Return the words of `part` that fill the parameters of `spec`, in order."""
    text, named = part.text, mentions(part.text, choices)
    counts = numbers_in(text, named)
    if part.spans is None:
        wanted = sum(parameter.type == "string" for parameter in spec.parameters)
        best = sorted(named, key=lambda each: -each.match)[:wanted]
        values = [Span(Role.VALUE, each.start, each.end) for each in best]
        if wanted and not named and (not choices or tongues.language(locale) == "en"):
            values = _noun(text, spec, pointed=bool(choices))
        priced = (
            s._replace(role=Role.PRICE) if _PRICED.search(text[: s.start]) else s for s in counts
        )
        return sorted([*values, *priced], key=lambda span: span.start)
    spans = [each for span in part.spans if (each := _mended(text, span, counts))]
    values = _with_whole_lists(text, [s for s in spans if s.role == Role.VALUE], named, counts)
    marked = [s for s in spans if s.role != Role.VALUE and not any(_meet(s, n) for n in named)]
    found = [*values, *(_as_price(text, span, values) for span in marked)]
    if not values and part.acts[Act.HAGGLE] < SURELY_HAGGLES and _takes_amount(spec):
        # After a price, the ten of "I'll take ten" is more often an amount.
        found = [
            span
            if words.content(text[span.end :]) or _PRICED.search(text[: span.start])
            else span._replace(role=Role.COUNT)
            for span in found
        ]
    found += [Span(Role.PRICE, *free.span()) for free in _FREE.finditer(text)]
    if not values and not marked and len(words.content(text)) <= _MOST_NAME_WORDS:
        found += counts[-1:]
    for value, after in itertools.zip_longest(values, values[1:]):
        # A number that the tagger passed over counts the name that it stands against.
        name = next((each for each in named if _meet(each, value)), value)
        beside = [
            count
            for count in counts
            if _COUNTING.fullmatch(text[count.end : name.start])
            or text[name.end : count.start].strip().casefold() == "x"
        ]
        corrected = any(
            span.role == Role.COUNT and value.end <= span.start and after is None for span in found
        )
        if beside and not corrected and not any(_meet(beside[0], span) for span in marked):
            found.append(beside[0])
    return sorted(found, key=lambda span: span.start)


def _mended(text: str, span: Span, counts: Sequence[Span]) -> Span | None:
    """Give a value its "a" or "an". "The" and "not the wolf" give none, and "all five" counts."""
    if span.role != Role.VALUE:
        return span
    if text[span.start : span.end].casefold() in ("a", "an", "the", "my", "your"):
        return None
    if _EXCLUDED.search(text[: span.start]):
        return None
    if span._replace(role=Role.COUNT) in counts and re.search(r"(?i)\ball $", text[: span.start]):
        return span._replace(role=Role.COUNT)
    article = re.search(r"(?i)\ban? $", text[: span.start])
    return span._replace(start=article.start()) if article else span


def _takes_amount(spec: ActionSpec) -> bool:
    return any(parameter.name in AMOUNT_NAMES for parameter in spec.parameters)


def _meet(first: Span | Mention, second: Span | Mention) -> bool:
    return first.start < second.end and second.start < first.end


def numbers_in(text: str, named: Sequence[Mention]) -> list[Span]:
    """Return each number that is not in a name, as a count."""
    places = [word.span() for word in WORD.finditer(text) if numbers(word[0])]
    places += [found.span(found.lastindex or 0) for found in _TIMES.finditer(text)]
    spans: list[Span] = []
    for start, end in sorted(set(places)):
        pointer = text[start:end].casefold() == "one" and not numbers(text[:end][-12:])
        if pointer or any(each.start <= start < each.end for each in named):
            continue
        if spans and not text[spans[-1].end : start].strip(" -"):
            spans[-1] = spans[-1]._replace(end=end)
        else:
            spans.append(Span(Role.COUNT, start, end))
    return spans


def _with_whole_lists(
    text: str, marked: list[Span], named: Sequence[Mention], counts: Sequence[Span]
) -> list[Span]:
    """Give each name of a list its own span, if the tagger has marked any of that list."""
    lists: list[list[Mention]] = []
    for before, name in zip([None, *named], named, strict=False):
        between = text[before.end : name.start] if before else ""
        for count in counts if before else []:
            between = between.replace(text[count.start : count.end], "#")
        if _LISTED.fullmatch(between):
            lists[-1].append(name)
        else:
            lists.append([name])
    for names in (each for each in lists if len(each) > 1):
        joined = re.search(r"\b(?:and|plus)\b|&", text[names[0].end : names[-1].start])
        if joined and (not marked or any(_meet(s, name) for s in marked for name in names)):
            marked = [span for span in marked if not any(_meet(span, name) for name in names)]
            marked += [Span(Role.VALUE, name.start, name.end) for name in names]
    return sorted(marked, key=lambda span: span.start)


def _as_price(text: str, span: Span, values: Sequence[Span]) -> Span:
    """The 8 of "8 for the potion" counts no potions."""
    after = next((value for value in values if value.start >= span.end), None)
    alone = after is not None and after is values[0]
    between = words.words(text[span.end : after.start]) if after and alone else []
    return span._replace(role=Role.PRICE) if "for" in between[:2] else span


def _noun(text: str, spec: ActionSpec, *, pointed: bool) -> list[Span]:
    """Return the first words that could name something. `pointed` ones follow an article."""
    verbs = words.stems(" ".join([words.spoken_name(spec.type), *map(verb, spec.examples)]))
    verbs |= words.stems(verb(text)) | {"go", "want", "like", "need"}
    runs: list[list[tuple[str, int, int]]] = []
    before = ""
    for word, start, end in words.located(text):
        named = word not in words.FILLERS and not numbers(word)
        if named and (before in _ARTICLES or words.stem(word) not in verbs):
            if runs and runs[-1][-1][2] + 1 == start:
                runs[-1].append((word, start, end))
            elif before in _ARTICLES or not pointed:
                runs.append([(word, start, end)])
        before = word
    return [Span(Role.VALUE, run[0][1], run[:_MOST_NAME_WORDS][-1][2]) for run in runs[:1]]
