"""The models page: list, download, delete and time the models."""

import threading
from contextlib import suppress
from dataclasses import asdict

from ...cortex import catalogue, library
from ...cortex.runtime import Settings
from ...cortex.speed import survey
from ...protocol.errors import ForbocError, cancelled
from ..rpc import Later, Params, Server
from .shelf import Shelf


class Downloads:
    """Each method takes a message's parameters."""

    def __init__(self, server: Server, shelf: Shelf) -> None:
        self._server = server
        self._shelf = shelf
        self._stops: dict[str, threading.Event] = {}

    def models(self, params: Params) -> object:
        """List the catalogue, and say whether the project's own choices are on this machine."""
        chosen = {key: {"cached": False} for key in ("model", "largerModel")}
        for key in chosen:
            with suppress(ForbocError):
                folder = library.cached_file(params["models"][key]).parent
                chosen[key] = {"cached": True, "ownFile": folder != catalogue.models_folder()}
        listed = [entry.info().to_dict() for entry in catalogue.ENTRIES.values()]
        return {"models": listed, "chosen": chosen}

    def download(self, params: Params) -> Later:
        stop = self._stops[params["name"]] = threading.Event()

        def progress(step: library.Progress) -> None:
            if stop.is_set():
                raise cancelled()
            self._server.notify("progress", **asdict(step))

        return Later(lambda: str(library.model_file(params["name"], progress)))

    def stop_download(self, params: Params) -> None:
        if stop := self._stops.get(params["name"]):
            stop.set()

    def stop_all(self) -> None:
        for stop in self._stops.values():
            stop.set()

    def delete_model(self, params: Params) -> Later:
        def work() -> None:
            self._shelf.unload()
            library.delete(params["name"])

        return Later(work)

    def speed_test(self, params: Params) -> Later:
        def work() -> object:
            self._shelf.unload()
            settings = Settings._of(params["models"]["settings"])
            speeds = survey(settings, lambda name: self._server.notify("timing", model=name))
            return [speed.to_dict() for speed in speeds]

        return Later(work)
