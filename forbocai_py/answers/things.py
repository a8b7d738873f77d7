"""Answer a question about one thing, or about two."""

import itertools
import re
from collections.abc import Iterator, Sequence

from ..protocol import words
from ..protocol.vectors import Embeds
from ..protocol.wording import sentence
from ..understanding import Kind, Question
from . import phrasing
from .answer import Answer, Finding, settled
from .ranking import ASKING, Statement
from .records import Field, Record

# The cosine of a question and the title that it asks for.
_TITLE_ALIKE = 0.4
# The score of an answer that a search may better.
_GUESSED = 0.35
_PLAIN_ASPECTS = ("price", "reward", "weight", "power", "maker", "weakness")
_NOTE_WORDS, _MOST_COMPARED, _MOST_NAMED = 32, 24, 4
# An answer to the first may be under the second: a job's "price" is its reward.
_STAND_INS = {"price": "reward", "reward": "price", "speed": "duration"}
_COMPARATIVES = {
    **{"price": ("cheaper", "dearer"), "weight": ("lighter", "heavier")},
    **{"power": ("weaker", "stronger"), "duration": ("shorter", "longer")},
    **{"speed": ("slower", "faster"), "difficulty": ("easier", "harder")},
}


def unnamed(text: str, record: Record) -> str:
    """Return `text` without the record's name, which is as like one of its fields as another."""
    own = words.stems(" ".join([record.name, *record.choice.aliases]))
    return " ".join(word for word in text.split() if not words.stems(word) & own)


def field_for(question: Question, record: Record, embedder: Embeds | None) -> Field | None:
    """Return the field that is asked for: by its title's words, its aspect, or its meaning."""
    text = unnamed(question.text, record)
    asked = words.all_forms(words.words(text))

    def shared(each: Field) -> tuple[float, bool]:
        title = words.content(each.title) or [each.title]
        had = sum(bool(words.forms(word) & asked) for word in title)
        return had + had / max(1, len(title)), each.aspect == question.aspect

    # "Who is paying?" has the words of a reward.
    if words.words(text)[:1] in (["who"], ["who's"]) and question.aspect:
        question = question._replace(aspect="maker")
    worded, meant = max(record.fields, key=shared, default=None), record.of(question.aspect)
    # "What kind of damage" has the words of two titles, and "how much does it take" a wrong one.
    if worded and shared(worded)[0] and (not meant or worded.aspect in ("", question.aspect)):
        return worded
    if meant := meant or record.of(_STAND_INS.get(question.aspect, "")):
        return meant
    others = [each for each in record.fields if not each.aspect]
    if embedder is None or not others:
        return None
    vector = embedder.embed(text)
    titles = {each: embedder.embed(each.title) @ vector for each in others[:_MOST_COMPARED]}
    best = max(titles, key=lambda each: titles[each])
    return best if titles[best] >= _TITLE_ALIKE else None


def about(question: Question, record: Record, embedder: Embeds | None) -> Answer | None:
    """Return the stock, the description or the field that is asked for."""
    if question.kind == Kind.STOCK and record.choice.stock is not None:
        return stock(record)
    if question.kind in (Kind.ABOUT, Kind.SAME):
        titled = field_for(question._replace(aspect=""), record, None)
        whole = stated(record, titled) if titled else described(record)
        # With many words of its own, the question may be about something else.
        rest = words.stems(unnamed(question.text, record)) - ASKING
        return whole and whole._replace(score=1.0 if len(rest) < 4 else _GUESSED + 0.1)
    if field := field_for(question, record, embedder):
        sure = field.aspect in _PLAIN_ASPECTS or words.stems(field.title) & words.stems(
            question.text
        )
        return stated(record, field)._replace(score=1.0 if sure else _GUESSED + 0.15)
    whole = described(record) if question.aspect == "effect" else None
    return whole and whole._replace(finding=Finding.LIKELY, terms=(), score=_GUESSED)


def having(question: Question, records: Sequence[Record]) -> Answer | None:
    """Answer "what lives in the old mine?", which names a field's value and not its thing."""
    asked = words.stems(question.text) - ASKING
    found = {
        record: field
        for record in records
        for field in record.fields
        if field.aspect != "type" and not field.value[:1].isdigit()
        if asked >= words.stems(field.value) != set()
    }
    if not found:
        return None
    (record, field), *others = list(found.items())[:_MOST_NAMED]
    answer, names = stated(record, field), [record.name, *(each.name for each, _ in others)]
    if others:
        listed = phrasing.listed([record.subject, *(each.subject for each, _ in others)])
        answer = answer._replace(fact=f"That would be {listed}.")
    sure = others or words.stems(" ".join([field.title, *record.groups])) & asked
    return answer._replace(terms=names, score=1.0 if sure else _GUESSED + 0.15)


def statements(record: Record, lead: float) -> Iterator[Statement]:
    """Yield all that is known of a thing, for a search by meaning."""
    told = [*record.notes, *(each for each in record.fields if each.aspect != "type")]
    for each in told[:_MOST_COMPARED]:
        answer = stated(record, each, introduced=lead >= 0)
        # Its name would make each of its fields as like the question as the next.
        key = f"{each.title}: {each.value}" if each.title else each.value
        yield Statement(answer.fact, key, answer.sources, lead - 0.05 * bool(each.title))


def stated(record: Record, field: Field, subject: str = "", *, introduced: bool = True) -> Answer:
    """Return one field or note as a sentence, about the record or else about `subject`."""
    subject, sources = subject or record.subject, [field.source()] if field.source else []
    does = field.aspect == "effect" and len(field.value.split()) > 2
    if not field.title or does or phrasing.is_sentence(field.value):
        fact = phrasing.description(subject, field.value, record.name, introduced=introduced)
        return Answer(Finding.SETTLES, fact, (), sources)
    fact = phrasing.field(subject, field.title, field.aspect, field.value)
    return Answer(Finding.SETTLES, fact, _terms(field.value), sources)


def _terms(value: str) -> list[str]:
    numbers = re.findall(r"\d+(?:[.,]\d+)*", value)
    return numbers or ([] if value in ("yes", "no") else words.content(value)[-1:])


def described(record: Record, subject: str = "") -> Answer | None:
    """Return what the thing is like: its first notes, or else its most telling fields."""
    told = record.telling or sorted(record.fields, key=lambda each: each.aspect == "type")
    if not told:
        return None
    lengths = itertools.accumulate(len(each.value.split()) for each in told[:2])
    kept = [each for each, n in zip(told, lengths, strict=False) if n <= _NOTE_WORDS] or told[:1]
    first = stated(record, kept[0], subject, introduced=bool(subject))
    return first.plus(stated(record, kept[1], record.pronoun)) if kept[1:] else first


def stock(record: Record) -> Answer:
    """Return how many there are, or that there is one."""
    count = record.choice.stock
    if count == 0:
        return settled(sentence(f"{record.subject} is sold out"), "out")
    if count is None:
        return settled(f"I have {record.subject}.")
    return settled(f"I have {phrasing.counted(count, record.name)} left.", str(count))


def compared(question: Question, pair: Sequence[Record], embedder: Embeds | None) -> Answer | None:
    """Return how two things differ, in what is asked about or else in the first that they do."""
    first, second = pair
    asked = field_for(question._replace(text=unnamed(question.text, second)), first, embedder)
    others = {each.title: each for each in second.fields}
    both = [(f, others[f.title]) for f in ([asked] if asked else first.fields) if f.title in others]
    both.sort(key=lambda two: (two[0].value == two[1].value, two[0].aspect in ("price", "type")))
    if not both or (not asked and first.notes and second.notes):
        notes = [stated(each, each.notes[0], introduced=False) for each in pair if each.notes]
        return notes[0].plus(notes[1]) if notes[1:] else None
    ours, theirs = both[0]
    answer = stated(first, ours).plus(stated(second, theirs))
    if ours.size is None or theirs.size is None or ours.size == theirs.size:
        return answer
    if asked is None or ours.aspect not in _COMPARATIVES:
        return answer
    more = question.direction >= 0
    if (ours.size > theirs.size) != more:
        first, second, ours, theirs = second, first, theirs, ours
    word = _COMPARATIVES[ours.aspect][more]
    fact = (
        f"{first.subject} is {word} than {second.subject}, at {ours.value} against {theirs.value}"
    )
    return answer._replace(fact=sentence(fact), terms=[first.name, *_terms(ours.value)])
