"""Find what an agent has to say to a question: in the game's values, its lore and its memory."""

from .answer import Answer, Finding
from .knowledge import Knowledge, Recalled
from .lookup import Lookup

__all__ = ["Answer", "Finding", "Knowledge", "Lookup", "Recalled"]
