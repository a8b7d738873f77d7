"""Ghosts: headless playtesters. The names here are the public ones."""

from .comparing import Difference
from .ghost import GhostAgent
from .results import Batch, Finding, Run

__all__ = ["Batch", "Difference", "Finding", "GhostAgent", "Run"]
