"""Count tokens by agent and for the session, and hold the hard limit."""

import threading
from collections import Counter, defaultdict

from ..protocol.base import Model
from ..protocol.errors import ForbocError


class Count(Model):
    """Calls to the model, the tokens it generated, and the prompt tokens it read for them."""

    calls: int = 0
    tokens: int = 0
    prompt_tokens: int = 0


class Usage(Count):
    """The session's totals. `limit` caps `tokens`."""

    limit: int | None = None
    agents: dict[str, Count] = {}  # noqa: RUF012 (pydantic copies defaults)


class Meter:
    """Running counts that any thread may read."""

    def __init__(self) -> None:
        self.limit: int | None = None
        self._lock = threading.Lock()
        self._total: Counter[str] = Counter()
        self._agents: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def add(self, agent: str, **counts: int) -> None:
        """Add to the session's counts, and to `agent`'s if there is one."""
        with self._lock:
            self._total.update(counts)
            if agent:
                self._agents[agent].update(counts)

    def check(self) -> None:
        """Refuse if one more token would pass the limit."""
        if self.limit is not None and self._total["tokens"] >= self.limit:
            raise ForbocError(
                "token_limit",
                f"This session's limit of {self.limit:,} tokens is used up.",
                "Raise the token limit.",
            )

    def report(self, only: str | None = None) -> Usage:
        """Return the totals, with the counts of every agent or of `only` one."""
        with self._lock:
            names = self._agents.keys() if only is None else self._agents.keys() & {only}
            agents = {name: Count(**self._agents[name]) for name in names}
            return Usage(**self._total, limit=self.limit, agents=agents)

    def resume(self, usage: Usage) -> None:
        """Carry on from the counts that an earlier core reported."""
        fields = set(Count.model_fields)
        with self._lock:
            self._total.update(usage.model_dump(include=fields))
            for name, count in usage.agents.items():
                self._agents[name].update(count.model_dump())
