"""The core inside Godot's own process. addons/forbocai/native calls `ask`, from any thread."""

import logging
import signal
import threading
from contextlib import suppress
from queue import Empty, SimpleQueue

_log = logging.getLogger(__name__)
# A thread cannot be killed. One that has not ended by then is left behind.
_PATIENCE_SECONDS = 10


class _Core:
    """One run of the core, with a queue for each direction. An empty line is the end."""

    def __init__(self, role: str) -> None:
        self.complaint = ""
        self.inbox: SimpleQueue[bytes] = SimpleQueue()
        self.outbox: SimpleQueue[bytes] = SimpleQueue()
        self._killed = False
        self._thread = threading.Thread(target=self._run, args=(role,), daemon=True)
        self._thread.start()

    def readline(self, _limit: int, /) -> bytes:
        return self.inbox.get()

    def write(self, line: bytes, /) -> None:
        if not self._killed:
            self.outbox.put(line)

    def flush(self) -> None:
        pass

    def kill(self) -> None:
        self._killed = True
        with suppress(Empty):
            while True:
                self.inbox.get_nowait()
        self.inbox.put(b"")
        self._thread.join(_PATIENCE_SECONDS)
        self.outbox.put(b"")

    def _run(self, role: str) -> None:
        try:
            # Here, as Godot's threads may have too little stack for the imports.
            import psutil

            from .serving import serve

            serve(role, self, self, psutil.Process()).free_models()
        except Exception as error:
            _log.exception("The core stopped")
            self.complaint = f"{type(error).__name__}: {error}"
        finally:
            self.outbox.put(b"")


_cores: dict[str, _Core] = {}


def ask(verb: str, name: str, text: str) -> str:
    """Do as `verb` says to the core called `name`. Only `receive` and `forget` give an answer."""
    match verb:
        case "open":
            # Importing signal takes Ctrl-C from the game.
            if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
                signal.signal(signal.SIGINT, signal.SIG_DFL)
        case "start":
            _cores[name] = _Core(text)
        case "send":
            _cores[name].inbox.put(text.encode())
        case "receive":
            return _cores[name].outbox.get().decode()
        case "kill" if core := _cores.get(name):
            core.kill()
        case "forget":
            return _cores.pop(name).complaint
    return ""
