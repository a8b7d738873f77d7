"""What both hosts run."""

from typing import Protocol

import psutil

from .rpc import Methods, Server, Sink, Source
from .session import Session


class Service(Protocol):
    """A game's core, or the editor's."""

    def methods(self) -> Methods:
        """Return what may be called."""

    def close(self) -> None:
        """End pending turns, and finish writing."""

    def free_models(self) -> None:
        """End the threads and give back the memory, in a process that goes on."""


def serve(role: str, source: Source, sink: Sink, godot: psutil.Process) -> Service:
    """Serve a "game" or an "editor" until it is done, and return the closed service."""
    server = Server(sink)
    service: Service
    if role == "editor":
        from .studio.studio import Studio

        service = Studio(server)
    else:
        service = Session(server, godot)
    server.serve(source, service.methods())
    service.close()
    return service
