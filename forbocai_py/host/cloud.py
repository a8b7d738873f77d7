"""Connect a game to the Cloud Brain that its settings name."""

from typing import TYPE_CHECKING

from ..protocol.errors import ForbocError
from .rpc import Params, Server

if TYPE_CHECKING:
    from ..cloud.client import Cloud


def connect(server: Server, settings: Params | None) -> "Cloud | None":
    """Without `settings`, nothing is imported or opened. Bad ones leave the game as it shipped."""
    if not settings:
        return None

    def changed(service: str, status: str, message: str) -> None:
        server.notify("cloud", service=service, status=status, message=message)

    try:
        from ..cloud.client import Cloud

        cloud = Cloud(
            settings["apiUrl"],
            settings["apiKey"],
            timeout_ms=settings["timeoutMs"],
            speech=settings["speech"],
            on_change=changed,
            _at_once=True,
        )
    except ModuleNotFoundError:
        cause = "This game was exported without the Cloud Brain."
        remedy = "Set forboc/cloud/api_url in the project settings, and export again."
        error = ForbocError("runtime_missing", cause, remedy)
    except ForbocError as refusal:
        error = refusal
    else:
        cloud.speech_consent = settings["consent"]
        return cloud
    server.notify("failed", code=error.code, message=error.message)
    changed(
        "laws", "unreachable" if error.code == "cloud_unreachable" else "refused", error.message
    )
    return None
