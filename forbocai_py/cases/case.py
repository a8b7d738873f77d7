"""A regression case, and its file."""

import hashlib
import json
import unicodedata
from pathlib import Path, PurePosixPath
from typing import Annotated, ClassVar

from pydantic import Field

from ..protocol import limits, words
from ..protocol.base import Data, Model, Name, Text
from ..protocol.definitions import Several
from ..protocol.errors import ForbocError, file_errors

FOLDER = "forboc_cases"
_FORMAT = 1
_SITUATION = ("scene", "node", "line", "earlier", "state", "context")
_SLUG_CHARS = 40
_Line = Annotated[str, Field(pattern=r"\S", max_length=limits.LINE_CHARS)]


class Case(Model):
    """What the agent at `node` in `scene` must decide when it hears `line`.

    `earlier` are the lines that left a question open, and `state` is the state just before `line`.
    With a refusal's `reason`, `action` and `payload` are those of the refused request, or of what
    the agent does instead.
    """

    _error_code: ClassVar[str] = "invalid_case"

    scene: Annotated[Text, Field(pattern=r"^(res|uid)://.")]
    node: Annotated[Text, Field(min_length=1)] = "."
    line: _Line
    earlier: Several[_Line] = Field(default_factory=list)
    state: Data = Field(default_factory=dict)
    context: Data = Field(default_factory=dict)
    action: Name
    payload: Data = Field(default_factory=dict)
    reason: Text | None = None


def keep(project: Path, case: Case) -> Path:
    """Write `case` into the project, in place of any case of the same situation."""
    fields = {
        key: json.loads(json.dumps(value, sort_keys=True)) for key, value in case.to_dict().items()
    }
    # Godot's own JSON turns 3 into 3.0, which is still the same situation.
    situation = json.loads(json.dumps([fields[key] for key in _SITUATION]), parse_int=float)
    mark = hashlib.sha256(json.dumps(situation).encode()).hexdigest()[:8]
    name = "-".join(filter(None, [_slug(PurePosixPath(case.scene).stem), _slug(case.line), mark]))
    path = project / FOLDER / f"{name}.json"
    text = json.dumps({"format": _FORMAT, **fields}, indent=2, ensure_ascii=False) + "\n"
    with file_errors(path):
        path.parent.mkdir(exist_ok=True)
        # Godot would otherwise export the cases with the game.
        (path.parent / ".gdignore").touch()
        draft = path.with_suffix(".tmp")
        try:
            draft.write_text(text, encoding="utf-8", newline="\n")
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    return path


def case_files(project: Path) -> list[Path]:
    """Return the project's case files, those in subfolders included."""
    return sorted((project / FOLDER).rglob("*.json"))


def read_case(path: Path) -> Case:
    """Return the case in `path`, or raise a `ForbocError` that says what is wrong with it."""
    with file_errors(path), path.open("rb") as file:
        content = file.read(limits.MESSAGE_BYTES + 1)
    if len(content) > limits.MESSAGE_BYTES:
        raise _damaged(f"it is over {limits.MESSAGE_BYTES >> 20} MB")
    try:
        fields = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise _damaged(f"it is not valid JSON: {error}") from None
    version = fields.pop("format", None) if isinstance(fields, dict) else None
    if isinstance(version, int | float) and version > _FORMAT:
        cause = f"The case has format {version}, and this release reads {_FORMAT}."
        raise ForbocError("invalid_case", cause, "Update ForbocAI.")
    if version != _FORMAT:
        raise _damaged(f'it has no "format": {_FORMAT}')
    return Case._of(fields)


def _damaged(cause: str) -> ForbocError:
    return ForbocError(
        "invalid_case", f"The case file is damaged ({cause}).", "Correct it, or keep it again."
    )


def _slug(text: str) -> str:
    """Only ASCII, as file systems disagree on how other letters are spelt."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", errors="ignore").decode()
    return "_".join(words.words(plain.replace("'", "")))[:_SLUG_CHARS].rstrip("_")
