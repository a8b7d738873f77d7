"""The public Cloud: a game's line to its Cloud Brain."""

import weakref
from typing import Annotated, Self

from pydantic import Field

from ..protocol.base import Model
from ..protocol.errors import ForbocError
from .contract import PUBLISH_PREFIX
from .directory import Directory
from .health import Health, OnChange, Service, Status, relayed
from .laws import PublishedLaws
from .link import Link
from .speech import CloudSpeech, Speakers


class _Options(Model):
    api_url: str
    api_key: str
    timeout_ms: Annotated[float, Field(gt=0)]
    speech: Speakers


class Cloud:
    """Give it to `Agent.create`. Making one starts to connect, and waits for nothing.

    A turn waits `timeout_ms` for published laws. `speech` says whose lines the server words, once
    `speech_consent` is set. `on_change` is called in order, on a thread of its own.
    """

    def __init__(
        self,
        api_url: str,
        api_key: str,
        *,
        timeout_ms: float = 400,
        speech: Speakers = "off",
        on_change: OnChange | None = None,
        _at_once: bool = False,
    ) -> None:
        _Options(api_url=api_url, api_key=api_key, timeout_ms=timeout_ms, speech=speech)
        if api_key.strip().startswith(PUBLISH_PREFIX):
            cause = "A game must not hold the publish key, as players could read it."
            raise ForbocError("invalid_key", cause, "Use the play key.")
        link = Link(api_url, api_key)
        self._close = weakref.finalize(self, link.close)
        # The core's own callback never waits, and must come before the turn's response.
        on_change = relayed(on_change) if on_change and not _at_once else on_change
        # Speech rests longer, as only a player's turn can try it again.
        laws, spoken = Health("laws", on_change, 1), Health("speech", on_change, 10)
        self._healths = {"laws": laws, "speech": spoken}
        directory = Directory(link, laws)
        self._laws = PublishedLaws(link, directory, laws, timeout_ms / 1000)
        self._speech = CloudSpeech(link, directory, spoken, speech)

    @property
    def speech_consent(self) -> bool:
        """Whether the player has agreed that prompts, with their words, may leave the device."""
        return self._speech.consent

    @speech_consent.setter
    def speech_consent(self, consent: bool) -> None:
        if not isinstance(consent, bool):
            raise ForbocError("invalid_input", "Consent is not a boolean.", "Pass True or False.")
        self._speech.allow(consent)

    def status(self, service: Service = "laws") -> Status:
        """Return how "laws" or "speech" last fared."""
        if service not in self._healths:
            cause = f"There is no service '{service}'."
            raise ForbocError("invalid_input", cause, "Use laws or speech.")
        return self._healths[service].status

    def close(self) -> None:
        """Close the connections. Agents go on with their own laws and the local model."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_details: object) -> None:
        self.close()
