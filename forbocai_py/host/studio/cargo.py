"""Gather the models that an export takes with it."""

import shutil
from pathlib import Path

from ...cortex import catalogue, library
from ...protocol.errors import ForbocError, file_errors

_NOTICE = """{file} is https://huggingface.co/{entry.repo},
converted to GGUF ({entry.quantisation}). It is under the {entry.licence} licence, whose text is in
the runtime's core/licences folder.
"""


def gather(
    model: str, larger: str, embedding_model: str, folder: Path, *, download: bool
) -> dict[str, str]:
    """Copy the models into `folder`, and return the file that each name now stands for.

    With `download`, a language model that the game can fetch for itself is left out. A game never
    fetches the `larger` one, so that always goes.
    """
    names = [embedding_model, "" if download and model and library.is_download(model) else model]
    # The Reader is built on the default embedding model, whichever one the game uses.
    names += [catalogue.DEFAULT_EMBEDDING_MODEL] if embedding_model else []
    names += [larger] if model else []
    files: dict[str, str] = {}
    for name in dict.fromkeys(filter(None, names)):
        if library.needs_fetching(name):
            remedy = "Download it in the Models tab of the ForbocAI dock, and export again."
            raise ForbocError("model_not_cached", f"The model {name} is not downloaded.", remedy)
        source = library.cached_file(name)
        file = source.name
        while file in files.values():
            file = f"language-{file}"
        files[name] = file
        with file_errors(folder):
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, folder / files[name])
            if entry := catalogue.entry_named(name):
                notice = _NOTICE.format(file=source.name, entry=entry)
                (folder / f"{entry.name}.txt").write_text(notice, encoding="utf-8")
    return files
