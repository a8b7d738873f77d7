"""Requests to a Kubo node or a gateway, neither of which is trusted or waited on for long."""

import asyncio
import json
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from ..protocol.errors import ForbocError, network_settings
from . import blocks

try:
    import httpx2
except ImportError:
    raise ForbocError(
        "ipfs_unavailable",
        "This game was exported without the means to reach IPFS.",
        "Set a node or a gateway in the project settings, and export again.",
    ) from None

# A transfer slower than this many bytes a second counts as hanging.
_SLOWEST = 50_000
_LAYOUT = {
    "cid-version": 1,
    "raw-leaves": "false",
    "hash": "sha2-256",
    "chunker": f"size-{blocks.CHUNK_BYTES}",
    "max-file-links": blocks.LINKS,
}


def add(api: str, token: str, content: bytes, timeout: float) -> object:
    """Add and pin `content`, and return the CID that the node names."""
    options = _LAYOUT | {"pin": "true", "quieter": "true", "progress": "false"}
    with _session(api, token) as ask:
        seconds = timeout + len(content) / _SLOWEST
        files = {"file": ("soul.json", content)}
        answer = ask("POST", "/api/v0/add", seconds, params=options, files=files, timeout=timeout)
    try:
        return json.loads(answer)["Hash"]
    except (ValueError, KeyError, TypeError, RecursionError):
        return None


def fetch(url: str, token: str | None, root: bytes, timeout: float) -> bytes:
    """Return a file from a node, or with no `token` at all, from a gateway."""
    deadline = time.monotonic() + 3 * timeout

    def block(cid: bytes) -> bytes:
        nonlocal deadline
        seconds, name = min(timeout, deadline - time.monotonic()), blocks.name(cid)
        if token is None:
            raw = {"Accept": "application/vnd.ipld.raw"}
            found = ask("GET", f"/ipfs/{name}", seconds, params={"format": "raw"}, headers=raw)
        else:
            found = ask("POST", "/api/v0/block/get", seconds, params={"arg": name})
        deadline += len(found) / _SLOWEST
        return found

    with _session(url, token) as ask:
        return blocks.join(root, block)


@contextmanager
def _session(url: str, token: str | None) -> Iterator[Callable[..., bytes]]:
    """Only a coroutine can be given a deadline that a trickle of bytes does not put off.

    It has a thread of its own, as the caller's may be running an event loop.
    """
    base = url.rstrip("/").removesuffix("/ipfs" if token is None else "/api/v0")
    # Compressed, a small answer could be of any size.
    headers = {"Accept-Encoding": "identity"}
    if token:
        headers["Authorization"] = token if " " in token else f"Bearer {token}"
    # A gateway may send each CID to a subdomain of its own.
    with network_settings("ipfs_unavailable"):
        client = httpx2.AsyncClient(headers=headers, follow_redirects=token is None, timeout=None)

    async def request(method: str, path: str, seconds: float, **options: Any) -> bytes:
        body = bytearray()
        async with asyncio.timeout(seconds), client.stream(method, base + path, **options) as reply:
            async for chunk in reply.aiter_raw():
                body += chunk
                if len(body) > blocks.MOST_BLOCK_BYTES:
                    raise _unavailable(token, "sent more than a block can hold")
        if not reply.is_success:
            said = " ".join(body[:200].decode(errors="replace").split())
            raise _unavailable(token, f"answered {reply.status_code} ({said})")
        return bytes(body)

    def ask(*arguments: Any, **options: Any) -> bytes:
        try:
            return thread.submit(runner.run, request(*arguments, **options)).result()
        except (TimeoutError, httpx2.TimeoutException):
            raise _unavailable(token, "did not answer in time") from None
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise _unavailable(token, f"could not be reached ({error})") from None

    runner = asyncio.Runner()
    with ThreadPoolExecutor(1, "forboc-ipfs") as thread:
        try:
            yield ask
        finally:
            thread.submit(runner.run, client.aclose())
            thread.submit(runner.close)


def _unavailable(token: str | None, what: str) -> ForbocError:
    """The address is left out, as it may hold a password."""
    cause = f"The IPFS {'gateway' if token is None else 'node'} {what}."
    return ForbocError("ipfs_unavailable", cause, "Check its address and the CID, and try again.")
