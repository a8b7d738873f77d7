"""Evidence recall on conversations in LoCoMo's layout."""

import itertools
import json
import time
from collections.abc import Sequence
from pathlib import Path

from ..agent import Agent
from ..cortex.cortex import Cortex
from ..protocol.definitions import MemoryConfig
from ..world import World
from .results import Figure, median, reading, share

_TIMED_MEMORIES = 1_000
_TIMED_QUESTIONS = 100
_LAYOUT = 'JSON with "turns" (id, speaker, text, time) and "questions" (question, evidence)'
# Each turn's id, text and time, and each question with the ids of its evidence.
Conversation = tuple[list[tuple[str, str, str]], list[tuple[str, set[str]]]]


def measure(cortex: Cortex, paths: Sequence[Path]) -> list[Figure]:
    """Store each turn as a memory, and find the share of each question's evidence in the best."""
    conversations = [_read(path) for path in paths]
    found: dict[int, list[float]] = {5: [], 10: []}
    for turns, questions in conversations:
        with World() as world:
            roomy = MemoryConfig(max_memories=max(1, len(turns)))
            memory = Agent.create(cortex, memory=roomy, world=world).memory
            names = {memory.store(text, timestamp=when).id: name for name, text, when in turns}
            for (question, evidence), limit in itertools.product(questions, found):
                best = {names[each.id] for each in memory.recall(question, limit)}
                found[limit].append(len(best & evidence) / len(evidence))
    figures = [f for limit in found for f in share(f"Evidence recall at {limit}", found[limit])]
    return figures + _speed(cortex, conversations)


def _read(path: Path) -> Conversation:
    with reading(path, _LAYOUT) as text:
        data = json.loads(text)
        turns = [
            (
                t["id"],
                f"{t['speaker']}: {t['text']} {t.get('image_caption', '')}".strip(),
                t["time"],
            )
            for t in data["turns"]
        ]
        return turns, [
            (q["question"], set(q["evidence"])) for q in data["questions"] if q["evidence"]
        ]


def _speed(cortex: Cortex, conversations: list[Conversation]) -> list[Figure]:
    with World() as world:
        memory = Agent.create(cortex, world=world).memory
        for _name, text, when in (turn for turns, _ in conversations for turn in turns):
            if len(memory) < _TIMED_MEMORIES:
                memory.store(text, timestamp=when)
        times = []
        for question, _ in conversations[0][1][:_TIMED_QUESTIONS]:
            began = time.perf_counter()
            # A word is added, so that the question's vector is not in the cache.
            memory.recall(f"So, {question}")
            times.append((time.perf_counter() - began) * 1000)
        return median(f"Median recall among {len(memory):,} memories", times, "ms")
