"""Turn a model's name, hub name or path into a GGUF file on this machine."""

import os
import re
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from ..protocol.errors import ForbocError, file_errors
from . import catalogue, native

_HUB_NAME = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?<!\.gguf)(?:/((?:\w[\w.-]*/)*\w[\w.-]*\.gguf))?")
_PREFERRED_FORMATS = ("q4_0", "q4_k_m", "q8_0")


@dataclass(frozen=True)
class Progress:
    """How far a model's `stage` has come: download (in bytes), convert or load."""

    model: str
    stage: str
    done: int = 0
    total: int = 0


OnProgress = Callable[[Progress], None]


def model_file(model: str | os.PathLike[str], progress: OnProgress) -> Path:
    """Return the GGUF file for `model`, fetching it if it is not cached."""
    target, fetch = _locate(model, progress)
    with file_errors(target):
        if not target.is_file():
            target.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(target.with_suffix(".lock")):
                if not target.is_file():
                    fetch()
    return target


def cached_file(model: str) -> Path:
    """Return the file for `model` without fetching anything."""
    target, _fetch = _locate(model, lambda _progress: None)
    if not os.path.isfile(target):  # noqa: PTH113 (Path.is_file raises if it may not look)
        raise ForbocError("model_not_cached", f"{model} is not downloaded yet.", "Download it.")
    return target


def is_download(model: str) -> bool:
    """Say whether `model` names something on the hub, as opposed to a file or nothing at all."""
    try:
        target, _fetch = _locate(model, lambda _progress: None)
    except ForbocError:
        return False
    return not os.path.isfile(model) and target.parent == catalogue.models_folder()  # noqa: PTH113


def needs_fetching(model: str) -> bool:
    """Say whether loading `model` would use the network."""
    return is_download(model) and not os.path.isfile(_locate(model, lambda _step: None)[0])  # noqa: PTH113


def delete(model: str) -> None:
    """Remove a fetched model. A user's own file is never removed."""
    target, _fetch = _locate(model, lambda _progress: None)
    if target.parent != catalogue.models_folder():
        raise ForbocError("invalid_input", f"{target} is not a download.", "Remove it yourself.")
    with file_errors(target):
        target.unlink(missing_ok=True)


def _locate(model: str | os.PathLike[str], progress: OnProgress) -> tuple[Path, Callable[[], None]]:
    """Return where `model` is kept, and what fetches it."""
    name = os.fspath(model)
    if entry := catalogue.entry_named(name):
        source = _Source(entry.name, entry.repo, entry.revision, progress)
        return entry.path, lambda: source.build(entry.path, entry.quantisation)
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path.expanduser raises on ~nobody)
    if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on an overlong name)
        return path, lambda: None
    hub_name = _HUB_NAME.fullmatch(name) if isinstance(model, str) else None
    if hub_name and not os.path.isdir(name.partition("/")[0]):  # noqa: PTH112
        target = catalogue.models_folder() / f"{name.replace('/', '--').removesuffix('.gguf')}.gguf"
        source = _Source(name, hub_name[1], "main", progress)
        return target, lambda: source.fetch(target, hub_name[2])
    known = ", ".join(info.name for info in catalogue.list_models())
    raise ForbocError(
        "model_not_found",
        f"There is no model named '{name}', and no such file.",
        f"Use one of {known}, the path of a GGUF file, or a hub name such as owner/repository.",
    )


@dataclass(frozen=True)
class _Source:
    """A hub repository. Downloading and converting are imported late: a turn needs neither."""

    name: str
    repo: str
    revision: str
    progress: OnProgress

    def fetch(self, target: Path, file: str | None) -> None:
        from .download import list_files

        files = [file] if file else list_files(self.repo)
        whole = [f for f in files if f.endswith(".gguf") and not re.search(r"mmproj|-of-\d", f)]
        if whole:
            preferred = [f for tag in _PREFERRED_FORMATS for f in whole if tag in f.lower()]
            self._download((preferred or whole)[0], target)
        elif "model.safetensors" in files:
            self.build(target, None)
        else:
            raise ForbocError(
                "unsupported_model",
                f"'{self.name}' has neither a single-file GGUF model nor model.safetensors.",
                "Name another repository, or give the path of a GGUF file.",
            )

    def build(self, target: Path, quantisation: str | None) -> None:
        from . import convert

        work = target.with_suffix(".work")
        work.mkdir(exist_ok=True)
        for file in convert.SETTINGS_FILES:
            self._download(file, work / file)
        with convert.layout_errors(self.repo):
            is_encoder = convert.check_convertible(work, self.repo) == "bert"
        self._download("model.safetensors", work / "model.safetensors")
        self.progress(Progress(self.name, "convert"))
        made = work / "full.gguf"
        with convert.layout_errors(self.repo):
            convert.convert(work, made)
        quantisation = quantisation or ("F16" if is_encoder else "Q4_0")
        if quantisation != "F16":
            made = native.quantise(made, work / "small.gguf", quantisation)
        made.replace(target)
        shutil.rmtree(work)

    def _download(self, file: str, target: Path) -> None:
        from .download import download

        reported = 0.0

        def report(done: int, total: int) -> None:
            nonlocal reported
            if not file.endswith(".json") and (done == total or time.monotonic() > reported + 0.2):
                reported = time.monotonic()
                self.progress(Progress(self.name, "download", done, total))

        download(self.repo, self.revision, file, target, report)
