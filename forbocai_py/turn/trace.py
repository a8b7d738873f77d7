"""The Thought, written as each step of a turn runs."""

import json
import time
from collections.abc import Callable, Sequence
from typing import Any

from ..cortex.engine import Message
from ..protocol.messages import Memory, Response, Thought
from ..protocol.wording import action_words, quoted
from ..speech.voice import Speech
from .decision import Decision

# Is told of a turn as it goes, by a dictionary of its `turn` and `agent` and what has changed.
Watcher = Callable[[dict[str, Any]], None]
_FACT_CHARS = 40


def _brief(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _FACT_CHARS else text[:_FACT_CHARS] + "..."


class Trace:
    """Each timing is in milliseconds from the start of the turn to the end of a step."""

    def __init__(self, turn_id: str, agent_id: str, kind: str, watcher: Watcher | None) -> None:
        self._kind = kind
        self._watcher = watcher
        self._began = time.monotonic()
        self._fields: dict[str, Any] = {"turn_id": turn_id, "agent_id": agent_id}
        self._timings: dict[str, float] = {}
        self._steps: list[str] = []

    def mark(self, name: str) -> None:
        """Note the time, the first time that `name` is reached."""
        self._timings.setdefault(name, round((time.monotonic() - self._began) * 1000, 2))

    def add(self, step: str = "", **fields: Any) -> None:
        """Note a step in words, or fields of the Thought."""
        self._steps += [step] if step else []
        self._fields.update(fields)

    def decided(self, decision: Decision) -> None:
        """Note what the laws, the reading and the rules gave, for each action of the turn."""
        directive, verdict = decision.ruling.directive, decision.verdict
        for fault in decision.ruling.faults:
            self.add(f"Skipped: {fault.message}")
        if directive:
            self.add(f"Law: {directive.constraints.get('law', '')}. {directive.content}".strip())
        for part in decision.parts:
            asks = ", ".join(map(action_words, part.actions)) or "no action"
            asks += "" if part.sure else ", unsure"
            self.add(f"Read {quoted(part.text)} as {part.act}: {asks}")
        for each in decision.candidates:
            aside = f", ruled out: {each.ruled_out}" if each.ruled_out else ""
            self.add(f"Weighed {each.type}: {each.score:.2f}{aside}")
        if verdict is not None and not verdict.valid and verdict.action:
            request = action_words(verdict.action)
            how = "Asked whether" if verdict.reason == "UNSURE" else "Refused"
            self.add(f"{how} to {request}: {verdict.reason}. {verdict.message}".strip())
        self.add(decision.deflected and f"Deflected the line, as {decision.deflected}")
        self.add(decision.bark and f"Bark: {decision.bark}")
        for name in decision.feelings:
            self.add(f"Felt: {name}")
        seen = {key: _brief(value) for key, value in decision.facts.seen().items()}
        self.add(
            f"Chose {decision.action.type}",
            feelings=[*self._fields.get("feelings", []), *decision.feelings],
            facts=seen | self._fields.get("facts", {}),
            faults=list(dict.fromkeys([*self._fields.get("faults", []), *decision.faults])),
            outcomes=[*self._fields.get("outcomes", []), *([] if verdict is None else [verdict])],
        )
        if "action" not in self._fields:
            self.add(
                deflected=decision.deflected,
                bark=decision.bark,
                directive=directive,
                parts=decision.parts,
                candidates=decision.candidates,
                verdict=verdict,
                action=decision.action,
            )
        self.mark("decide")

    def committed(self, changes: dict[str, Any]) -> None:
        """Note that the action stands."""
        for key, value in changes.items():
            self.add(f"Set {key} to {value}")
        self.add(state_changes=self._fields.get("state_changes", {}) | changes)
        self.mark("action")
        self._publish()

    def recalled(self, memories: list[Memory]) -> None:
        """Note the memories for the prompt."""
        for memory in memories:
            self.add(f"Recalled ({memory.score:.2f}): {memory.text}")
        self.add(memories=memories)
        self.mark("recall")

    def prompted(self, speech: Speech) -> None:
        """Note the prompt, and what was left out of it."""
        fitted = speech.fitted
        if speech.dropped:
            self.add(f"Dropped the {speech.dropped} oldest exchanges from the prompt")
        self.add(
            f"Prompted with {len(fitted.prompt.tokens)} tokens (new: {fitted.unread}, "
            f"exchanges: {fitted.history}, memories: {fitted.memories})"
            + (", shortened to be in time" if fitted.shortened else ""),
            prompt=fitted.prompt.text,
            dropped_exchanges=speech.dropped,
        )
        self.mark("prompt")
        self._publish()

    def dictated(self, messages: Sequence[Message]) -> None:
        """Note the prompt that has left the device."""
        prompt = "\n\n".join(f"[{message.role}]\n{message.content}" for message in messages)
        self.add("Sent the prompt to the Cloud Brain", prompt=prompt)
        self.mark("prompt")
        self._publish()

    def generated(self, output: str, said: str) -> None:
        """Pass on all that the model has written so far, and the line that it has made."""
        self._tell(raw=output, said=said)

    def respond(self, **fields: Any) -> Response:
        """End the trace, and return the Response that has it and `fields`."""
        self.mark("total")
        response = Response(**fields, thought=self._thought())
        if self._watcher:
            self._tell(**response.to_dict(), done=True)
        return response

    def _thought(self) -> Thought:
        return Thought(**self._fields, timings=self._timings, steps=self._steps)

    def _publish(self) -> None:
        if self._watcher:
            self._tell(thought=self._thought().to_dict())

    def _tell(self, **news: Any) -> None:
        if self._watcher:
            names = {"turn": self._fields["turn_id"], "agent": self._fields["agent_id"]}
            self._watcher({**names, "kind": self._kind, **news})
