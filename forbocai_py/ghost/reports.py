"""Write runs as JSON and JUnit, keep their screenshots, and read JSON back."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

from ..protocol.errors import ForbocError, file_errors
from ..protocol.files import replacing
from ..tooling.junit import write_suite
from .playing import Played
from .results import FORMAT, Batch, Run

_MOST_BYTES = 512 * 2**20


def write_json(path: Path, result: Run | Batch) -> None:
    """Write all of `result`."""
    with replacing(path) as file:
        file.write(json.dumps(result.to_dict(), ensure_ascii=False).encode(errors="replace"))


def read_json(path: Path) -> Batch:
    """Read a batch, or a single run as a batch of one."""
    remedy = "Give a file that `forbocai ghost` wrote with --json."
    with file_errors(path):
        if path.stat().st_size > _MOST_BYTES:
            raise ForbocError("invalid_report", f"{path} is over 512 MB.", "Split the batch.")
        content = path.read_bytes()
    try:
        fields = json.loads(content)
        if fields["format"] <= FORMAT:
            return Batch._of(fields) if "runs" in fields else Batch(runs=[Run._of(fields)])
    except (ValueError, TypeError, KeyError, RecursionError, ForbocError):
        raise ForbocError("invalid_report", f"{path} is not a whole report.", remedy) from None
    raise ForbocError("invalid_report", f"{path} is from a newer release.", "Update ForbocAI.")


def write_junit(path: Path, batch: Batch) -> None:
    """Write a test for each run. Findings are its failure, and not being played is its error."""
    tests = []
    for run in batch.runs:
        name = f"{run.plan.goal}, seed {run.plan.seed}"
        seconds = str(run.wall_seconds)
        test = ElementTree.Element("testcase", classname=run.plan.level, name=name, time=seconds)
        if run.error:
            error = ElementTree.SubElement(test, "error", type=run.error, message=run.error_message)
            error.text = run.log
        elif run.findings or not run.completed:
            lines = [f"{f.kind} at {f.position}: {f.message}" for f in run.findings] + run.notes
            summary = lines[0] if lines else run.outcome
            ElementTree.SubElement(test, "failure", message=summary).text = "\n".join(lines)
        tests.append(test)
    write_suite(path, "forbocai ghost", tests)


def with_screenshots(played: Played, folder: Path) -> Run:
    """Write a run's screenshots into `folder`, and return it with their paths."""
    run, shots = played
    findings = list(run.findings)
    stem = re.sub(r"\W+", "-", run.plan.level.removeprefix("res://").rpartition(".")[0])[-80:]
    for index, picture in shots.items():
        path = folder.absolute() / f"{stem}-{run.plan.seed}-{run.digest[:6]}-{index + 1}.png"
        with file_errors(folder):
            if not folder.exists():
                folder.mkdir(parents=True, exist_ok=True)
                # Godot would import them, and ship them with the game.
                (folder / ".gdignore").touch()
        with replacing(path) as file:
            file.write(picture)
        findings[index] = findings[index].model_copy(update={"screenshot": str(path)})
    return run.model_copy(update={"findings": findings})
