"""One game's core: its start, its models, its saves, and the table of methods."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import psutil

from ..cortex.cortex import Cortex
from ..cortex.runtime import Runtime, Settings
from ..cortex.threads import spare_a_core
from ..cortex.usage import Usage
from ..memory import saves
from ..protocol.errors import ForbocError
from ..world import World
from .agents import Agents
from .cloud import connect
from .definitions import standing
from .loader import Loader
from .rpc import Later, Methods, Params, Server, require_protocol
from .runs import Run
from .souls import Souls

_AGENT_METHODS = (
    *("attach", "detach", "hold", "anticipate", "set_state", "remember", "recall"),
    *("suggestions", "validate", "turn", "commit", "settle", "cancel", "override"),
    *("state", "memories", "revise", "forget", "rumour"),
)
_SOUL_METHODS = ("export_soul", "inspect_soul", "read_soul", "take_soul")
_OWN_METHODS = (
    *("ping", "list_models", "complete", "limit", "consent", "switch_model"),
    *("new_game", "save", "load", "delete", "economy"),
)
# The ids that agent_ids.gd gives to spawned copies. No later node can have one.
_COPIES = "*#@*"
_COMPLETION_OPTIONS = frozenset(
    {
        "system",
        "schema",
        "max_tokens",
        "timeout_ms",
        "deadline_ms",
        "temperature",
        "seed",
        "priority",
    }
)


class Session:
    """Nothing but `start` works until `start` has."""

    _world: World
    _cortex: Cortex
    _agents: Agents
    _souls: Souls
    _loader: Loader

    def __init__(self, server: Server, game: psutil.Process) -> None:
        self._server = server
        self._game = game
        self._run = Run(game)
        self._saving = ThreadPoolExecutor(1, "forboc-saving")
        self._unstarted: ForbocError | None = ForbocError(
            "not_started", "The core has not been started.", "Send start first."
        )

    def methods(self) -> Methods:
        """Return what the game may call."""

        def started(name: str) -> Callable[[Params], object]:
            def call(params: Params) -> object:
                if self._unstarted:
                    raise self._unstarted.with_traceback(None)
                if "now" in params and params["now"] != self._world.game_time:
                    # On a full disk the clock still moves, and the call's own write reports it.
                    with suppress(ForbocError):
                        self._world.game_time = params["now"]
                owner = self._souls if name in _SOUL_METHODS else self._agents
                return getattr(self if name in _OWN_METHODS else owner, name)(params)

            return call

        names = (*_OWN_METHODS, *_AGENT_METHODS, *_SOUL_METHODS)
        return {"start": self.start} | {name: started(name) for name in names}

    def close(self) -> None:
        """Finish the saves and Souls that were begun, and close the database."""
        with self._server.working():
            self._saving.shutdown()
            self._server.finish()
            if not self._unstarted:
                with suppress(ForbocError):
                    self._agents.commits.settle()
                with suppress(ForbocError):
                    self._world.close()
        self._run.release()
        self._server.notify("written")
        if not self._unstarted and self._cloud:
            self._cloud.close()

    def free_models(self) -> None:
        """End the threads, and free the models."""
        if not self._unstarted:
            self._loader.close()
            self._agents.close()

    def start(self, params: Params) -> object:
        """Open the working database, and begin to load the models."""
        require_protocol(params)
        runtime = Runtime(Settings._of(params["settings"]))
        if not runtime.settings.threads:
            spare_a_core(self._game)
        runtime.meter.resume(Usage._of(params["usage"]))
        with self._server.working():
            self._world, database = self._open_world(params)
        self._cortex = Cortex(runtime)
        self._cloud = connect(self._server, params.get("cloud"))
        self._agents = Agents(
            self._server, self._world, runtime, self._cloud, traced=params["traced"]
        )
        runtime.meter.settled = self._agents.report_usage
        self._souls = Souls(self._server, self._world, runtime, self._agents._mind)
        self._unstarted = None
        self._loader = Loader(self._server, runtime, params["fetching"], self._agents.prepare_all)
        self._loader.start(params["model"], params["embeddingModel"], params.get("largerModel", ""))
        return {"database": database, "gameTime": self._clock()}

    def ping(self, _params: Params) -> object:
        return {}

    def list_models(self, _params: Params) -> object:
        return [model.to_dict() for model in Cortex.list_models()]

    def limit(self, params: Params) -> None:
        self._cortex.token_limit = params["tokens"]
        self._cortex.credit_limit = params.get("credits")

    def consent(self, params: Params) -> None:
        if self._cloud:
            self._cloud.speech_consent = params["given"]

    def switch_model(self, params: Params) -> None:
        self._loader.switch(params["model"])

    def complete(self, params: Params) -> Later:
        options = params["options"]
        if unknown := options.keys() - _COMPLETION_OPTIONS:
            known = ", ".join(sorted(_COMPLETION_OPTIONS))
            raise ForbocError(
                "invalid_input", f"There is no option '{min(unknown)}'.", f"Use {known}."
            )

        def work() -> object:
            completion = self._cortex.complete(params["prompt"], **options)
            for chunk in completion:
                self._server.notify("words", turn=params["turn"], text=chunk)
            self._agents.report_usage("")
            error = completion.error
            return {
                "text": completion.text,
                "error": error,
                "errorMessage": completion.error_message,
            }

        return Later(work)

    def economy(self, params: Params) -> Later:
        def work() -> object:
            from .economy import economy

            return economy(params)

        return Later(work)

    def new_game(self, _params: Params) -> object:
        return self._replace(self._world.new_game)

    def save(self, params: Params) -> Later:
        """The save has what came before this request. Turns go on while it is written."""
        self._agents.commits.settle()
        if not self._world._database.first_time(params["key"]):
            # Later calls may have been stored since.
            raise ForbocError("core_died", "The core stopped while it saved.", "Save again.")
        path, moment = Path(params["path"]), self._world._moment()

        def write() -> object:
            with closing(moment):
                saves.write_slot(moment, path)
            return {}

        return Later(self._saving.submit(write).result)

    def load(self, params: Params) -> object:
        def load() -> None:
            self._world._replace(saves.opened(Path(params["path"]), params["path"]), 0.0)
            self._world._drop_absent(_COPIES)

        return self._replace(load)

    def delete(self, params: Params) -> object:
        self._world.delete_agent(params["agent"])
        self._agents.commits.drop(params["agent"])
        mind = self._world._minds.get(params["agent"])
        return {"agents": {mind.spec.id: standing(mind)} if mind else {}}

    def _clock(self) -> float:
        """A game's clock starts at zero."""
        self._world._game_time = self._world._game_time or 0.0
        return self._world.game_time

    def _replace(self, replace: Callable[[], None]) -> object:
        with self._server.working():
            # It may load a save that is still being written.
            self._saving.submit(lambda: None).result()
            replace()
            self._agents.commits.drop()
        self._agents.prepare_all()
        agents = {agent_id: standing(mind) for agent_id, mind in self._world._minds.items()}
        return {"agents": agents, "gameTime": self._clock()}

    def _open_world(self, params: Params) -> tuple[World, str]:
        """If the disk cannot be used, the game goes on with a world that is not kept."""
        day_length = params["dayLength"]
        try:
            if params["database"]:
                self._run.claim(Path(params["database"]).parent)
                return World(params["database"], day_length=day_length), params["database"]
            path, problem = self._run.begin(Path(params["home"]), params["autosave"])
            if problem:
                self._report(problem)
            world = World(path, day_length=day_length)
            world._drop_passing_agents()
            world._drop_absent(_COPIES)
            return world, str(path)
        except ForbocError as error:
            world = World(day_length=day_length)
            self._report(error)
            return world, ""

    def _report(self, error: ForbocError) -> None:
        self._server.notify("failed", code=error.code, message=error.message)
