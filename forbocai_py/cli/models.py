"""`forbocai models`: list the catalogue, and download models ahead of time."""

import json
from typing import Annotated

import typer
from rich import box
from rich.table import Column, Table

from ..cortex import catalogue
from ..cortex.library import model_file
from .output import console, model_progress, show, size


def models(
    download: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Fetch a catalogue or hub model. Can be repeated."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the catalogue as JSON.")] = False,
) -> None:
    """List the models, or download some."""
    for name in download or []:
        with model_progress() as report:
            path = model_file(name, report)
        show(f"{name} is ready: {path}", stderr=as_json)
    listed = [entry.info() for entry in catalogue.ENTRIES.values()]
    if as_json:
        show(json.dumps([model.to_dict() for model in listed], indent=2))
    elif not download:
        console().print(_table(listed))
        show(f"Models are kept in {catalogue.models_folder()}")


def _table(listed: list[catalogue.ModelInfo]) -> Table:
    table = Table(
        Column("Name", no_wrap=True),
        Column("Size", justify="right", no_wrap=True),
        Column("Download", justify="right", no_wrap=True),
        Column("Licence", no_wrap=True),
        Column("About"),
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        show_edge=False,
    )
    for model in listed:
        table.add_row(
            model.name,
            size(model.size),
            "cached" if model.cached else size(model.download_size),
            model.licence,
            f"The default. {model.description}" if model.default else model.description,
        )
    return table
