"""Regression cases: a line, its situation, and what the agent must decide."""

from .case import Case, keep

__all__ = ["Case", "keep"]
