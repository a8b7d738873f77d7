"""Limits on rate and size, which apply before a request is read, and how errors are answered."""

import json
import math
import time

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from ..cloud.contract import RELEASE_BYTES, REQUEST_BYTES, Problem, Refusal
from ..protocol.errors import ForbocError
from ..protocol.limits import clean
from .options import Options
from .store import Store

_STATUSES = {
    "invalid_key": 401,
    "cloud_unpaid": 402,
    "forbidden": 403,
    "unknown_version": 404,
    "unknown_law_set": 404,
    "no_speech": 404,
    "stale_manifest": 409,
    "input_too_long": 413,
    "rate_limited": 429,
    "disk_full": 503,
    "file_error": 503,
}


def answer(error: ForbocError, status: int | None = None) -> Response:
    """Return the response that says why a request failed."""
    wait = error.retry_after if isinstance(error, Refusal) else 0
    problem = Problem.of(Refusal(error.code, clean(error.cause), error.remedy, wait))
    headers = {"Retry-After": str(math.ceil(wait))} if wait else {}
    status = status or _STATUSES.get(error.code, 422)
    return Response(json.dumps(problem.to_dict()), status, headers, "application/json")


class Guard:
    """Only a publisher may send as much as a release."""

    def __init__(self, app: ASGIApp, store: Store, options: Options) -> None:
        self._app = app
        self._store = store
        self._limiter = FixedWindowRateLimiter(MemoryStorage())
        self._rate = RateLimitItemPerMinute(options.rate)
        self._speech_rate = RateLimitItemPerMinute(options.speech_rate, namespace="speech")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http" and scope["path"] != "/health":
            app = self._throttled(scope) or self._bounded(scope)
        await app(scope, receive, send)

    def _throttled(self, scope: Scope) -> Response | None:
        rate = self._speech_rate if scope["path"] == "/v1/speech" else self._rate
        address = (scope["client"] or [""])[0]
        if self._limiter.hit(rate, address):
            return None
        wait = max(self._limiter.get_window_stats(rate, address).reset_time - time.time(), 0.1)
        cause = f"This address has passed the limit of {rate.amount:,} such requests a minute."
        return answer(Refusal("rate_limited", cause, "Wait, or raise the server's limit.", wait))

    def _bounded(self, scope: Scope) -> ASGIApp:
        """The middleware counts what arrives, but answers a declared length in plain text."""
        most, declared = self._size(scope), dict(scope["headers"]).get(b"content-length", b"")
        if declared.isdigit() and int(declared) > most:
            cause = f"The request is larger than {most:,} bytes."
            return answer(ForbocError("input_too_long", cause, "Send less at a time."))
        return RequestBodyLimitMiddleware(self._app, most)

    def _size(self, scope: Scope) -> int:
        if scope["path"] != "/v1/laws":
            return REQUEST_BYTES
        key = dict(scope["headers"]).get(b"authorization", b"").partition(b" ")[2]
        holder = self._store.holder(key.decode("latin-1"))
        return RELEASE_BYTES if holder and holder[1] == "publish" else REQUEST_BYTES
