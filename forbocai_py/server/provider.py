"""Stream a line from an OpenAI-compatible endpoint."""

import asyncio
import json
import logging
from collections.abc import AsyncGenerator
from typing import Any

import httpx2

from ..cloud.contract import Piece, Refusal, Script
from ..protocol.errors import ForbocError, network_settings
from ..protocol.limits import clean
from .options import Provider

_log = logging.getLogger(__name__)
_SILENCE_SECONDS = 30
# Holds a provider that ignores `max_tokens`.
_CHARS_A_TOKEN = 16
_LATER = "Try again later."


class Relay:
    """What the provider says of a failure goes to the log alone, as it may quote the key."""

    def __init__(self, provider: Provider) -> None:
        self._provider = provider
        with network_settings("provider_failed"):
            self._client = httpx2.AsyncClient(
                base_url=provider.url.strip().rstrip("/").removesuffix("/chat/completions"),
                headers={"Authorization": f"Bearer {provider.key}"} if provider.key else {},
                limits=httpx2.Limits(max_connections=1000),
                timeout=_SILENCE_SECONDS,
            )

    async def pieces(self, script: Script) -> AsyncGenerator[Piece]:
        """Yield the text, and then the counts. Closing the generator stops the provider."""
        body = {
            "model": self._provider.model,
            "messages": [message.to_dict() for message in script.messages],
            "max_tokens": script.max_tokens,
            "temperature": script.temperature,
            "stream": True,
            "stream_options": {"include_usage": True},
        } | self._provider.body
        if body.get("max_completion_tokens"):
            body["max_completion_tokens"] = script.max_tokens
        body = {key: value for key, value in body.items() if value is not None}
        try:
            async with (
                asyncio.timeout(script.timeout_ms / 1000) as first_word,
                self._client.sse("chat/completions", method="POST", json=body) as source,
            ):
                if not source.response.is_success:
                    raise await self._refusal(source.response)
                reading = _Reading(script.max_tokens)
                async for event in source:
                    if event.data.strip() == "[DONE]":
                        reading.finished = True
                        break
                    if text := reading.take(json.loads(event.data)):
                        first_word.reschedule(None)
                        yield Piece(text=text)
                    if reading.room <= 0:
                        break
                last = reading.last()
        except TimeoutError:
            raise ForbocError("provider_slow", "The speech provider was late.", _LATER) from None
        except (httpx2.HTTPError, ValueError, LookupError, TypeError, AttributeError) as error:
            self._note(f"{type(error).__name__}: {error}")
            cause = "The speech provider could not be reached, or broke off."
            raise ForbocError("provider_failed", cause, _LATER) from None
        yield last

    async def close(self) -> None:
        """Close the connections."""
        await self._client.aclose()

    async def _refusal(self, response: httpx2.Response) -> ForbocError:
        said = await anext(response.aiter_text(), "")
        self._note(f"{response.status_code} {said}")
        cause = f"The speech provider answered {response.status_code}."
        wait = response.headers.get("Retry-After", "")
        seconds = int(wait) if wait.isdecimal() and len(wait) < 6 else 0
        if response.status_code == 429:
            return Refusal("provider_busy", cause, _LATER, seconds)
        return Refusal("provider_failed", cause, "See the server's log.", seconds)

    def _note(self, text: str) -> None:
        key = self._provider.key
        _log.warning("Speech failed: %r", (text.replace(key, "<key>") if key else text)[:400])


class _Reading:
    """One reply's chunks. Where the provider counts no tokens, each chunk is taken for one."""

    def __init__(self, tokens: int) -> None:
        self.room = tokens * _CHARS_A_TOKEN
        self._most = tokens
        self.finished = False
        self._chunks = 0
        self._usage: dict[str, Any] = {}

    def take(self, chunk: dict[str, Any]) -> str:
        if chunk.get("error"):
            raise ValueError(chunk["error"])
        self._usage = chunk.get("usage") or self._usage
        choice = (chunk.get("choices") or [{}])[0]
        text = clean((choice.get("delta") or {}).get("content") or "")[: self.room]
        if text and self._chunks == self._most:
            self.room, text = 0, ""
        self.room -= len(text)
        self._chunks += bool(text)
        self.finished |= bool(choice.get("finish_reason")) or self.room <= 0
        return text

    def last(self) -> Piece:
        if not (self.finished and self._chunks):
            raise ValueError("the stream ended early, or had no text")
        return Piece(
            done=True,
            tokens=int(self._usage.get("completion_tokens") or self._chunks),
            prompt_tokens=int(self._usage.get("prompt_tokens") or 0),
        )
