"""`forbocai cloud`: look after a Cloud Brain's games, and publish their laws."""

import json
import os
import time
import uuid
from contextlib import closing
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..protocol.errors import ForbocError, file_errors
from ..tooling.godot import chosen_godot, import_project, project_folder
from .output import show
from .serve import DATABASE, Database

if TYPE_CHECKING:
    from ..cloud.contract import Release
    from ..server.store import Store
    from ..tooling.publishing import Publisher

app = typer.Typer(
    help="Look after a Cloud Brain's games, and publish their laws.", no_args_is_help=True
)
_KEY_VARIABLE = "FORBOCAI_PUBLISH_KEY"
_FIRST_CREDITS = 100_000
_Name = Annotated[str, typer.Argument(metavar="GAME", help="The game's name.")]
_Url = Annotated[
    str, typer.Option("--url", metavar="URL", envvar="FORBOCAI_API_URL", help="The server.")
]


class _Role(StrEnum):
    PLAY = "play"
    PUBLISH = "publish"


def _store(database: Path, *, new: bool = False) -> "closing[Store]":
    from ..server.store import Store

    if not (new or database.exists()):
        remedy = "Give the server's file with --database."
        raise ForbocError("file_error", f"There is no database at {database}.", remedy)
    return closing(Store(database))


def _publisher(url: str) -> "Publisher":
    from ..tooling.publishing import Publisher

    if not url.strip():
        raise ForbocError("invalid_input", "No server is named.", "Give its address with --url.")
    if not (key := os.getenv(_KEY_VARIABLE, "")):
        remedy = "Put the game's publish key in that environment variable."
        raise ForbocError("invalid_key", f"{_KEY_VARIABLE} is not set.", remedy)
    return Publisher(url, key)


@app.command("add-game")
def add_game(
    name: _Name,
    credits: Annotated[
        int | None,
        typer.Option(
            min=0, metavar="N", help=f"What it may spend. By default, {_FIRST_CREDITS:,}."
        ),
    ] = None,
    unlimited: Annotated[
        bool, typer.Option("--unlimited", help="Count its calls, and never refuse one.")
    ] = False,
    database: Database = DATABASE,
) -> None:
    """On the server: add a game, and print its two keys."""
    if unlimited and credits is not None:
        raise typer.BadParameter("--credits and --unlimited do not go together")
    if not unlimited and credits is None:
        credits = _FIRST_CREDITS
    with _store(database, new=True) as store, store.transaction():
        game = store.add_game(name, metered=not unlimited)
        if credits:
            store.pay(game, f"grant {uuid.uuid4()}", credits)
        play, publish = store.new_key(game, "play"), store.new_key(game, "publish")
    show(f"Play key, for the project setting forboc/cloud/api_key:\n  {play}")
    show(f"Publish key, to keep secret and out of the project:\n  {publish}")
    show("They cannot be shown again.")
    if not unlimited:
        show(f"It may spend {credits:,} credits. Add more with: forbocai cloud grant {name} N")


@app.command()
def games(database: Database = DATABASE) -> None:
    """On the server: list the games."""
    with _store(database) as store:
        for game in store.games():
            left = f"{game.credits:,} left" if game.metered else "no limit"
            show(f"{game.name}: version {game.live}, {game.spent:,} credits used, {left}")


@app.command("new-key")
def new_key(
    name: _Name,
    role: Annotated[_Role, typer.Argument(case_sensitive=False, help="What it may do.")],
    revoke_others: Annotated[
        bool, typer.Option("--revoke-others", help="End the game's other keys of this kind.")
    ] = False,
    database: Database = DATABASE,
) -> None:
    """On the server: print a new key for a game."""
    with _store(database) as store, store.transaction():
        game = store.game(name)
        key = store.new_key(game, role.value)
        revoked = store.revoke(game, role.value, spared=key) if revoke_others else 0
    show(key)
    if revoke_others:
        show(f"Keys revoked: {revoked}", stderr=True)


@app.command()
def grant(
    name: _Name, credits: Annotated[int, typer.Argument(min=1)], database: Database = DATABASE
) -> None:
    """On the server: give a game credits."""
    with _store(database) as store:
        if not (game := store.game(name)).metered:
            cause = f"{game.name} has no limit on its credits, so it needs none."
            raise ForbocError("invalid_input", cause, "Nothing needs doing.")
        store.pay(game, f"grant {uuid.uuid4()}", credits)
        show(f"{game.name} has {store.game(name).credits:,} credits.")


@app.command()
def publish(
    source: Annotated[
        Path, typer.Argument(metavar="[SOURCE]", help="A Godot project, or a JSON file of laws.")
    ] = Path(),
    note: Annotated[str, typer.Option(metavar="TEXT", help="What has changed.")] = "",
    url: _Url = "",
    godot: Annotated[
        str | None, typer.Option(metavar="PROGRAM", help="The Godot that reads the scenes.")
    ] = None,
) -> None:
    """Make the laws in a project's scenes the live version. Needs FORBOCAI_PUBLISH_KEY."""
    from ..cloud.contract import Release
    from ..tooling.publishing import Gathered, gather, standing

    if source.suffix.lower() == ".json":
        written = _release(source)
        gathered, note = Gathered(written.sets, [], ""), note or written.note
    else:
        project, program = project_folder(source), chosen_godot(godot)
        import_project(program, project)
        gathered = gather(program, project)
    publisher = _publisher(url or gathered.api_url)
    before = publisher.account()
    after = publisher.publish(Release(sets=gathered.sets, note=note))
    show(f"Law sets: {', '.join(sorted({each.name for each in gathered.sets}))}")
    for line in gathered.notes(before, after):
        show(line, "yellow")
    show(standing(after))


@app.command()
def versions(url: _Url = "") -> None:
    """List the published versions. Needs FORBOCAI_PUBLISH_KEY."""
    from ..tooling.publishing import standing

    account = _publisher(url).account()
    for each in account.versions:
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(each.published_at))
        line = f"{each.version:4} {'live' if each.live else '':4}  {when}  {each.note}"
        show(" ".join(line.splitlines()).rstrip())
    show(standing(account))


@app.command()
def rollback(
    version: Annotated[
        int | None,
        typer.Argument(min=0, help="By default, the one before. 0 is the games' own laws."),
    ] = None,
    url: _Url = "",
) -> None:
    """Make another version the live one. Needs FORBOCAI_PUBLISH_KEY."""
    from ..tooling.publishing import standing

    show(standing(_publisher(url).roll_back(version)))


def _release(file: Path) -> "Release":
    from ..cloud.contract import RELEASE_BYTES, Release

    with file_errors(file), file.open("rb") as opened:
        content = opened.read(RELEASE_BYTES + 1)
    if len(content) > RELEASE_BYTES:
        raise ForbocError("input_too_long", f"{file} is over 8 MB.", "Publish fewer laws.")
    try:
        return Release._of(json.loads(content))
    except (ValueError, RecursionError) as error:
        raise ForbocError("invalid_input", f"{file} is not JSON: {error}.", "Correct it.") from None
