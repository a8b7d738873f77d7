"""Understand a player's line: what each part of it does, and which actions it asks for."""

from .dialogue import LASTS_DAYS, DialogueState, Request
from .extraction import Pick, values_in
from .mentions import Match, mentions, named
from .parts import Act, softmax
from .questions import ASPECTS, Kind, Question, default_model, question_of
from .reader import Reader, Reading
from .tagger import SEPARATOR, START
from .word_tagger import acts_in

__all__ = [
    "ASPECTS",
    "LASTS_DAYS",
    "SEPARATOR",
    "START",
    "Act",
    "DialogueState",
    "Kind",
    "Match",
    "Pick",
    "Question",
    "Reader",
    "Reading",
    "Request",
    "acts_in",
    "default_model",
    "mentions",
    "named",
    "question_of",
    "softmax",
    "values_in",
]
