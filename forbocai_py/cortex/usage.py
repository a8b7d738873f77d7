"""Count tokens and credits by agent and for the session, and hold the hard limits."""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

from ..protocol.base import Model
from ..protocol.errors import ForbocError


class _Tally(Model):
    calls: int = 0
    tokens: int = 0
    prompt_tokens: int = 0


class CloudCount(_Tally):
    """Calls to the Cloud Brain, for laws and for speech, and what they took."""

    credits: int = 0


class Count(_Tally):
    """Calls to the local model, the tokens it generated, and the prompt tokens it read for them."""

    cloud: CloudCount = CloudCount()


class Usage(Count):
    """The session's totals. `limit` caps the local and the cloud's `tokens` together."""

    limit: int | None = None
    credit_limit: int | None = None
    agents: dict[str, Count] = {}  # noqa: RUF012 (pydantic copies defaults)


class Reservation(NamedTuple):
    """The most that a call to the cloud may take."""

    credits: int
    tokens: int


class _Counts:
    def __init__(self) -> None:
        self.local: Counter[str] = Counter()
        self.cloud: Counter[str] = Counter()

    def add(self, count: Count) -> None:
        self.local.update(count.model_dump(include=set(_Tally.model_fields)))
        self.cloud.update(count.cloud.model_dump())

    def fields(self) -> dict[str, Any]:
        return {**self.local, "cloud": CloudCount(**self.cloud)}


class Meter:
    """Running counts that any thread may read. `settled` hears whose cloud call has ended."""

    def __init__(self) -> None:
        self.limit: int | None = None
        self.credit_limit: int | None = None
        self.settled: Callable[[str], None] = lambda _agent: None
        self._lock = threading.Lock()
        self._total = _Counts()
        self._agents: defaultdict[str, _Counts] = defaultdict(_Counts)
        self._reserved: Counter[str] = Counter()

    def add(self, agent: str, **counts: int) -> None:
        """Add to the session's local counts, and to `agent`'s if there is one."""
        with self._lock:
            self._total.local.update(counts)
            if agent:
                self._agents[agent].local.update(counts)

    def check(self) -> None:
        """Refuse if one more token would pass the limit."""
        if self.limit is not None and self._taken("tokens") >= self.limit:
            raise ForbocError(
                "token_limit",
                f"This session's limit of {self.limit:,} tokens is used up.",
                "Raise the token limit.",
            )

    def reserve(self, credits: int, tokens: int = 0) -> Reservation:
        """Set aside `credits` and up to `tokens`, so that calls under way cannot pass a limit."""
        with self._lock:
            most = self.credit_limit
            if most is not None and credits and self._taken("credits") + credits > most:
                cause = f"This session's limit of {most:,} credits is used up."
                raise ForbocError("credit_limit", cause, "Raise the credit limit.")
            if tokens and (most := self.limit) is not None:
                self.check()
                tokens = min(tokens, most - self._taken("tokens"))
            self._reserved.update(credits=credits, tokens=tokens)
            return Reservation(credits, tokens)

    def settle(self, agent: str, reservation: Reservation, took: CloudCount, *, sure: bool) -> None:
        """Count what a call to the cloud `took`, in place of its `reservation`.

        One that was never answered may have been charged, so its credits stay set aside.
        """
        with self._lock:
            for counts in (self._total, self._agents[agent]):
                counts.cloud.update(took.model_dump())
            self._reserved.subtract(
                reservation._asdict() if sure else {"tokens": reservation.tokens}
            )
        self.settled(agent)

    def report(self, only: str | None = None) -> Usage:
        """Return the totals, with the counts of every agent or of `only` one."""
        with self._lock:
            names = self._agents.keys() if only is None else self._agents.keys() & {only}
            agents = {name: Count(**self._agents[name].fields()) for name in names}
            limits = {"limit": self.limit, "credit_limit": self.credit_limit}
            return Usage(**self._total.fields(), **limits, agents=agents)

    def resume(self, usage: Usage) -> None:
        """Carry on from the counts that an earlier core reported."""
        with self._lock:
            self._total.add(usage)
            for name, count in usage.agents.items():
                self._agents[name].add(count)

    def _taken(self, kind: str) -> int:
        return self._total.local[kind] + self._total.cloud[kind] + self._reserved[kind]
