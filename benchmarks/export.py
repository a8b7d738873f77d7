"""Export a game from a Linux release zip, and compare its two hosts. See README.md."""

import argparse
import os
import statistics
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[1]
sys.path += [str(ROOT / "scripts"), str(ROOT / "tests")]

from exporting import Play, Project  # noqa: E402
from preparation import godot  # noqa: E402

_CASES = {
    "child_process": {"runtime/host": "child_process"},
    "in_process": {"runtime/host": "in_process"},
    "child_process, Legacy Rules": {"model": ""},
}


def _megabytes(*folders: Path) -> float:
    files = [file for folder in folders for file in folder.rglob("*") if file.is_file()]
    return sum(file.stat().st_size for file in files) / 1e6


def _evict(folder: Path) -> None:
    """Make the next start read the game from the disk."""
    os.sync()
    for path in filter(Path.is_file, folder.rglob("*")):
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def _play(game: Path, home: Path, settings: dict[str, str]) -> tuple[float, float]:
    """Return the seconds from launch to the first word, and each process's peak MB added up."""
    began, peaks = time.time(), {}
    play = Play([game], home, "Hello", "Tell me of the town", "Who rules here?", **settings)
    while play.process.poll() is None:
        with suppress(psutil.Error, OSError):
            process = psutil.Process(play.process.pid)
            for each in (process, *process.children()):
                status = Path(f"/proc/{each.pid}/status").read_text(encoding="utf-8")
                if "VmHWM:" in status:
                    peaks[each.pid] = int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
        time.sleep(0.2)
    found = play.result()
    if found["failures"] or any(reply[2] for reply in found["replies"]):
        sys.exit(f"The game did not play as it should: {found}")
    return found["first_word"] - began, sum(peaks.values())


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path)
    parser.add_argument("--model", default="smollm2-360m")
    parser.add_argument("--rounds", type=int, default=5)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        folder, program = Path(work), godot.ensure()
        project = Project(folder / "project", program, godot.release_template(program))
        project.create(given.archive).configure(f'model="{given.model}"\nlimits/timeout_ms=60000')
        out = folder / "out"
        project.export(out).check_returncode()
        print(f"zip {given.archive.stat().st_size / 1e6:.0f} MB, game {_megabytes(out):.0f} MB")
        for part in sorted(out.glob("forboc/*/*")):
            print(f"  {part.name} {_megabytes(part):.0f} MB")
        rows: dict[str, list[tuple[float, float, float]]] = {name: [] for name in _CASES}
        for _ in range(given.rounds):
            for name, settings in _CASES.items():
                _evict(out)
                cold, warm = (
                    _play(out / "game.x86_64", Path(tempfile.mkdtemp(dir=work)), settings)
                    for _ in range(2)
                )
                rows[name].append((cold[0], warm[0], max(cold[1], warm[1])))
    print(f"{'medians':28} {'cold s':>8} {'warm s':>8} {'peak MB':>8}")
    for name, runs in rows.items():
        medians = map(statistics.median, zip(*runs, strict=True))
        print(f"{name:28}", *(f"{value:8.2f}" for value in medians))


if __name__ == "__main__":
    main()
