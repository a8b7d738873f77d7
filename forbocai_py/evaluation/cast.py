"""A file of cases: one character, and the turns that it is tried on."""

import tomllib
from pathlib import Path
from typing import Annotated, ClassVar, Literal, get_args

from pydantic import Field

from ..protocol.base import Data, Model, Text
from ..protocol.definitions import ActionSpec, Persona, Several
from ..protocol.errors import ForbocError
from .results import reading

Kind = Literal["restraint", "details", "rules", "knowledge", "talk"]


class Trial(Model):
    """The player will `say` a line, `after` other lines or the character's own `offer`.

    The character then `does` an action with a `payload`, or `refuses` one, or neither. Its reply
    has one of the texts in `states`, or admits that the answer is `unknown`.
    """

    say: Text
    after: Several[Text] = Field(default_factory=list)
    offer: Text = ""
    context: Data = Field(default_factory=dict)
    does: Text = ""
    payload: Data = Field(default_factory=dict)
    refuses: Text = ""
    states: Several[Text] = Field(default_factory=list)
    unknown: bool = False


# A group passes only if all of its trials do. Those of `talk` are one conversation.
_Groups = Annotated[Several[Several[Trial]], Field(default_factory=list)]


class Character(Model):
    """`deeds` finish the words "I will" for each action, for the judge of contradictions."""

    _error_code: ClassVar[str] = "invalid_case"

    persona: Persona
    actions: Several[ActionSpec] = Field(default_factory=list)
    context: Data = Field(default_factory=dict)
    locale: Text = "en"
    deeds: dict[str, Text] = Field(default_factory=dict)
    restraint: _Groups
    details: _Groups
    rules: _Groups
    knowledge: _Groups
    talk: _Groups

    def groups(self) -> list[tuple[Kind, list[Trial]]]:
        """Return each group of trials with its kind."""
        return [(kind, group) for kind in get_args(Kind) for group in getattr(self, kind)]


def read_character(path: Path) -> Character:
    """Return the character in a TOML file."""
    with reading(path, "TOML") as text:
        fields = tomllib.loads(text)
    try:
        return Character._of(fields)
    except ForbocError as error:
        raise ForbocError(error.code, f"{path}: {error.cause}", "Correct it.") from None
