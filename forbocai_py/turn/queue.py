"""The order of one agent's turns: decisions one at a time, and lines one at a time."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from ..cortex.job import Stream
from ..protocol import limits
from ..protocol.errors import ForbocError

_Stream = TypeVar("_Stream", bound=Stream)
# How many turns each thread is in, of any agent. Past one, a callback has started a turn.
_depths: dict[threading.Thread | None, int] = {}


class Ticket:
    """A turn's place in the queue. Any thread may stop it."""

    def __init__(self, turn_id: str, changed: threading.Condition) -> None:
        self.id = turn_id
        self.thread: threading.Thread | None = None
        self.decided = False
        self.law = ""
        self.bark = self.quiet = False
        self.stopped: ForbocError | None = None
        # Stores what the turn has done and said so far. It is set once the action stands.
        self.store: Callable[[], None] = lambda: None
        self.keeping = True
        self._changed = changed
        self._job: Stream | None = None

    @contextmanager
    def played(self) -> Iterator[None]:
        """Note that this thread plays the turn."""
        self.thread = thread = threading.current_thread()
        _depths[thread] = _depths.get(thread, 0) + 1
        try:
            yield
        finally:
            _depths[thread] -= 1
            if not _depths[thread]:
                del _depths[thread]

    def track(self, job: _Stream) -> _Stream:
        """Have `job` end if the turn is stopped."""
        self._job = job
        if self.stopped:
            job.finish(self.stopped)
        return job

    def stop(self, error: ForbocError, *, keep: bool = True) -> None:
        """End the turn. With `keep`, what it has done and said is stored before this returns."""
        self.keeping &= keep
        with self._changed:
            self.stopped = self.stopped or error
            self._changed.notify_all()
        if self._job:
            self._job.finish(self.stopped)
        self.store()

    def wait(self, ready: Callable[[], object]) -> None:
        """Wait until `ready`, or raise the reason that the turn was stopped."""
        with self._changed:
            # What is awaited may not notify: a model that is loading, for one.
            while not self._changed.wait_for(lambda: self.stopped or ready(), 0.05):
                pass
        self.check()

    def check(self) -> None:
        """Raise the reason that the turn was stopped, if it was."""
        if self.stopped:
            raise self.stopped

    def notify(self) -> None:
        """Wake the agent's waiting turns."""
        with self._changed:
            self._changed.notify_all()


def _is_nested(ticket: Ticket) -> bool:
    return _depths.get(ticket.thread, 0) > 1


class TurnQueue:
    """An agent's pending turns, oldest first."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._tickets: list[Ticket] = []

    def join(self, turn_id: str) -> Ticket:
        """Add a turn, or refuse if too many are waiting."""
        with self._changed:
            if len(self.pending()) >= limits.TURNS_PER_AGENT:
                raise ForbocError(
                    "busy",
                    f"This agent already has {limits.TURNS_PER_AGENT} turns waiting.",
                    "Wait for some to end, or cancel them.",
                )
            self._tickets.append(Ticket(turn_id, self._changed))
            return self._tickets[-1]

    def leave(self, ticket: Ticket) -> None:
        """Remove a turn that has ended."""
        with self._changed:
            self._tickets.remove(ticket)
            self._changed.notify_all()

    def pending(self) -> list[Ticket]:
        """Return the turns that have been neither ended nor stopped."""
        with self._changed:
            return [ticket for ticket in self._tickets if not ticket.stopped]

    def ahead_of(self, ticket: Ticket) -> list[Ticket]:
        """Return the turns that `ticket` waits for.

        One that a callback started waits for none if one of them is in a callback's turn too, as
        each could be waiting for the other.
        """
        with self._changed:
            earlier = self._tickets[: self._tickets.index(ticket)]
            if _is_nested(ticket) and any(map(_is_nested, earlier)):
                return []
            return [other for other in earlier if not other.stopped]

    def stop_all(self, error: ForbocError, *, keep: bool = True) -> None:
        """End every turn."""
        with self._changed:
            tickets = list(self._tickets)
        for ticket in reversed(tickets):
            ticket.stop(error, keep=keep)
