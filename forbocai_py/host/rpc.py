"""JSON-RPC 2.0 over a pair of byte streams."""

import json
import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Protocol

from ..protocol import PROTOCOL, limits
from ..protocol.errors import ForbocError, internal_error

_log = logging.getLogger(__name__)
_APPLICATION_ERROR = -32000
_PULSE_SECONDS = 2.0

Params = dict[str, Any]
Methods = Mapping[str, Callable[[Params], object]]


class Source(Protocol):
    """Where messages come from."""

    def readline(self, limit: int, /) -> bytes: ...


class Sink(Protocol):
    """Where messages go."""

    def write(self, line: bytes, /) -> object: ...

    def flush(self) -> None: ...


def require_protocol(params: Params) -> None:
    """Refuse an addon from a release that this core cannot serve."""
    if (theirs := params.get("protocol", 1)) != PROTOCOL:
        raise ForbocError(
            "version_mismatch",
            f"The addon speaks protocol {theirs}, and the core {PROTOCOL}.",
            "Install the same release of both.",
        )


@dataclass(frozen=True)
class Later:
    """Returned by a method whose `work` may wait, so that it does not hold up later messages.

    The core does not end before work that `writes` has.
    """

    work: Callable[[], object]
    writes: bool = False


class Server:
    """Runs methods one at a time, in the order that their messages arrived."""

    def __init__(self, output: Sink) -> None:
        self._output = output
        self._lock = threading.Lock()
        self._writers: list[threading.Thread] = []

    def notify(self, method: str, **params: object) -> None:
        """Send a notification, from any thread."""
        self._send({"method": method, "params": params})

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Tell the game of an unexpected error in work whose result nothing reads."""
        try:
            yield
        except Exception as error:
            _log.exception("Background work failed")
            failure = error if isinstance(error, ForbocError) else internal_error(error)
            self.notify("failed", code=failure.code, message=failure.message)

    @contextmanager
    def working(self) -> Iterator[None]:
        """Show that the core is not frozen, while a long method keeps pings waiting."""
        done = threading.Event()

        def pulse() -> None:
            while not done.wait(_PULSE_SECONDS):
                self.notify("working")

        threading.Thread(target=pulse, daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def serve(self, source: Source, methods: Methods) -> None:
        """Handle messages until `source` ends or says `shutdown`."""
        # Reading goes on during a slow method, or the game's writer would block on a full pipe.
        with ThreadPoolExecutor(1, "forboc-requests") as worker:
            while line := source.readline(limits.MESSAGE_BYTES + 1):
                try:
                    message = json.loads(line, strict=False)
                    name, params = message["method"], dict(message.get("params", {}))
                except (ValueError, TypeError, KeyError, RecursionError):
                    self._send({"id": None, "error": {"code": -32700, "message": "Parse error"}})
                    continue
                if name == "shutdown":
                    return
                if method := methods.get(name):
                    worker.submit(self._run, message.get("id"), method, params)
                else:
                    missing = {"code": -32601, "message": f"There is no method '{name}'."}
                    self._send({"id": message.get("id"), "error": missing})

    def finish(self) -> None:
        """Wait for the `Later` work that writes."""
        for thread in self._writers:
            thread.join()

    def _run(self, call_id: object, work: Callable[..., object], *arguments: object) -> None:
        answer: dict[str, object]
        try:
            result = work(*arguments)
            if isinstance(result, Later):
                thread = threading.Thread(
                    target=self._run, args=(call_id, result.work), daemon=True
                )
                thread.start()
                if result.writes:
                    self._writers = [*filter(threading.Thread.is_alive, self._writers), thread]
                return
            answer = {"result": result}
        except Exception as error:
            if not isinstance(error, ForbocError):
                _log.exception("A request failed")
            failure = error if isinstance(error, ForbocError) else internal_error(error)
            if call_id is None and failure is not error:
                self.notify("failed", code=failure.code, message=failure.message)
            data = {"code": failure.code}
            answer = {
                "error": {"code": _APPLICATION_ERROR, "message": failure.message, "data": data}
            }
        if call_id is not None:
            self._send({"id": call_id, **answer})

    def _send(self, message: Mapping[str, object]) -> None:
        line = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False, allow_nan=False)
        with self._lock, suppress(OSError):
            self._output.write(limits.clean(line).encode() + b"\n")
            self._output.flush()
