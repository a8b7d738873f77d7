"""What a turn asks of a server, where the game has one."""

from collections.abc import Callable, Sequence
from typing import Protocol

from ..cortex.engine import Message
from ..cortex.job import Client, Stream
from ..cortex.runtime import Runtime
from ..logic.facts import Facts
from ..logic.laws import Ruling
from ..protocol.definitions import AgentSpec
from ..protocol.messages import Directive
from .cue import Cue
from .queue import Ticket

# Runs the laws for a cue, given the facts, the standing Directives and the game time.
Lawgiver = Callable[[Cue, Facts, Sequence[Directive], float], Ruling]


class RemoteLaws(Protocol):
    """Laws that were published after the game was."""

    def lawgiver(
        self, spec: AgentSpec, runtime: Runtime, ticket: Ticket, note: Callable[[str], None]
    ) -> Lawgiver:
        """Return what rules on one turn, by the agent's own laws if it must. It `note`s which."""


class RemoteSpeech(Protocol):
    """A model that is not on this device."""

    def speaks_for(self, spec: AgentSpec, *, weak: bool) -> bool:
        """Whether it is to word the agent's next line. `weak` is said of the device."""

    def generate(self, client: Client, runtime: Runtime, messages: Sequence[Message]) -> Stream:
        """Start a line. Ending the stream with an error stops the model."""


class Remote(Protocol):
    """Both."""

    @property
    def _laws(self) -> RemoteLaws: ...

    @property
    def _speech(self) -> RemoteSpeech: ...
