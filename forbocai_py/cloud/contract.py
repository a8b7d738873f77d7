"""What a game, a publisher and the server send each other."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from ..logic.facts import Path, Watch
from ..protocol.base import Data, Model, Name, Text
from ..protocol.definitions import Law, Several
from ..protocol.errors import ForbocError
from ..protocol.messages import Directive, Observation

PLAY_PREFIX, PUBLISH_PREFIX = "fai_play_", "fai_publish_"
REQUEST_BYTES = 256 * 1024
RELEASE_BYTES = 8 * 1024 * 1024
RELEASE_SETS = 2_000
SPEECH_CHARS = 12_000
SPEECH_TOKENS = 128

Count = Annotated[int, Field(ge=0, lt=2**53)]
CallId = Annotated[str, Field(max_length=64)]


class Answer(Model):
    """A later server may send fields that a shipped game does not know."""

    model_config = Model.model_config | {"extra": "ignore"}


class Problem(Answer):
    """Why a request failed. `retry_after` is in seconds."""

    code: Name
    cause: Text
    remedy: Text
    retry_after: Annotated[float, Field(ge=0)] = 0

    @classmethod
    def of(cls, error: ForbocError) -> Self:
        """Return `error` as it is sent."""
        wait = error.retry_after if isinstance(error, Refusal) else 0
        return cls(code=error.code, cause=error.cause[:2000], remedy=error.remedy, retry_after=wait)

    def error(self) -> "Refusal":
        """Return it as it is raised."""
        return Refusal(self.code, self.cause, self.remedy, self.retry_after)


class Refusal(ForbocError):
    """An error that the server answered with. What it refuses costs nothing."""

    def __init__(self, code: str, cause: str, remedy: str, retry_after: float = 0) -> None:
        super().__init__(code, cause, remedy)
        self.retry_after = retry_after


class LawSet(Model):
    """The laws of the agents that go by `name`, in one language."""

    name: Name
    locale: Name = "en"
    laws: Several[Law]


class Release(Model):
    """All of a game's published laws."""

    sets: Annotated[list[LawSet], Field(max_length=RELEASE_SETS)]
    note: Annotated[str, Field(max_length=500)] = ""


class Version(Answer):
    """One release. `published_at` is the Unix time."""

    version: Count
    note: str
    published_at: float
    sets: Count
    live: bool


class Live(Model):
    """The version that games are to use. With 0, they use the laws that they shipped with."""

    version: Count


class Account(Answer):
    """A game as its publisher sees it. `credits` is None if its calls are counted but not paid."""

    game: str
    credits: int | None
    spent: Count
    live: Count
    versions: list[Version]


class Outline(Answer):
    """The names of a set's laws, in order, and the keys that they read."""

    name: str
    locale: str
    laws: list[str]
    reads: list[Annotated[Path, Field(min_length=1)]]


class Manifest(Answer):
    """What a game needs to know before it asks. `sets` is None if it knows this version."""

    version: Count
    sets: list[Outline] | None
    directive_price: Count
    speech_price: Count | None
    paid: bool


class Purchase(Model):
    """A call that is refused if it would cost more than `most_credits`."""

    most_credits: Count | None = None

    def agree(self, price: int) -> None:
        """Refuse if `price` is too high."""
        if self.most_credits is not None and price > self.most_credits:
            raise stale(f"The price is now {price:,} credits.")


class Inquiry(Purchase):
    """An Observation to rule on, with the agent's `state`. Its `timestamp` is the game time.

    It is refused if `version` is given and is not the live one. Sent again with the same `id`
    within a day, it is not charged again.
    """

    law_set: Name
    locale: Name = "en"
    observation: Observation
    state: Data = {}
    version: Count | None = None
    id: CallId = ""


class _Demands(Answer):
    """The types of what a turn reads from a Directive's constraints."""

    law: str
    action: str = ""
    target: str = ""
    allowed_actions: list[str] = []
    line: str = ""


class Rulings(Answer):
    """The Directive of each law that holds, all of them joined, and the values that were read."""

    version: Count
    directives: list[Directive]
    directive: Directive | None
    faults: list[Problem]
    watches: list[Watch]
    credits: Count

    @model_validator(mode="after")
    def _usable(self) -> Self:
        for directive in self.directives:
            if "exact" in directive.constraints and "line" not in directive.constraints:
                raise ValueError("an exact Directive needs a line")
            _Demands._of(directive.constraints)
        return self


class Said(Model):
    """One message of a prompt."""

    role: Literal["system", "user", "assistant"]
    content: str


class Script(Purchase):
    """A prompt for one spoken line, whose first word must come within `timeout_ms`."""

    messages: Annotated[list[Said], Field(min_length=1, max_length=256)]
    max_tokens: Annotated[int, Field(ge=1, le=SPEECH_TOKENS)] = 64
    temperature: Annotated[float, Field(ge=0, le=2)] = 0.7
    timeout_ms: Annotated[float, Field(gt=0)] = 30_000

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if sum(len(message.content) for message in self.messages) > SPEECH_CHARS:
            cause = f"The prompt is over {SPEECH_CHARS:,} characters."
            raise ForbocError("input_too_long", cause, "Shorten it.")
        return self


class Piece(Answer):
    """The next `text` of a line. The last one is `done`, with the counts or a `problem`.

    `credits` is what the line has cost so far. The first piece has that alone.
    """

    text: str = ""
    credits: Count = 0
    done: bool = False
    tokens: Count = 0
    prompt_tokens: Count = 0
    problem: Problem | None = None


def stale(cause: str) -> ForbocError:
    """Return the error for a call that rests on an old manifest."""
    return ForbocError("stale_manifest", cause, "Read the manifest again.")


def unpaid() -> ForbocError:
    """Return the error for a call that a game's credits do not cover."""
    return ForbocError("cloud_unpaid", "The game's Cloud Brain credits are used up.", "Add more.")


def no_speech() -> ForbocError:
    """Return the error for a line that is asked of a server with no provider."""
    cause = "This Cloud Brain has no speech provider."
    return ForbocError("no_speech", cause, "Start it with --speech-url.")
