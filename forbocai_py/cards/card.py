"""Make a persona of a card, and tell the designer what changed on the way."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from ..cortex.runtime import Settings
from ..protocol import limits
from ..protocol.definitions import Persona
from ..protocol.wording import one_line
from ..speech.prompt import PROMPTED_SAMPLES
from . import fitting, prose, speech
from .fields import Entry, Fields, fields_of
from .file import read_json
from .macros import Macros

_NAME_CHARS = 80
_NAMED_MACROS = 8
_DECORATOR = re.compile(r"^@@+(\w+).*$", re.MULTILINE)
_UNUSED = {
    "system_prompt": "The system prompt was left out. Put what matters in laws and actions.",
    "post_history_instructions": "The post-history instructions were left out.",
    "creator_notes": "The creator's notes were left out. Read them for the card's terms of use.",
    "group_only_greetings": "The greetings for group chats were left out.",
    "assets": "The card's pictures and other assets were left out.",
}


@dataclass(frozen=True)
class Card:
    """A card's `persona`, and `notes` on what was moved, cut or left out."""

    persona: Persona
    notes: list[str]


def read_card(path: str | os.PathLike[str], *, context_tokens: int = 1024) -> Card:
    """Read a V1, V2 or V3 card from a JSON or PNG file, fitted to a model's context.

    A file that gives no card raises a `ForbocError`: `invalid_card`, or `file_error`.
    """
    room = fitting.budget(Settings(context_tokens=context_tokens).context_tokens)
    file = Path(path)
    notes: list[str] = []
    fields = fields_of(file, read_json(file), notes)
    return Card(_Importer(fields, notes).persona(room), notes)


def _count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


class _Importer:
    """Turns one card's fields into a persona, and adds to `notes` as it goes."""

    def __init__(self, fields: Fields, notes: list[str]) -> None:
        self._fields = fields
        self._notes = notes
        given = [one_line(Macros("").fill(name)) for name in (fields.name, fields.nickname)]
        if not any(given):
            notes.append("The card has no name. Give the persona one.")
        if any(len(name) > _NAME_CHARS for name in given):
            notes.append(f"The name was cut to {_NAME_CHARS} characters.")
        self._names = [name[:_NAME_CHARS].strip() for name in given if name]
        self._display_name = self._names[0] if self._names else ""
        self._names = self._names or ["the character"]
        self._macros = Macros(self._names[-1])

    def persona(self, room: int) -> Persona:
        fields = self._fields
        description, said = self._read(fields.description)
        personality, also_said = self._read(fields.personality)
        scenario, said_too = self._read(fields.scenario, scenario=True)
        said += also_said + said_too
        samples = self._samples(said, room)
        left = room - fitting.tokens(" ".join(samples[:PROMPTED_SAMPLES]))
        text, overflow = fitting.description([description, personality, scenario], left)
        groups = [fitting.memories(section) for section in overflow]
        if moved := sum(map(len, groups)):
            self._notes.append(
                f"The card is too long for a persona of {room:,} tokens. The description keeps "
                f"{len(text):,} characters, and the rest became "
                f"{_count(moved, 'starting memory', 'starting memories')}."
            )
        if said:
            groups += [fitting.memories(prose.sentences(words)) for words in said]
            self._notes.append(
                "The dialogue in the description became starting memories and sample lines, "
                "without its narration or the player's part."
            )
        memories, dropped = fitting.shortlist(groups + self._lore())
        if dropped:
            self._notes.append(
                f"A persona holds {limits.LIST_ITEMS} starting memories, so {dropped:,} more "
                "had to be left out, from the ends of the longest texts."
            )
        self._note_the_unused()
        return Persona(
            display_name=self._display_name,
            description=text,
            sample_lines=samples,
            starting_memories=memories,
        )

    def _read(self, text: str, *, scenario: bool = False) -> tuple[list[str], list[str]]:
        """Return the sentences of `text`, and the character's words in any dialogue in it."""
        plain, messages = speech.split_dialogue(self._macros.fill(text), self._names)
        said = [speech.spoken(message, self._names) for message in messages]
        return prose.statements(plain, self._names, scenario=scenario), list(filter(None, said))

    def _samples(self, said: list[str], room: int) -> list[str]:
        fields, fill = self._fields, self._macros.fill
        messages = [
            fill(fields.first_mes),
            *speech.example_messages(fill(fields.mes_example), self._names),
            *map(fill, fields.alternate_greetings),
        ]
        spoken = [speech.spoken(message, self._names) for message in messages]
        if any(one_line(m).strip('"') != words for m, words in zip(messages, spoken, strict=True)):
            self._notes.append("Of the greetings and examples, only spoken words were kept.")
        lines = [prose.sentences(speech.aloud(words)) for words in spoken + said]
        samples, others = fitting.samples(lines, room)
        if others:
            self._notes.append(
                f"The sample lines leave out {_count(others, 'spoken line')}: they are kept "
                f"short, and to {fitting.SAMPLES} at most."
            )
        return samples

    def _lore(self) -> list[list[str]]:
        entries = self._fields.character_book.entries
        enabled = sorted(filter(_is_enabled, entries), key=lambda e: (not e.constant, -e.priority))
        groups: list[list[str]] = []
        for entry in enabled:
            sentences, said = self._read(_DECORATOR.sub("", entry.content))
            sentences += [each for words in said for each in prose.sentences(words)]
            keys = [one_line(self._macros.fill(key)) for key in entry.keys[:1]]
            if sentences:
                groups.append(fitting.memories(sentences, keys))
        if groups:
            self._notes.append(
                f"{_count(len(groups), 'lorebook entry', 'lorebook entries')} became "
                f"{_count(sum(map(len, groups)), 'starting memory', 'starting memories')}. "
                "Memories are recalled by meaning, not by the lorebook's keys."
            )
        if off := len(entries) - len(enabled):
            count = _count(off, "disabled lorebook entry was", "disabled lorebook entries were")
            self._notes.append(f"{count} left out.")
        return groups

    def _note_the_unused(self) -> None:
        self._notes += [note for field, note in _UNUSED.items() if getattr(self._fields, field)]
        if unknown := sorted(self._macros.unknown):
            listed = ", ".join("{{" + name + "}}" for name in unknown[:_NAMED_MACROS])
            more = " and others" if len(unknown) > _NAMED_MACROS else ""
            self._notes.append(f"Macros with no value here were removed: {listed}{more}.")


def _is_enabled(entry: Entry) -> bool:
    decorators = _DECORATOR.findall(entry.content)
    return entry.enabled and ("activate" in decorators or "dont_activate" not in decorators)
