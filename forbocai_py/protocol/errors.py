"""The one exception that the core raises."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager


class ForbocError(Exception):
    """A failure with a stable `code`, its `cause` and the `remedy`."""

    def __init__(self, code: str, cause: str, remedy: str) -> None:
        super().__init__(code, cause, remedy)
        self.code = code
        self.cause = cause
        self.remedy = remedy

    @property
    def message(self) -> str:
        """The cause followed by the remedy."""
        return f"{self.cause} {self.remedy}"

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


def disk_full(place: object) -> ForbocError:
    """Return the error for a write to `place` that found no room."""
    return ForbocError(
        "disk_full", f"There is no room left to write {place}.", "Free some space and try again."
    )


def closed() -> ForbocError:
    """Return the error for a call to a Cortex, World or Agent that was closed."""
    return ForbocError("closed", "This object has been closed.", "Make a new one.")


def cancelled() -> ForbocError:
    """Return the error for a call that its caller stopped."""
    return ForbocError("cancelled", "The call was cancelled.", "Nothing needs doing.")


def runtime_missing(cause: str) -> ForbocError:
    """Return the error for a part of the installation that does not load."""
    remedy = "Verify the game's files, or install ForbocAI again."
    return ForbocError("runtime_missing", cause, remedy)


def internal_error(error: BaseException) -> ForbocError:
    """Return the error for a fault of our own, or of the installation."""
    if isinstance(error, ImportError):
        return runtime_missing(f"A part of the runtime could not be loaded: {error}.")
    return ForbocError(
        "internal_error",
        f"The core failed unexpectedly ({type(error).__name__}: {error}).",
        "Please report it, with the core's log.",
    )


@contextmanager
def file_errors(place: object) -> Iterator[None]:
    """Turn the operating system's complaints about `place` into a `ForbocError`."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise disk_full(place) from error
        raise ForbocError(
            "file_error",
            f"Cannot use {place}: {error.strerror or error}.",
            "Check the path and its permissions.",
        ) from error


@contextmanager
def network_settings(code: str) -> Iterator[None]:
    """Around the making of an HTTP client, which reads the machine's proxy and certificates."""
    try:
        yield
    except (ImportError, ValueError, OSError) as error:
        cause = f"This machine's proxy or certificates cannot be used ({type(error).__name__})."
        remedy = "Check ALL_PROXY, HTTPS_PROXY and SSL_CERT_FILE. A SOCKS proxy is not supported."
        raise ForbocError(code, cause, remedy) from None
