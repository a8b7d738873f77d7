"""LoRA adapters, which change how the model speaks for one agent."""

from pathlib import Path
from typing import NamedTuple

from ..protocol.errors import ForbocError, file_errors
from ..protocol.files import WEIGHTS
from .catalogue import DEFAULT_MODEL, ENTRIES


class Adapter(NamedTuple):
    """A GGUF file, and the name of the model that it was trained for, if that is known."""

    path: Path
    base: str | None

    def require_base(self, model: str) -> None:
        """Refuse another model than the base. A file's name may go on with its quantisation."""
        if self.base and not f"{model}-".casefold().startswith(f"{self.base}-".casefold()):
            raise unusable(f"{self.path.name} was made for {self.base}, and the model is {model}.")


# Our own, which has the default model word lines from a script. training/README.md explains it.
SPEAKER = Adapter(WEIGHTS / "speaker-adapter.gguf", ENTRIES[DEFAULT_MODEL].path.stem)


def unusable(cause: str) -> ForbocError:
    """Return the reason that an agent speaks without its adapter."""
    return ForbocError("unusable_adapter", cause, "The agent speaks with the plain model.")


def find(folder: str, name: str, base: str | None) -> Adapter:
    """Return the adapter `name` in `folder`. The name is a stranger's, and never made a path."""
    if not folder:
        raise unusable("This game has not opted in to adapters.")
    with file_errors(folder):
        for file in Path(folder).glob("*.gguf"):
            if name in (file.name, file.stem):
                return Adapter(file, base)
    raise unusable(f"There is no adapter '{name}' in {folder}.")
