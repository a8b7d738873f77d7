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
# The units that designers end a title with, as in `weight_kg`.
_SUFFIXES = {
    **{unit: unit for unit in words.words("kg lb lbs km cm days hours minutes seconds turns gold")},
    **{
        "m": "metres",
        "s": "seconds",
        "sec": "seconds",
        "min": "minutes",
        "h": "hours",
        "pct": "percent",
        "cr": "credits",
        "gp": "gold",
    },
}
_SHORT = {
    **{"qty": "quantity", "dmg": "damage", "atk": "attack", "def": "defence", "wt": "weight"},
    **{"lvl": "level", "rec": "recommended", "prereq": "prerequisite", "desc": "description"},
}
_TASKS = words.stems("quest job mission task contract bounty errand ware good stock menu shop")
_PEOPLE = words.stems(
    "people person npc character villager companion party hireling member driver pilot suspect "
    "outlaw resident citizen guest crew neighbour neighbor folk townsfolk teacher witness wanted "
    "fugitive mercenary crime hobby wage birthday occupation role alibi "
    "dr mr mrs ms sir lady lord doc"
)
# The things in a list of these have names of their own, such as Gullhaven and Second Wind.
_PROPER = words.stems(
    "destination town city village planet port timetable route perk skill spell ability talent "
    "technique feat"
)
_PERSON = re.compile(r"^(?:He|She) |^An? (?:\S+ ){1,3}who ")
_RANK = re.compile(r"(?:rank )?([a-fs])(?:[- ]rank)?")
_FAULT = re.compile(r"side effect|drawback|downside|weak")
_HOURS = {"second": 1 / 3600, "min": 1 / 60, "hour": 1, "day": 24, "week": 168, "month": 720}
_GRADES = (
    "trivial novice beginner none",
    "easy low common safe light slow short small mild bronze apprentice",
    "medium normal moderate average intermediate uncommon silver journeyman",
    "hard high difficult advanced heavy fast long large rare severe gold veteran",
    "deadly extreme expert legendary master platinum",
)

# Things, each with the name of the list that has it.
Listed = list[tuple[str, Choice]]


class Field(NamedTuple):
    """`source` gives the lore that it came from."""

    title: str
    value: str
    source: Callable[[], Memory] | None = None

    @property
    def aspect(self) -> str:
        """What the field measures, if its title is a usual one."""
        return aspect_of(self.title)

    @property
    def is_text(self) -> bool:
        """Whether the value says something, and is not just a number or a yes."""
        return len(self.value.split()) > 2 or not (
            self.value[:1].isdigit() or self.value in ("yes", "no")
        )

    @property
    def is_fault(self) -> bool:
        """Whether the field tells of a drawback."""
        return bool(_FAULT.search(self.title))

    @property
    def size(self) -> float | None:
        """The value as a number by which to compare."""
        return _size(self.value.casefold())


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
        """The name as it is said in a sentence. Only a ware or a creature has an article."""
        return phrasing.the(self.name) if self.is_ware or self.name.islower() else self.name

    @property
    def pronoun(self) -> str:
        """What stands for it in a second sentence."""
        if self._is_person and not self.name.startswith("The ") and "'s " not in self.name:
            return self.name
        return "they" if phrasing.is_plural(self.subject) else "it"

    @property
    def is_ware(self) -> bool:
        """Whether it is no person, place or skill."""
        return not self._is_person and not words.stems(" ".join(self.groups)) & _PROPER

    @property
    def _is_person(self) -> bool:
        hints = [*self.groups, *(each.title for each in self.fields), *self.name.split()[:1]]
        grouped = words.stems(" ".join(hints)) & _PEOPLE
        told = any(_PERSON.search(each.value) for each in self.notes[:2]) and not self.of("reward")
        unknown = not (self.fields or self.offered)
        return self.name[:1].isupper() and bool(grouped or told or unknown)

    @functools.cached_property
    def stems(self) -> set[str]:
        """The words of its name and texts."""
        told = [f.value for f in (*self.fields, *self.notes) if f.is_text]
        return words.stems(f"{self.name} {' '.join(told)}"[:400])

    @property
    def telling(self) -> list[Field]:
        """What best says what it is: its notes, what it does, and then its longer texts."""
        texts = [f for f in self.fields if f.is_text and f.aspect != "type" and not f.is_fault]
        texts.sort(key=lambda each: (each.aspect != "effect", -len(each.value)))
        effects = [each for each in texts if each.aspect == "effect"]
        described = self.notes and len(self.notes[0].value.split()) > 7
        return (
            [*self.notes, *texts] if described else [*effects, *self.notes, *texts[len(effects) :]]
        )

    @functools.cached_property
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

    def titled(self, title: str) -> Field | None:
        """Return the field in that column."""
        return next((each for each in self.fields if each.title == title), None)

    def add(self, title: str, value: str, source: Callable[[], Memory] | None = None) -> None:
        """Take a field, unless there is one of that title. The game's own come first."""
        title, unit = split_title(title)
        if not value or title in _UNSAID:
            return
        if not title or _DESCRIBING.intersection(map(words.stem, words.words(title))):
            self.notes += [Field("", text, source) for text in words.sentences(value)]
        elif all(each.title != title for each in self.fields):
            if unit and value.replace(".", "").replace(",", "").isdigit():
                value = f"{unit}{value}" if unit in "$\u00a3\u20ac" else f"{value} {unit}"
            self.fields.append(Field(title, value, source))


def split_title(title: str) -> tuple[str, str]:
    """Return a column's title as it is said, and the unit that it names, if any."""
    parts = words.spoken_name(_UNIT.sub("", title)).split()
    spoken = " ".join(_SHORT.get(part.rstrip("."), part) for part in parts)
    measure, _, suffix = spoken.rpartition(" ")
    if measure and suffix in _SUFFIXES:
        return measure, _SUFFIXES[suffix]
    return spoken, "".join(_UNIT.findall(title)[:1])


def listed(
    actions: Sequence[ActionSpec], facts: Facts, speaks_of: Sequence[str]
) -> tuple[Listed, Listed]:
    """Return the choices of `actions`, and the things in the game's other lists."""
    choices = [(group, each) for group, some in _lists(actions, facts) for each in some]
    return choices, list(_other_things(facts, speaks_of))


def records(
    choices: Listed, others: Listed, shelf: Sequence[Lore], money: Callable[[str], str]
) -> list[Record]:
    """Return what is `listed`, joined with what the lore says of it, and the lore's other rows."""
    found: dict[str, Record] = {}
    for group, choice in choices:
        _take(found, group, choice, money)
    for group, choice in others:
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
    on_offer = any(each.offered for each in found.values())
    for record in found.values():
        # With no list from the game, a table of prices or rewards is what there is on offer.
        record.offered |= not on_offer and bool(record.of("price") or record.of("reward"))
    return list(found.values())


@functools.lru_cache(maxsize=1024)
def aspect_of(title: str) -> str:
    """Return what a column measures, or "" if its title is no usual one."""
    said = [] if title == "side effect" else _title_words(title)
    fitting = (
        a for word in said[::-1] for a in TITLES if word in map(words.stem, TITLES[a].split())
    )
    return next(fitting, "")


@functools.lru_cache(maxsize=4096)
def _size(text: str) -> float | None:
    unit = next((hours for name, hours in _HOURS.items() if name in text), None)
    if found := parameters.numbers(text):
        return found[0] * (unit or 1)
    if rank := _RANK.fullmatch(text):
        return "fedcbas".index(rank[1])
    graded = (n for n, grade in enumerate(_GRADES) if words.stems(grade) & words.stems(text))
    grade = next(graded, None)
    return unit if grade is None else grade + 0.5 * ("very" in text)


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
    for key, value in facts.context.items():
        named = key in speaks_of
        if not isinstance(value, list) or "player" in key.lower() or (speaks_of and not named):
            continue
        for each in value[: limits.CHOICES]:
            if isinstance(each, dict) and (named or each.keys() & {"price", "stock"}):
                fields = {k: v for k, v in each.items() if named or k in Choice.model_fields}
                # A list of another shape is the game's own affair.
                with suppress(ForbocError):
                    yield words.spoken_name(key), Choice._of(fields)


def _take(
    found: dict[str, Record], group: str, choice: Choice, money: Callable[[str], str]
) -> None:
    record = found.setdefault(choice.id, Record(choice, []))
    record.groups += [group] * (group not in record.groups)
    if choice.price is not None:
        record.add("price", money(phrasing.shown(choice.price)))
    record.offered |= choice.stock is not None
    for title, value in (choice.model_extra or {}).items():
        if not title.startswith("_") and title.lower() not in ("id", "name", "stock"):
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
    from_game = not record.choice.id.startswith("lore ")
    record.offered |= from_game and bool(record.of("price") or record.of("reward") or record.notes)
