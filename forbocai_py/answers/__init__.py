"""Find what an agent has to say to a line: in the game's values, its lore and its memory."""

from .answer import Answer
from .knowledge import Knowledge, Recalled
from .lookup import Lookup
from .options import SMALL_TALK, Move

__all__ = ["SMALL_TALK", "Answer", "Knowledge", "Lookup", "Move", "Recalled"]
