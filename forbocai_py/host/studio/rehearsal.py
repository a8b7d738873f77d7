"""Talk to agents in the editor, on a scratch memory that is never saved."""

from typing import Any

from ...agent import Agent
from ...cortex.cortex import Cortex
from ...cortex.runtime import Runtime
from ...protocol import limits
from ...protocol.messages import Response
from ...protocol.state import checked_state
from ...turn.mind import Mind
from ...world import World
from ..definitions import define
from ..rpc import Params


class Rehearsal:
    """Each call takes the `agent`'s key, and its `spec` and `bridge` as they are now."""

    def __init__(self, runtime: Runtime) -> None:
        self.world = World()
        self._runtime = runtime
        self._defined: dict[str, object] = {}
        self._souls: dict[str, str] = {}

    def mind(self, params: Params) -> Mind:
        """Return the agent, with any edits applied to its state and starting memories too."""
        key, definition = params["agent"], (params["spec"], params["bridge"])
        if self._souls.get(key, "") != params.get("soul", ""):
            self.restart(key)
        self._souls[key] = params.get("soul", "")
        old = self.world._minds.get(key)
        if old and self._defined.get(key) == definition:
            return old
        before = old.spec if old else None
        mind, _mistakes = define(self.world, self._runtime, params)
        self._defined[key] = definition
        if before:
            was, now = checked_state(before.initial_state), checked_state(mind.spec.initial_state)
            kept = {k: value for k, value in mind.record.state.items() if was.get(k) == now.get(k)}
            mind.record.state = now | kept
            knew, knows = before.persona.starting_memories, mind.spec.persona.starting_memories
            for memory in mind.memory.all():
                if memory.text in knew and memory.text not in knows:
                    mind.memory.forget(memory.id)
            mind.learn([text for text in knows if text not in knew])
        return mind

    def play(self, mind: Mind, params: Params, *, trial: bool = False) -> Response:
        """Play the `line` in the `context`. With `event`, it is observed instead of heard."""
        agent = Agent(mind, self.world, Cortex(self._runtime))
        context: dict[str, Any] = limits.checked_data(params["context"], "context")
        agent.context_provider = lambda: context
        if params.get("event"):
            text = params["line"]
            return agent.observe({"eventType": text, "description": text}, 0.8)
        return (agent.decide if trial else agent.process)(params["line"])

    def restart(self, key: str) -> None:
        """Forget an agent's talk."""
        self.world._leave(key)
        self.world.delete_agent(key)

    def cancel(self) -> None:
        """End every line."""
        for mind in list(self.world._minds.values()):
            Agent(mind, self.world, Cortex(self._runtime)).cancel()
