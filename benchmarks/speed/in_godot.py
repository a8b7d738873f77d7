"""The benchmarks that need a real game: frames, crowds and soaks."""

import itertools
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from preparation import godot
from preparation.common import ROOT

from forbocai_py.cortex.embedding import load_embedder
from forbocai_py.memory.database import Database
from forbocai_py.memory.record import Record

from .core import file_of

_PEOPLE = "Odo Ketta Brisa Jory Anselm Petra Wystan Lisbet Corwin Maud"
_DEEDS = "sold lost stole mended borrowed found burned buried painted promised"
_THINGS = "net barrel lantern rope knife boat cloak ledger anchor goat"
_PLACES = "pier market shrine inn gate yard reef mill well quay"


def play(scene: str, *arguments: str, world: Path | None = None) -> None:
    """Run a scene of this folder. It resumes `world` as its last run, and that file is used up."""
    with tempfile.TemporaryDirectory() as home:
        if world:
            last_run = Path(home, "godot/app_userdata/ForbocAI Demo/forboc/runs/last")
            last_run.mkdir(parents=True)
            world.replace(last_run / "world.db")
        command: list[str | Path] = [godot.ensure(), "--headless", "--no-header", "--path", ROOT]
        command += [f"res://benchmarks/{scene}.tscn", "--", *arguments]
        env = os.environ | {"XDG_DATA_HOME": home, "FORBOCAI_PYTHON": sys.executable}
        subprocess.run(command, env=env, check=True)


def crowds(sizes: list[int], scene: str = "crowd") -> None:
    """Play `scene` with crowds that have 1,000 memories a head, beside an elder with 10,000."""
    parts = itertools.product(*map(str.split, (_PLACES, _PEOPLE, _DEEDS, _THINGS)))
    texts = [f"{who} {did} the {thing} near the {place}." for place, who, did, thing in parts]
    with closing(load_embedder(str(file_of()), lambda _step: None)) as embedder:
        # A thousand real vectors are shared out, as embedding them all would take minutes.
        vectors = itertools.cycle(embedder.embed_stock(texts[:1000]))
        memories = [(embedder.name, next(vectors).tobytes(), text) for text in texts]

    def rows(size: int) -> Iterator[tuple[str, str, bytes, str]]:
        """Agents take turns, so that each one's memories are spread over the file, as in play."""
        for first in range(0, 1000, 10):
            for number in range(size):
                yield from ((f"npc-{number}", *row) for row in memories[first : first + 10])
            yield from (("elder", *row) for row in memories[first * 10 : first * 10 + 100])

    for size in sizes:
        with tempfile.TemporaryDirectory() as work:
            path = Path(work, "world.db")
            with closing(Database(path)) as database, database.transaction() as connection:
                for name in ("elder", *(f"npc-{number}" for number in range(size))):
                    Record(database, name).create({}, persistent=True)
                connection.executemany(
                    "INSERT INTO memories (agent, embedder, embedding, text, type, importance,"
                    " timestamp, metadata) VALUES ((SELECT number FROM agents WHERE id = ?),"
                    " ?, ?, ?, 'experience', 0.5, 0, '{}')",
                    rows(size),
                )
            print(f"\n== {size:,} agents, {path.stat().st_size / 1e6:,.0f} MB ==", flush=True)
            play(scene, f"--agents={size}", world=path)
