"""Carry memories' times from a Soul's clock to a game's. No I/O, and no clock of its own."""

from datetime import UTC, datetime, timedelta

from ..memory.ranking import Moment
from .format import Soul

# An earlier time, which would be in 1973 or before, is some game's own count of seconds.
_REAL_SINCE = 1e8
_YEAR_1, _YEAR_9999 = -62e9, 253e9


def iso(seconds: float) -> str:
    """Return a Unix time as ISO 8601."""
    time = datetime.fromtimestamp(0, UTC) + timedelta(0, min(max(seconds, _YEAR_1), _YEAR_9999))
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def times(soul: Soul, moment: Moment, *, real: bool) -> list[float]:
    """Return when each memory was formed, so that it is as many days old as at the export.

    Between two `real` clocks the dates stay, and so the memories have gone on ageing.
    """
    formed = [
        m.timestamp.timestamp() if m.game_time is None else m.game_time for m in soul.memories
    ]
    then, newest = soul.game_time, max(formed, default=0.0)
    if then is None and soul.exported_at is None and newest < _REAL_SINCE:
        then = newest
    if then is None:
        if real and soul.day_length == moment.day_length:
            return formed
        then = max(newest, (soul.exported_at or soul.created_at).timestamp())
    scale = moment.day_length / soul.day_length
    return [time * scale + (moment.now - then * scale) for time in formed]
