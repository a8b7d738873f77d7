"""Character cards (V1, V2 and V3, as JSON or PNG), read as personas. No model is loaded."""

from .card import Card, read_card

__all__ = ["Card", "read_card"]
