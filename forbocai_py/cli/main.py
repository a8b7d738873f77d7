"""The entry point of the `forbocai` command."""

import io
import sys

import typer

from ..protocol.errors import ForbocError
from . import cloud, economy, ghosts, souls
from .chat import chat
from .check import check
from .doctor import doctor
from .evaluate import evaluate
from .install import install
from .models import models
from .output import show_error
from .serve import serve

app = typer.Typer(
    help="NPCs that talk, remember and act, offline.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _command in (chat, check, install, models, doctor, serve):
    app.command()(_command)
app.command("eval")(evaluate)
app.add_typer(souls.app, name="soul")
app.add_typer(ghosts.app, name="ghost")
app.add_typer(cloud.app, name="cloud")
app.add_typer(economy.app, name="economy")


def main() -> None:
    """Run the command line. A `ForbocError` is printed, and the exit status is 1."""
    # A character that the terminal's encoding lacks must not end a chat.
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app(prog_name="forbocai")
    except ForbocError as error:
        show_error(error.code, error.message)
        sys.exit(1)
