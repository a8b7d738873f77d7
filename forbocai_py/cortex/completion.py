"""The streamed result of `Cortex.complete`."""

from collections.abc import Iterator
from typing import Any

from ..protocol.errors import ForbocError, cancelled
from .job import Job

DEFAULT_FALLBACK = "..."


class Completion:
    """Iterate for the chunks as they come, or read `text` for the whole reply.

    A reply that fails, by timeout for example, has the text "..." and an `error` code.
    """

    def __init__(self, job: Job, schema: dict[str, Any] | None, owner: object) -> None:
        # A Cortex closes when it is dropped, so it is kept until its replies are.
        self._owner = owner
        self._job = job
        self._schema = schema
        self._failure: ForbocError | None = None
        self._seen: list[str] = []
        self._source = self._stream()

    def __iter__(self) -> Iterator[str]:
        yield from list(self._seen)
        for chunk in self._source:
            self._seen.append(chunk)
            yield chunk

    @property
    def text(self) -> str:
        """The whole reply. Waits for it."""
        text = "".join(self)
        return DEFAULT_FALLBACK if self._failure and self._failure.code != "cancelled" else text

    @property
    def error(self) -> str | None:
        """The code of what went wrong, or None. Waits for the reply."""
        self._seen.extend(self._source)
        return self._failure.code if self._failure else None

    @property
    def error_message(self) -> str:
        """The cause and the remedy, if the reply failed."""
        return self._failure.message if self.error and self._failure else ""

    def cancel(self) -> None:
        """Stop generating. `text` keeps what has come so far."""
        self._job.finish(cancelled())

    def _stream(self) -> Iterator[str]:
        yield from self._job.chunks()
        self._failure = self._job.error
        if self._schema is not None and not self._failure:
            from .schema import check_output

            try:
                check_output(self._job.text, self._schema)
            except ForbocError as error:
                self._failure = error
        if self._failure and self._failure.code != "cancelled" and not self._job.text:
            yield DEFAULT_FALLBACK
