"""Understand a player's line: what each part of it does, and which actions it asks for."""

from .dialogue import DialogueState, Request
from .extraction import Pick, values_in
from .mentions import named
from .parts import Act
from .reader import Reader, Reading
from .word_tagger import acts_in

__all__ = [
    "Act",
    "DialogueState",
    "Pick",
    "Reader",
    "Reading",
    "Request",
    "acts_in",
    "named",
    "values_in",
]
