"""The fields that we read from a card, in all three versions."""

import re
import unicodedata
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ValidationError, model_validator

from ..protocol import limits
from .file import invalid

TEXT_CHARS = 1_000_000
LORE_ENTRIES = 10_000
_SPECS = ("chara_card_v2", "chara_card_v3")
_NEWEST = 3.0
# A name and a description are not enough: any package manifest has those.
_V1_MARKS = frozenset({"personality", "scenario", "first_mes", "mes_example"})
_UNPRINTABLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def _tidy(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = _UNPRINTABLE.sub("", "\n".join(limits.clean(value).splitlines()))
    return unicodedata.normalize("NFC", text).strip()


_Text = Annotated[str, BeforeValidator(_tidy)]


class _Lenient(BaseModel):
    """Card editors add fields of their own, and write null for what is empty."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return {key: item for key, item in value.items() if item is not None}


class Entry(_Lenient):
    """One entry of a lorebook."""

    keys: list[_Text] = []
    content: _Text = ""
    enabled: bool = True
    constant: bool = False
    priority: float = 0


class Lorebook(_Lenient):
    """What the character knows."""

    entries: list[Entry] = []


class Fields(_Lenient):
    """A card's text, as its author wrote it."""

    name: _Text = ""
    nickname: _Text = ""
    description: _Text = ""
    personality: _Text = ""
    scenario: _Text = ""
    first_mes: _Text = ""
    mes_example: _Text = ""
    alternate_greetings: list[_Text] = []
    character_book: Lorebook = Lorebook()
    system_prompt: object = None
    post_history_instructions: object = None
    creator_notes: object = None
    group_only_greetings: object = None
    assets: object = None

    def texts(self) -> list[str]:
        """Return every text that can reach the persona."""
        return [
            *(self.name, self.nickname, self.description, self.personality, self.scenario),
            *(self.first_mes, self.mes_example, *self.alternate_greetings),
            *(entry.content for entry in self.character_book.entries),
        ]


def fields_of(path: Path, data: object, notes: list[str]) -> Fields:
    """Return the fields of the card that `data` is, or refuse it."""
    try:
        fields = Fields.model_validate(_body(path, data, notes))
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        reason = "Input should be an object" if fault["type"] == "model_type" else fault["msg"]
        raise invalid(path, f"is a damaged card ({place}: {reason})") from None
    if not any(fields.texts()):
        raise invalid(path, "is a card with nothing in it", "Give it a name and a description.")
    if sum(map(len, fields.texts())) > TEXT_CHARS:
        cause = f"has more than the limit of {TEXT_CHARS:,} characters of text"
        raise invalid(path, cause, "Shorten it.")
    if len(fields.character_book.entries) > LORE_ENTRIES:
        cause = f"has more than the limit of {LORE_ENTRIES:,} lorebook entries"
        raise invalid(path, cause, "Remove some.")
    return fields


def _body(path: Path, data: object, notes: list[str]) -> object:
    if not isinstance(data, dict):
        raise invalid(path, "is JSON, but not a character card: a card is one object")
    spec = str(data.get("spec") or "").strip().lower()
    if spec.startswith("chara_card_v") and spec != "chara_card_v1":
        if not isinstance(data.get("data"), dict):
            raise invalid(path, "is a damaged card (its 'data' object is missing)")
        if spec not in _SPECS or _is_newer(data.get("spec_version")):
            notes.append("The card is newer than V3, so only its V3 fields were read.")
        return data["data"]
    if isinstance(data.get("data"), dict) and _V1_MARKS & data["data"].keys():
        return data["data"]
    if _V1_MARKS & data.keys():
        return data
    if spec.startswith("lorebook") or "entries" in data:
        raise invalid(path, "is a lorebook, not a character card", "Add it to a card first.")
    raise invalid(path, "is JSON, but not a character card: it has no 'spec' or 'first_mes' of one")


def _is_newer(version: object) -> bool:
    try:
        return float(str(version)) > _NEWEST
    except ValueError:
        return False
