"""An agent's conversations: a `DialogueState` for each speaker, kept in the database."""

import json

from ..logic.facts import DEFAULT_SPEAKER, Facts
from ..logic.parameters import all_choices
from ..memory.record import Record
from ..protocol.definitions import AgentSpec, Choice
from ..protocol.errors import ForbocError
from ..understanding import LASTS_DAYS, DialogueState

_SPEAKER_CHARS = 200


class Conversation:
    """The agent's talk with whoever the context names as the speaker.

    If it names nobody, a player who is `speaking` is the default one, and the agent's own line
    is to whoever it spoke with last.
    """

    def __init__(
        self,
        record: Record,
        spec: AgentSpec,
        facts: Facts,
        clock: tuple[float, float],
        *,
        speaking: bool,
    ) -> None:
        self._record, self._spec, self._facts = record, spec, facts.aside()
        self._now, self._day = clock
        given = self._facts.merged()
        names = (given.get(key) for key in ("speaker", "speakerName"))
        name = next((each for each in names if each not in (None, "")), None)
        if name is None:
            name = (not speaking and record.last_speaker) or DEFAULT_SPEAKER
        whole = isinstance(name, float) and name.is_integer()
        self.speaker = str(int(name) if whole else name)[:_SPEAKER_CHARS]

    @property
    def choices(self) -> list[Choice]:
        """What a line may name. A faulty list is for the turn that needs it to report."""
        try:
            return all_choices(self._spec.actions, self._facts)
        except ForbocError:
            return []

    @property
    def state(self) -> DialogueState:
        """The state as it is stored."""
        state = DialogueState._of(json.loads(self._record.dialogue(self.speaker)))
        return state if abs(self._now - state.time) < LASTS_DAYS * self._day else DialogueState()

    @state.setter
    def state(self, state: DialogueState) -> None:
        fields = state.to_dict() | {"time": self._now}
        self._record.keep_dialogue(self.speaker, json.dumps(fields))
