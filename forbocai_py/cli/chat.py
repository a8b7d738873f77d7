"""`forbocai chat`: talk to one NPC, by keyboard or through a pipe."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from ..agent import Agent
from ..cortex import catalogue
from ..cortex.cortex import Cortex
from ..protocol.definitions import Persona
from ..protocol.errors import ForbocError
from ..world import World
from .output import model_progress, show, show_error

_PERSONA = "The keeper of a roadside inn: warm, curious and fond of gossip."
_LEGACY_LINES = ["Well met, traveller.", "Is that so?", "I could not say."]
_PROMPT = "You: "


def chat(
    model: Annotated[
        str, typer.Option(metavar="NAME", help="A model's name or path, or none for Legacy Rules.")
    ] = catalogue.DEFAULT_MODEL,
    persona: Annotated[str, typer.Option(metavar="TEXT", help="Who the NPC is.")] = _PERSONA,
    name: Annotated[str, typer.Option(metavar="TEXT", help="What it is called.")] = "Maren",
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Resume from this slot, and save to it.")
    ] = None,
    thoughts: Annotated[bool, typer.Option("--thoughts", help="Show each turn's steps.")] = False,
    timeout_ms: Annotated[
        int, typer.Option(min=1, metavar="MS", help="The longest wait for a word.")
    ] = 10_000,
) -> None:
    """Talk to an NPC. Ctrl-D or Ctrl-C ends the chat."""
    legacy = model.lower() == "none"
    character = Persona(
        display_name=name, description=persona, sample_lines=_LEGACY_LINES if legacy else []
    )
    with World() as world:
        if save:
            _resume(world, save)
        with _cortex(None if legacy else model, timeout_ms) as cortex:
            agent = Agent.create(cortex=cortex, persona=character, id="chat", world=world)
            speaker = _Speaker(agent, agent._mind.spec.persona.display_name or "NPC", thoughts)
            try:
                for line in _lines():
                    speaker.answer(line)
                    if save:
                        _keep(world, save)
            except KeyboardInterrupt:
                show("")
        if save:
            world.save_slot(save)


def _resume(world: World, slot: Path) -> None:
    """Load `slot`, or make it, so that a path that cannot be written fails before the chat."""
    try:
        world.load_slot(slot)
    except ForbocError as error:
        if error.code != "save_not_found":
            raise
        world.save_slot(slot)


def _keep(world: World, slot: Path) -> None:
    try:
        world.save_slot(slot)
    except ForbocError as error:
        show_error(error.code, error.message)


def _cortex(model: str | None, timeout_ms: int) -> Cortex:
    embedding = None if model is None else catalogue.DEFAULT_EMBEDDING_MODEL
    with model_progress() as report:
        return Cortex.init(
            model, embedding_model=embedding, timeout_ms=timeout_ms, on_progress=report
        )


def _lines() -> Iterator[str]:
    """Yield the player's lines. Piped ones are shown, so that the output reads as a transcript."""
    if not sys.stdin.isatty():
        for line in filter(None, map(str.strip, sys.stdin)):
            show(_PROMPT + line)
            yield line
        return
    with suppress(ImportError):
        import readline  # noqa: F401 (gives input() line editing and history)
    with suppress(EOFError):
        while True:
            if line := input(_PROMPT).strip():
                yield line
    show("")


class _Speaker:
    """Shows an agent's words as they come."""

    def __init__(self, agent: Agent, name: str, thoughts: bool) -> None:
        self._agent = agent
        self._name = name
        self._thoughts = thoughts
        self._speaking = False
        agent.on("dialogue_chunk", self._show_words)

    def answer(self, line: str) -> None:
        """Play one turn. If it fails, say why."""
        self._speaking = False
        try:
            response = self._agent.process(line)
        except ForbocError as error:
            show_error(error.code, error.message)
            return
        if self._speaking:
            show("")
        if self._thoughts:
            for step in str(response.thought).splitlines():
                show(f"  {step}", "dim")
        if response.error:
            show_error(response.error, response.error_message)

    def _show_words(self, words: str) -> None:
        if not self._speaking:
            show(f"{self._name}: ", "bold cyan", end="")
            self._speaking = True
        show(words, end="")
