"""What a turn asks of a server, where the game has one."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from ..cortex.engine import Message
from ..cortex.job import Client, Stream
from ..cortex.runtime import Runtime
from ..logic.facts import Facts
from ..logic.laws import Ruling
from ..protocol.definitions import AgentSpec
from ..protocol.messages import Directive
from .cue import Cue
from .queue import Ticket

# Runs the laws, given the facts, the standing Directives and the game time.
Lawgiver = Callable[[Facts, Sequence[Directive], float], Ruling]


class Matter(NamedTuple):
    """A turn that is to be ruled on. `note` is told which laws were used."""

    spec: AgentSpec
    runtime: Runtime
    cue: Cue
    ticket: Ticket
    note: Callable[[str], None]


class RemoteLaws(Protocol):
    """Laws that were published after the game was."""

    def lawgiver(self, matter: Matter, facts: Facts, now: float) -> Lawgiver:
        """Start to ask about `facts`. Returns what rules, by the agent's own laws if it must."""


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
