"""What `forbocai doctor` looks at. A check returns its finding, or raises a `ForbocError`."""

import platform
import shutil
import tempfile
import time
from contextlib import closing

from ..cortex import catalogue, machine, native
from ..cortex.cortex import Cortex
from ..cortex.threads import default_threads
from ..memory.database import Database
from ..protocol.errors import ForbocError, file_errors
from ..tooling.godot import find_godot
from .output import size

_PATIENCE_SECONDS = 60
# The weights aside: the context, the embedding model and Python.
_WORKING_MEMORY = 300_000_000


def python() -> str:
    """Name the interpreter. An older one than we need could not have installed us."""
    return f"{platform.python_version()} on {platform.system()}"


def cpu() -> str:
    """Check the processor's instructions."""
    machine.require_baseline_cpu()
    return f"{platform.machine()}, threads for the model: {default_threads()}"


def memory() -> str:
    """Check that the default model would fit."""
    entry = catalogue.ENTRIES[catalogue.DEFAULT_MODEL]
    machine.require_memory(entry.size + _WORKING_MEMORY, entry.name)
    return f"{size(machine.available_memory())} free"


def llama_cpp() -> str:
    """Load llama.cpp."""
    return f"llama-cpp-python {native.api().__version__}"


def sqlite() -> str:
    """Make a game's database in memory, which needs both extensions."""
    with closing(Database(None)) as database, database.alone() as connection:
        release, vectors = connection.execute("SELECT sqlite_version(), vec_version()").get
    return f"{release} with sqlite-vec {vectors} and FTS5"


def cache() -> str:
    """Check that the models still to be downloaded have somewhere to go."""
    folder = catalogue.models_folder().absolute()
    with file_errors(folder):
        existing = next(path for path in (folder, *folder.parents) if path.exists())
        free = shutil.disk_usage(existing).free
        if missing := _missing_defaults():
            tempfile.TemporaryFile(dir=existing).close()
    # Conversion holds the download, a copy as large and the finished model at once.
    needed = sum(2 * entry.download_size + entry.size for entry in missing)
    if needed > free:
        raise ForbocError(
            "disk_full",
            f"{folder} has {size(free)} free, and preparing the models needs {size(needed)}.",
            "Free some space, or set FORBOCAI_CACHE to a folder on another disk.",
        )
    return f"{folder}, {size(free)} free"


def models() -> str:
    """Check that a game with the default models would start offline."""
    cached = ", ".join(entry.name for entry in _cached()) or "none"
    if missing := [entry.name for entry in _missing_defaults()]:
        raise ForbocError(
            "model_not_cached",
            f"Cached: {cached}. The first run will download {' and '.join(missing)}.",
            f"To do it now, run: forbocai models --download {' --download '.join(missing)}",
        )
    return cached


def godot() -> str:
    """Say which Godot would be used."""
    program, version = find_godot()
    return f"{version[0]}.{version[1]} at {program}"


def generation() -> str | None:
    """Have the smallest cached model speak. Gives None if there is none."""
    cached = _cached()
    speakers = [entry for entry in cached if "chat" in entry.capabilities]
    if not speakers:
        return None
    entry = min(speakers, key=lambda speaker: speaker.size)
    embedding = next((str(e.path) for e in cached if "embeddings" in e.capabilities), None)
    timeout_ms = _PATIENCE_SECONDS * 1000
    with Cortex.init(entry.path, embedding_model=embedding, timeout_ms=timeout_ms) as cortex:
        began = time.monotonic()
        reply = cortex.complete("Greet a traveller.", max_tokens=8, temperature=0)
        if reply.error:
            raise ForbocError(reply.error, f"{entry.name} did not answer.", reply.error_message)
        seconds = time.monotonic() - began
        return f'{entry.name} said "{" ".join(reply.text.split())}" in {seconds:.1f} s'


def _cached() -> list[catalogue.Entry]:
    return [entry for entry in catalogue.ENTRIES.values() if entry.info().cached]


def _missing_defaults() -> list[catalogue.Entry]:
    names = (catalogue.DEFAULT_MODEL, catalogue.DEFAULT_EMBEDDING_MODEL)
    return [entry for name in names if (entry := catalogue.ENTRIES[name]) not in _cached()]
