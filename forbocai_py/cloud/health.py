"""How one of the server's services has fared, and when to try it again."""

import logging
import random
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

from ..protocol.errors import ForbocError
from .contract import Refusal

_log = logging.getLogger(__name__)
Service = Literal["laws", "speech"]
Status = Literal["idle", "online", "slow", "unreachable", "busy", "unpaid", "limit", "refused"]
# Is given the service, its new status, and the cause and remedy if that is a failure.
OnChange = Callable[[Service, Status, str], None]

_LONGEST_PAUSE = 60
_STATUSES: dict[str, Status] = {
    "cloud_slow": "slow",
    "provider_slow": "slow",
    "cloud_unreachable": "unreachable",
    "provider_failed": "unreachable",
    "provider_busy": "busy",
    "rate_limited": "busy",
    "cloud_unpaid": "unpaid",
    "credit_limit": "limit",
    "token_limit": "limit",
}


def relayed(on_change: OnChange) -> OnChange:
    """Return what calls `on_change` on a thread of its own, where it may wait for a turn."""
    caller = ThreadPoolExecutor(1, "forboc-cloud-status")

    def relay(service: Service, status: Status, message: str) -> None:
        caller.submit(_tell, on_change, service, status, message)

    return relay


def _tell(on_change: OnChange, service: Service, status: Status, message: str) -> None:
    try:
        on_change(service, status, message)
    except Exception:
        _log.exception("A callback for the cloud's status failed")


class Health:
    """After a failure the service rests: `rest` seconds at first, and twice as long each time."""

    def __init__(self, service: Service, on_change: OnChange | None, rest: float) -> None:
        self._first_pause = rest
        self.status: Status = "idle"
        self.error: ForbocError | None = None
        self._service = service
        self._on_change = on_change
        self._lock = threading.RLock()
        self._pause = 0.0
        self._until = 0.0

    @property
    def rest(self) -> float:
        """The seconds until it may be tried again."""
        return max(0, self._until - time.monotonic())

    def worked(self) -> None:
        """Note an answer that was in time."""
        with self._lock:
            self._pause = self._until = 0
            self._become("online", None)

    def failed(self, error: ForbocError) -> None:
        """Note a failure. Calls that fail together count as one."""
        status = _STATUSES.get(error.code, "refused")
        with self._lock:
            if status != "limit" and not self.rest:
                self._pause = min(2 * self._pause or self._first_pause, _LONGEST_PAUSE)
                asked = error.retry_after if isinstance(error, Refusal) else 0
                # Spread, so that a restarted server is not met by every game at once.
                pause = max(self._pause * random.uniform(0.75, 1), min(asked, 10 * _LONGEST_PAUSE))
                self._until = time.monotonic() + pause
            self._become(status, error)

    def follow(self, error: ForbocError) -> None:
        """Show another service's failure, which that one will try again."""
        with self._lock:
            self._become(_STATUSES.get(error.code, "refused"), error)

    def _become(self, status: Status, error: ForbocError | None) -> None:
        before, self.status, self.error = self.status, status, error
        if status != before and self._on_change:
            _tell(self._on_change, self._service, status, error.message if error else "")
