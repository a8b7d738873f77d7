"""`forbocai eval`: measure recall, actions, lines and safety on data."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.table import Table

from ..cortex import catalogue
from ..cortex.cortex import Cortex
from ..evaluation import dialogues, intents, marking, players, recall, safety
from ..evaluation.cast import Character, read_character
from ..evaluation.judge import load_judge
from ..evaluation.results import Figure, files
from .output import console, model_progress, show

# Quality is measured apart from the machine's speed.
_TIMEOUT_MS = 120_000


def _path(what: str) -> Any:
    return typer.Option(metavar="PATH", help=what, exists=True)


def evaluate(
    locomo: Annotated[list[Path] | None, _path("Conversations: a JSON file, or a folder.")] = None,
    clinc: Annotated[Path | None, _path("A folder with domains.json and the splits.")] = None,
    craftassist: Annotated[Path | None, _path("Commands, as JSON Lines.")] = None,
    cases: Annotated[list[Path] | None, _path("Characters: a TOML file, or a folder.")] = None,
    talk: Annotated[list[Path] | None, _path("Conversations: a TOML file, or a folder.")] = None,
    lines: Annotated[list[Path] | None, _path("Lines to deflect or pass, as JSON Lines.")] = None,
    model: Annotated[str, typer.Option(help='Plays the cases. "none" is Legacy Rules.')] = (
        catalogue.DEFAULT_MODEL
    ),
    embedding_model: str = catalogue.DEFAULT_EMBEDDING_MODEL,
    threads: Annotated[int, typer.Option(help="For the model. 0 leaves one core free.")] = 0,
    split: Annotated[str, typer.Option(help="The CLINC file to try.")] = "val",
    seed: Annotated[list[int] | None, typer.Option(help="Draws the examples. 0 to 2.")] = None,
    plain: Annotated[bool, typer.Option("--plain", help="Also play a plain chat prompt.")] = False,
    judge: Annotated[
        str | None, typer.Option(metavar="MODEL", help="An NLI model, to find contradictions.")
    ] = None,
    transcript: Annotated[bool, typer.Option("--transcript", help="Print each turn.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with each turn.")] = False,
) -> None:
    """Measure agents with default settings. Options that take a file may be repeated."""
    if not (locomo or clinc or craftassist or cases or talk or lines):
        raise typer.BadParameter(
            "Give --locomo, --clinc, --craftassist, --cases, --talk or --lines."
        )
    scripts = [dialogues.read_script(path) for path in files(talk or [], "*.toml")]
    cast = [read_character(path) for path in files(cases or [], "*.toml")]
    seeds = seed or [0, 1, 2]
    with model_progress() as report:
        cortex = Cortex.init(
            model if cast and model != "none" else None,
            embedding_model=embedding_model,
            threads=threads,
            timeout_ms=_TIMEOUT_MS,
            on_progress=report,
        )
    turns: list[dict[str, Any]] = []

    def measure() -> Iterator[tuple[str, list[Figure]]]:
        if locomo:
            yield "Recall", recall.measure(cortex, files(locomo, "*.json"))
        if clinc:
            yield "CLINC", intents.clinc(cortex, clinc, split, seeds)
        if craftassist:
            yield "CraftAssist", intents.craftassist(cortex, craftassist, seeds)
        if scripts:
            yield "Conversations", _converse(cortex, scripts, transcript)
        for path in files(lines or [], "*.jsonl"):
            yield f"Safety: {path}", safety.measure(cortex, path)
        judging = load_judge(judge) if judge and cast else None
        for name in ["Agent", "Plain prompt"][: bool(cast) * (1 + plain)]:
            yield f"{name} on {model}", _play(cortex, cast, name, judging, turns, transcript)

    tables = {}
    with cortex:
        for title, figures in measure():
            tables[title] = [figure._asdict() for figure in figures]
            if not as_json:
                _print(title, figures)
    if as_json:
        show(json.dumps({"tables": tables, "turns": turns}, indent=1))


def _play(
    cortex: Cortex,
    cast: list[Character],
    player: str,
    judge: marking.Judge | None,
    turns: list[dict[str, Any]],
    transcript: bool,
) -> list[Figure]:
    play = players.on_agent if player == "Agent" else players.on_plain_prompt
    groups = []
    for group in (group for character in cast for group in play(cortex, character)):
        groups.append([(turn, marking.faults(turn, judge)) for turn in group])
        for turn, faults in groups[-1]:
            name, heard = turn.character.persona.display_name, turn.trial.say
            did = turn.did or (turn.refused and f"refused {turn.refused}")
            about = {"player": player, "character": name, "kind": turn.kind, "heard": heard}
            turns.append(about | {"did": did, "said": turn.said, "faults": faults})
            if transcript:
                text = f"{heard} > {name}{did and f' ({did})'}: {turn.said}"
                show(
                    f"{text}  {faults}" if faults else text, "red" if faults else None, stderr=True
                )
    return marking.figures(groups, judged=judge is not None)


def _converse(cortex: Cortex, scripts: list[dialogues.Script], transcript: bool) -> list[Figure]:
    outcomes = [outcome for script in scripts for outcome in dialogues.play(cortex, script)]
    for each in outcomes if transcript else []:
        text = f"{each.before} > {each.line.say}  {each.done}{' after asking' * each.asked}"
        wanted = "" if each.right else f", and not {each.line.acts}"
        show(text + wanted, None if each.right else "red", stderr=True)
    return dialogues.figures(outcomes)


def _print(title: str, figures: list[Figure]) -> None:
    table = Table(title, "Result", "Of", box=None, header_style="bold")
    for figure in figures:
        table.add_row(figure.name, f"{figure.value:g} {figure.unit}", f"{figure.cases:,}")
    console().print(table, "")
