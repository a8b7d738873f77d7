"""The things that an agent knows field by field: the game's lists and the lore's tables."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from ..logic import parameters
from ..logic.facts import Facts
from ..memory import lore
from ..memory.passages import Passage
from ..protocol import limits, words
from ..protocol.definitions import ActionSpec, Choice, Lore
from ..protocol.errors import ForbocError
from ..protocol.messages import Memory
from . import phrasing

# What designers call the columns of each aspect, the likeliest first.
TITLES = {
    "price": "price cost value worth fee fare",
    "reward": "reward pay payment payout bounty prize gold silver",
    "power": "damage attack power strength dmg atk dps might",
    "defence": "defence defense armour armor protection def block",
    "weight": "weight mass wt",
    "size": "size length range reach capacity height",
    "speed": "speed rate",
    "duration": "duration time takes lasts hours days length",
    "difficulty": "difficulty level rank danger risk tier grade requirement",
    "place": "where location place site region area lair habitat found home destination",
    "maker": "maker made smith crafter giver client author origin posted",
    "material": "material metal ingredient",
    "effect": "effect does purpose ability special objective goal task job performance",
    "weakness": "weakness weak vulnerable",
    "type": "type kind category class slot",
}
_DESCRIBING = {
    *words.stems("description desc note detail summary info text lore comment advice"),
    "about",
}
# These are for the game's code.
_UNSAID = frozenset({"id", "position", "icon", "path", "scene", "texture", "sprite", "hostile"})
_SUMS = ("price", "cost", "reward", "fee", "fare", "payout", "bounty", "pay")
_UNIT = re.compile(r"\s*[(\[](.+?)[)\]]")
_TASKS = words.stems("quest job mission task contract bounty errand ware good stock menu shop")
_PEOPLE = words.stems(
    "people person npc character villager companion party hireling member driver pilot suspect "
    "outlaw resident citizen guest crew"
)
_PERSON = re.compile(r"^(?:He|She) |^An? (?:\S+ ){1,3}who ")
_FAULT = re.compile(r"side effect|drawback|downside|weak")
_HOURS = {"second": 1 / 3600, "min": 1 / 60, "hour": 1, "day": 24, "week": 168, "month": 720}
_GRADES = (
    *("trivial novice beginner", "easy low common safe light slow short small"),
    *(
        "medium normal moderate average intermediate",
        "hard high difficult advanced heavy fast long",
    ),
    "deadly extreme expert legendary",
)


class Field(NamedTuple):
    """`source` gives the lore that it came from."""

    title: str
    value: str
    source: Callable[[], Memory] | None = None

    @property
    def aspect(self) -> str:
        """What the field measures, if its title is a usual one."""
        return _aspect_of(self.title)

    @property
    def is_text(self) -> bool:
        """Whether the value says something, and is not just a number or a yes."""
        return len(self.value.split()) > 2 or not (
            self.value[:1].isdigit() or self.value in ("yes", "no")
        )

    @property
    def size(self) -> float | None:
        """The value as a number by which to compare."""
        text = self.value.casefold()
        unit = next((hours for name, hours in _HOURS.items() if name in text), None)
        if found := parameters.numbers(text):
            return found[0] * (unit or 1)
        graded = (n for n, grade in enumerate(_GRADES) if words.stems(grade) & words.stems(text))
        grade = next(graded, None)
        return unit if grade is None else grade + 0.5 * ("very" in text)


@dataclass(eq=False)
class Record:
    """`groups` name the lists and tables that have it. It is `offered` if it is a ware or a job."""

    choice: Choice
    groups: list[str]
    offered: bool = False
    fields: list[Field] = field(default_factory=list)
    notes: list[Field] = field(default_factory=list)

    @property
    def name(self) -> str:
        """The bare name."""
        return self.choice.label

    @property
    def subject(self) -> str:
        """The name as it is said in a sentence. People have no article."""
        listed = words.stems(" ".join(self.groups)) & _PEOPLE
        told = any(_PERSON.search(each.value) for each in self.notes[:2]) and not self.of("reward")
        person = self.name[:1].isupper() and (listed or told or not (self.fields or self.offered))
        return self.name if person else phrasing.the(self.name)

    @property
    def pronoun(self) -> str:
        """What stands for it in a second sentence."""
        return (
            "it"
            if self.subject != self.name or self.name.startswith("The ") or "'s " in self.name
            else self.name
        )

    @property
    def text(self) -> str:
        """What it is like, for finding it by meaning."""
        told = [f.value for f in (*self.fields, *self.notes) if f.is_text]
        return f"{self.name}: {' '.join(told)}"[:400]

    @property
    def telling(self) -> list[Field]:
        """What best says what it is: its notes, what it does, and then its longer texts."""
        texts = [
            f
            for f in self.fields
            if f.is_text and f.aspect != "type" and not _FAULT.search(f.title)
        ]
        texts.sort(key=lambda each: (each.aspect != "effect", -len(each.value)))
        effects = [each for each in texts if each.aspect == "effect"]
        described = self.notes and len(self.notes[0].value.split()) > 7
        return (
            [*self.notes, *texts] if described else [*effects, *self.notes, *texts[len(effects) :]]
        )

    @property
    def kinds(self) -> set[str]:
        """The words for what kind of thing it is."""
        named = [
            self.name,
            *self.choice.aliases,
            *(f.value for f in self.fields if f.aspect == "type"),
        ]
        heads = (words.words(text.partition(" of ")[0])[-1:] for text in named)
        return {words.stem(word) for head in heads for word in head}

    def of(self, aspect: str) -> Field | None:
        """Return the field for `aspect`."""
        titles = [words.stem(word) for word in TITLES.get(aspect, "").split()]
        fields = [each for each in self.fields if each.aspect == aspect]
        fitting = (f for title in titles for f in fields if title in _title_words(f.title))
        return next(fitting, None)

    def add(self, title: str, value: str, source: Callable[[], Memory] | None = None) -> None:
        """Take a field, unless there is one of that title. The game's own come first."""
        unit = _UNIT.search(title)
        title = words.spoken_name(_UNIT.sub("", title)).strip()
        if not value or title in _UNSAID:
            return
        if not title or _DESCRIBING.intersection(map(words.stem, words.words(title))):
            self.notes += [Field("", text, source) for text in words.sentences(value)]
        elif all(each.title != title for each in self.fields):
            bare = unit and value.replace(".", "").replace(",", "").isdigit()
            if bare and unit:
                value = f"{unit[1]}{value}" if unit[1] in "$\u00a3\u20ac" else f"{value} {unit[1]}"
            self.fields.append(Field(title, value, source))


def records(
    actions: Sequence[ActionSpec],
    facts: Facts,
    shelf: Sequence[Lore],
    money: Callable[[str], str],
    speaks_of: Sequence[str],
) -> list[Record]:
    """Return the choices of `actions`, the game's other lists, and the lore's other rows."""
    found: dict[str, Record] = {}
    for group, choices in _lists(actions, facts):
        for choice in choices:
            _take(found, group, choice, money)
    for group, choice in _other_things(facts, speaks_of):
        if choice.id not in found:
            _take(found, group, choice, money)
            found[choice.id].offered = choice.price is not None
    known = {_key(alias): each for each in found.values() for alias in (each.choice.id, each.name)}
    for passage, source in lore.topical(shelf):
        record = known.get(_key(passage.subject))
        if record is None and passage.table is not None:
            choice = Choice(id=f"lore {len(known)}", name=passage.subject)
            record = known[_key(passage.subject)] = found[choice.id] = Record(choice, [])
        if record is not None:
            _join(record, passage, source, money)
    listed = any(each.offered for each in found.values())
    for record in found.values():
        # With no list from the game, a table of prices or rewards is what there is on offer.
        record.offered |= not listed and bool(record.of("price") or record.of("reward"))
    return list(found.values())


@functools.lru_cache(maxsize=1024)
def _aspect_of(title: str) -> str:
    said = [] if title == "side effect" else _title_words(title)
    fitting = (
        a for word in said[::-1] for a in TITLES if word in map(words.stem, TITLES[a].split())
    )
    return next(fitting, "")


def _title_words(title: str) -> list[str]:
    return list(map(words.stem, words.words(title)))


def _key(name: str) -> str:
    return " ".join(map(words.stem, words.content(name.replace("_", " ")))) or name


def _lists(actions: Iterable[ActionSpec], facts: Facts) -> Iterator[tuple[str, list[Choice]]]:
    """What the player carries is not the agent's to offer, and has the price of selling it."""
    for action in actions:
        for each in action.parameters:
            group = words.spoken_name(f"{each.choices_from} {each.name}")
            if "player" not in group and (choices := parameters.known_choices(each, facts)):
                yield group, choices


def _other_things(facts: Facts, speaks_of: Sequence[str]) -> Iterator[tuple[str, Choice]]:
    """Of a list that the designer has not named, only prices and counts may be told."""
    for key, listed in facts.context.items():
        named = key in speaks_of
        if not isinstance(listed, list) or "player" in key.lower() or (speaks_of and not named):
            continue
        for each in listed[: limits.CHOICES]:
            if isinstance(each, dict) and (named or each.keys() & {"price", "stock"}):
                fields = {k: v for k, v in each.items() if named or k in Choice.model_fields}
                # A list of another shape is the game's own affair.
                with suppress(ForbocError):
                    yield words.spoken_name(key), Choice._of({"id": each.get("name"), **fields})


def _take(
    found: dict[str, Record], group: str, choice: Choice, money: Callable[[str], str]
) -> None:
    record = found.setdefault(choice.id, Record(choice, []))
    record.groups += [group] * (group not in record.groups)
    if choice.price is not None:
        record.add("price", money(phrasing.shown(choice.price)))
    record.offered |= choice.stock is not None
    for title, value in (choice.model_extra or {}).items():
        if not title.startswith("_"):
            is_sum = title in _SUMS and isinstance(value, int)
            record.add(title, money(str(value)) if is_sum else phrasing.shown(value))
    record.offered |= bool(record.of("price") or record.of("reward") or words.stems(group) & _TASKS)


def _join(
    record: Record, passage: Passage, source: Callable[[], Memory], money: Callable[[str], str]
) -> None:
    if passage.table and passage.table not in record.groups:
        record.groups.append(passage.table)
    for title, value in passage.cells:
        is_sum = title in _SUMS and value.isdigit()
        record.add(title, money(value) if is_sum else value, source)
    # The game's list may have wares that only the lore gives a price for.
    listed = not record.choice.id.startswith("lore ")
    record.offered |= listed and bool(record.of("price") or record.of("reward") or record.notes)
