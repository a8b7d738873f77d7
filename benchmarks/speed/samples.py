"""Measurements by name, and how they are printed."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np


class Samples(defaultdict[str, list[float]]):
    """Each name's values."""

    def __init__(self) -> None:
        super().__init__(list)

    def median(self, name: str) -> float:
        """Return the middle value."""
        return float(np.median(self[name]))

    def p95(self, name: str) -> float:
        """Return the 95th percentile."""
        return float(np.percentile(self[name], 95))

    def table(self) -> str:
        """Return a line for each name."""
        rows = (
            f"{name:60} {len(values):5} {self.median(name):9.1f} {self.p95(name):9.1f}"
            for name, values in sorted(self.items())
        )
        return "\n".join([f"{'':60} count    median       p95", *rows])


def rate(times: Sequence[float]) -> list[float]:
    """Return the tokens a second after the first, or nothing for too short a reply."""
    return [(len(times) - 1) / (times[-1] - times[0])] if len(times) > 3 else []
