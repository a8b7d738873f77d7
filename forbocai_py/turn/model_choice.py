"""Ask the model for a yes-or-no parameter, which no words of the line stand for."""

import json
from collections.abc import Callable, Sequence

from ..cortex.engine import Message, Sampling
from ..cortex.job import Client, Job
from ..cortex.runtime import Runtime
from ..protocol.errors import ForbocError
from ..protocol.wording import quoted
from ..understanding import Pick

_LINE_CHARS = 200


def picker(runtime: Runtime, client: Client, track: Callable[[Job], Job]) -> Pick:
    """Return a `Pick` that gives None rather than wait for a model that is absent or late."""

    def pick(line: str, question: str, answers: Sequence[str]) -> str | None:
        language = runtime.language
        if language is None or language.engine.scripted:
            return None
        options = ", ".join(map(quoted, answers))
        messages = [
            Message("system", "Answer with one of the options."),
            Message("user", f"Request: {quoted(line[-_LINE_CHARS:])}\n{question} {options}"),
        ]
        sampling = Sampling(temperature=0, schema={"enum": list(answers)})
        # A sequence of its own, so that the agent's conversation stays resident.
        asker = Client(client.agent, "", client.stopwatch)
        try:
            prompt = language.engine.encode(messages, "")
            job = track(language.generate(asker, prompt, sampling, runtime.settings, "high"))
            return str(json.loads("".join(job.chunks())))
        except (ForbocError, ValueError):
            return None

    return pick
