"""Requests to a Cloud Brain, none of which outlasts its deadline."""

import asyncio
import json
import threading
from collections.abc import AsyncGenerator, Coroutine, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from typing import Any, TypeVar

import httpx2

from ..protocol.base import Model
from ..protocol.errors import ForbocError, closed, network_settings
from .contract import RELEASE_BYTES, Problem, Refusal

_Result = TypeVar("_Result")
_Answer = TypeVar("_Answer", bound=Model)
# Under the server's, so that it is not the server that closes an idle connection.
_KEEP_ALIVE_SECONDS = 60
_CHECK = "Check its address, and that it is running."


class Unsent(ForbocError):
    """No connection was made, so the server has done nothing."""


class Link:
    """Any thread may call it. Messages leave the address out, as it may hold a password."""

    def __init__(self, api_url: str, key: str) -> None:
        url, key = _address(api_url), key.strip()
        if not (key and key.isascii() and key.isprintable()):
            cause = "The Cloud Brain's key is missing, or has stray characters."
            raise ForbocError("invalid_key", cause, "Copy it as `forbocai cloud` printed it.")
        with network_settings("cloud_unreachable"):
            self._client = httpx2.AsyncClient(
                base_url=url,
                # Compressed, a small answer could be of any size.
                headers={"Authorization": f"Bearer {key}", "Accept-Encoding": "identity"},
                limits=httpx2.Limits(max_connections=64, keepalive_expiry=_KEEP_ALIVE_SECONDS),
                timeout=None,
            )
        self._closed = False
        self._kept: set[asyncio.Task[Any]] = set()
        self._lock = threading.Lock()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._serve, name="forboc-cloud", daemon=True)
        self._thread.start()

    def ask(self, method: str, path: str, body: object = None, seconds: float = 10.0) -> Any:
        """Return the server's answer, or raise its error."""
        return self.result(self.start(self.request(method, path, body, seconds)))

    @staticmethod
    def result(future: "Future[_Result]") -> _Result:
        """Wait for what `start` began."""
        try:
            return future.result()
        except CancelledError:
            raise closed() from None

    def start(self, work: Coroutine[Any, Any, _Result]) -> "Future[_Result]":
        """Run `work` on the link's thread. Cancelling the future cancels it."""
        with self._lock:
            if self._closed:
                work.close()
                raise closed()
            return asyncio.run_coroutine_threadsafe(work, self._loop)

    def keep(self, work: Coroutine[Any, Any, _Result]) -> "asyncio.Task[_Result]":
        """On the link's thread, start `work` that goes on if no one waits for it."""

        def ended(task: "asyncio.Task[_Result]") -> None:
            self._kept.discard(task)
            if not task.cancelled():
                task.exception()

        task = asyncio.create_task(work)
        self._kept.add(task)
        task.add_done_callback(ended)
        return task

    async def request(self, method: str, path: str, body: object, seconds: float) -> Any:
        """Do as `ask` does, on the link's thread."""
        with _translated():
            async with (
                asyncio.timeout(seconds),
                self._client.stream(method, path, json=body) as response,
            ):
                return await _content(response)

    async def events(self, path: str, body: object) -> AsyncGenerator[Any]:
        """Yield the data of each event that the server streams."""
        with _translated():
            async with self._client.sse(path, method="POST", json=body) as source:
                if not source.response.is_success:
                    await _content(source.response)
                async for event in source:
                    yield json.loads(event.data)

    def close(self) -> None:
        """Cancel what is under way, and close the connections. Calling it again does nothing."""
        with self._lock:
            if not self._closed:
                self._closed = True
                self._loop.call_soon_threadsafe(self._loop.stop)
        if self._thread is not threading.current_thread():
            self._thread.join(2)

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.get_loop().run_forever()
            for task in asyncio.all_tasks(self._loop):
                task.cancel()
            runner.run(self._client.aclose())


def parsed(kind: type[_Answer], answer: object) -> _Answer:
    """Return the server's `answer` as a `kind`."""
    try:
        return kind._of(answer)
    except ForbocError:
        raise strange() from None


def slow() -> ForbocError:
    """Return the error for an answer that is late."""
    return ForbocError("cloud_slow", "The Cloud Brain did not answer in time.", _CHECK)


def strange() -> ForbocError:
    """Return the error for an answer that is not a Cloud Brain's."""
    return ForbocError(
        "cloud_unreachable", "The answer was cut short, or was not a Cloud Brain's.", _CHECK
    )


def _address(api_url: str) -> httpx2.URL:
    try:
        url = httpx2.URL(api_url.strip().rstrip("/").removesuffix("/v1"))
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16:
            return url
    except httpx2.InvalidURL:
        pass
    cause = "The Cloud Brain's address is not a web address."
    raise ForbocError("invalid_input", cause, "Write it like: https://brain.example.com")


async def _content(response: httpx2.Response) -> Any:
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += chunk
        if len(body) > 2 * RELEASE_BYTES:
            raise strange()
    if response.is_success:
        return json.loads(body)
    if response.status_code == 413:
        cause = "The request is larger than the Cloud Brain takes."
        raise Refusal("input_too_long", cause, "Send less.")
    try:
        problem = Problem._of(json.loads(body))
    except (ValueError, ForbocError):
        # From a proxy, say.
        cause = f"The Cloud Brain's address answered {response.status_code}."
        raise Refusal("cloud_unreachable", cause, _CHECK) from None
    raise problem.error()


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise slow() from None
    except (httpx2.HTTPError, OSError) as error:
        kind = Unsent if isinstance(error, httpx2.ConnectError) else ForbocError
        cause = f"The Cloud Brain could not be reached ({str(error) or type(error).__name__})."
        raise kind("cloud_unreachable", cause, _CHECK) from None
    except (ValueError, RecursionError):
        raise strange() from None
