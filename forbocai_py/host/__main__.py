"""Serve one game or editor over standard input and output, until it closes them or ends."""

import logging
import os
import signal
import sys
import threading
import time

import psutil

from .serving import serve


def _end_with(game: psutil.Process) -> None:
    """Another child of the game may hold our pipe open after the game has gone."""
    try:
        while game.is_running() and game.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    except psutil.NoSuchProcess:
        pass
    # Writes that had already arrived get a moment to finish.
    time.sleep(1)
    os._exit(0)


def main() -> None:
    """Run the core. The arguments are Godot's process id, and "game" or "editor"."""
    # Native code may print: only the protocol gets the real standard output.
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    logging.basicConfig(format="%(levelname)s %(name)s: %(message)s")
    # Ctrl-C in a terminal reaches the whole group. The game decides when the core ends.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    game = psutil.Process(int(sys.argv[1]))
    threading.Thread(target=_end_with, args=(game,), daemon=True).start()
    serve(sys.argv[2], sys.stdin.buffer, output, game)
    # A model may be in the middle of loading, which cannot be stopped.
    os._exit(0)


main()
