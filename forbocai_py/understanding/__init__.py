"""Understand a player's line: what each part of it does, and which actions it asks for."""

from .dialogue import LASTS_DAYS, DialogueState, Request
from .extraction import Pick, values_in
from .mentions import Match, mentions, named
from .parts import Act
from .questions import NO_QUESTION, Kind, Question, default_model, question_of
from .reader import Reader, Reading
from .references import Resolver
from .word_tagger import acts_in

__all__ = [
    "LASTS_DAYS",
    "NO_QUESTION",
    "Act",
    "DialogueState",
    "Kind",
    "Match",
    "Pick",
    "Question",
    "Reader",
    "Reading",
    "Request",
    "Resolver",
    "acts_in",
    "default_model",
    "mentions",
    "named",
    "question_of",
    "values_in",
]
