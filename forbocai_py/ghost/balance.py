"""Deaths, times to kill and resource curves, from what the game reports."""

from collections import defaultdict

from .body import Body
from .results import Balance

# A respawn or a reload this soon after a reported death is that same death.
_SAME_DEATH_SECONDS = 10
_MOST_POINTS = 500


class Tally:
    """Deaths that the game does not report are told from what becomes of the player."""

    def __init__(self, body: Body) -> None:
        self._body = body
        self._inferred: list[float] = []

    def infer_death(self, seconds: float) -> None:
        """Count a death, unless the game has just reported it."""
        reported = self._reported()
        if not reported or seconds - reported[-1] > _SAME_DEATH_SECONDS:
            self._inferred.append(seconds)

    def balance(self) -> Balance:
        """Return the figures so far."""
        struck: dict[str, float] = {}
        kills = defaultdict(list)
        curves: dict[str, dict[float, float]] = defaultdict(dict)
        for event in self._body.events:
            seconds = event.frame / self._body.rate
            if event.kind == "hit":
                struck.setdefault(event.enemy, seconds)
            elif event.kind == "kill":
                kills[event.subject].append(round(seconds - struck.pop(event.enemy, seconds), 2))
            elif event.kind == "resource" and event.amount is not None:
                curves[event.subject][round(seconds, 2)] = event.amount
        return Balance(
            time_to_kill=kills,
            deaths=sorted(round(seconds, 2) for seconds in self._reported() + self._inferred),
            resources={name: _thinned(list(curve.items())) for name, curve in curves.items()},
        )

    def _reported(self) -> list[float]:
        """A game may both emit a signal and report, in one frame."""
        frames = {event.frame for event in self._body.events if event.kind == "death"}
        return sorted(frame / self._body.rate for frame in frames)


def _thinned(curve: list[tuple[float, float]]) -> list[tuple[float, float]]:
    return [*curve[: -1 : len(curve) // _MOST_POINTS + 1], curve[-1]]
