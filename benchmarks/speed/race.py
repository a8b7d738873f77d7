"""Us and the peers, side by side. They take turns, so that a slow minute slows them all."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import psutil
from gguf import GGUFReader

from forbocai_py.cortex.threads import default_threads

from . import core, peers, tavern
from .samples import Samples, rate

_OPTIONS = {
    "system": f"{tavern.description('Odo')} You love to tell long stories.",
    "max_tokens": 40,
}
_STORY = {"prompt": "Tell a long story about a fisherman.", "options": _OPTIONS}
_SCHEMA = {
    "type": "object",
    "properties": {
        "name": {"type": "string"},
        "mood": {"enum": ["calm", "angry", "afraid"]},
        "age": {"type": "integer"},
        "story": {"type": "string"},
    },
    "required": ["name", "mood", "age", "story"],
}
_SPEAKERS = 8
# About the length of a turn's prompt.
_DEPTH = 288
# Each figure's two measurements, and the ratio to reach.
FIGURES = {
    "First word, line unseen": ("first word ms: ours", "first word ms: nobodywho", 0.5),
    "First word, line typed": ("first word ms: ours, typed", "first word ms: nobodywho", 0.2),
    "Validated action": ("action ms: ours", "first word ms: nobodywho", 0.1),
    "One speaker": ("tokens/s in a turn: ours", "tokens/s in a turn: llama-bench", 0.95),
    "JSON schema": ("tokens/s: schema", "tokens/s: default", 0.9),
    "Eight speakers": ("tokens/s: eight speakers", "tokens/s: default", 2.5),
    "One core busy": ("tokens/s: default, busy", "tokens/s: threads=1", 0.85),
    "The same, all cores allowed": ("tokens/s: all cores, busy", "tokens/s: threads=1", 0.85),
    "Default threads, idle": ("tokens/s: default", "tokens/s: best threads", 0.9),
    "Second launch": ("launch ms: second", "launch ms: first", 0.5),
}


def conversations(model: Path, samples: Samples) -> None:
    """Play the tavern. A greeting, which is not timed, has everyone read the personas."""
    threads = default_threads()
    with ExitStack() as stack:
        unseen, typed = (stack.enter_context(core.started(model)) for _ in range(2))
        others = {n: stack.enter_context(peers.started(n, model, threads)) for n in peers.PEERS}
        for ours in (unseen, typed):
            ours.open_tavern()
            ours.give_memories()
        for name in tavern.NAMES:
            for ours in (unseen, typed):
                ours.turn(name, tavern.GREETING)
                ours.rest()
            for ask in others.values():
                ask(name, tavern.GREETING)
        for name, line, recalled in tavern.turns():
            for who, ours, play in (
                ("ours", unseen, unseen.turn),
                ("ours, typed", typed, typed.typed_turn),
            ):
                _note(who, play(name, line), samples)
                ours.rest()
            for who, ask in others.items():
                times = ask(name, f"{recalled}\n{line}")
                samples[f"first word ms: {who}"].append(times[0] * 1000)
                samples[f"tokens/s in a turn: {who}"] += rate(times)
            if name == tavern.NAMES[-1]:
                speed = peers.ceiling(model, threads, _DEPTH)
                samples["tokens/s in a turn: llama-bench"].append(speed)
        samples["MB beyond weights and KV cache"].append(_overhead(unseen, model) / 1e6)


def _note(who: str, heard: core.Heard, samples: Samples) -> None:
    thought = heard.result["thought"]
    samples[f"action ms: {who}"].append(heard.action * 1000)
    # A written line comes at once, which would flatter us.
    output = thought["rawOutput"].strip()
    if not (output and heard.result["dialogue"].startswith(output[:2])):
        samples[f"first word ms, written and left out: {who}"].append(heard.words[0] * 1000)
        return
    samples[f"first word ms: {who}"].append(heard.words[0] * 1000)
    # The last piece may be a full stop or a fact of our own.
    samples[f"tokens/s in a turn: {who}"] += rate(heard.words[:-1])
    samples[f"memories in the prompt: {who}"].append(len(thought["memories"]))


def _overhead(ours: core.Core, model: Path) -> float:
    status = Path(f"/proc/{ours.process.pid}/status").read_text(encoding="utf-8")
    peak = int(status.partition("VmHWM:")[2].split()[0]) * 1024
    fields = GGUFReader(model).fields
    layers, width, heads, kv_heads = (
        int(fields[f"llama.{key}"].contents())
        for key in (
            *("block_count", "embedding_length"),
            *("attention.head_count", "attention.head_count_kv"),
        )
    )
    cache = _SPEAKERS * 1024 * layers * kv_heads * (width // heads) * 4
    return peak - cache - model.stat().st_size - core.file_of().stat().st_size


@contextmanager
def _one_core_busy() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as game:
        try:
            time.sleep(0.3)
            yield
        finally:
            game.kill()


def throughput(model: Path, samples: Samples) -> None:
    """Time free text, JSON and eight speakers, on an idle machine and a busy one."""
    counts = range(1, max(2, psutil.cpu_count(logical=False) or 1))
    with ExitStack() as stack:
        cores = {f"threads={n}": stack.enter_context(core.started(model, n)) for n in counts}
        cores["default"] = ours = stack.enter_context(core.started(model))
        cores["all cores"] = stack.enter_context(core.started(model, all_cores=True))

        def speak(label: str, speaker: core.Core, request: dict[str, Any] = _STORY) -> None:
            samples[f"tokens/s: {label}"] += rate(speaker.ask("complete", request)[0].words)

        for each in cores.values():
            each.ask("complete", *[_STORY] * (_SPEAKERS if each is ours else 1))
        for _ in range(4):
            for label, each in cores.items():
                speak(label, each)
            speak("schema", ours, _STORY | {"options": _OPTIONS | {"schema": _SCHEMA}})
            together = [heard.words for heard in ours.ask("complete", *[_STORY] * _SPEAKERS)]
            start, end = max(each[0] for each in together), min(each[-1] for each in together)
            if start < end:
                count = sum(start < moment <= end for each in together for moment in each)
                samples["tokens/s: eight speakers"].append(count / (end - start))
            with _one_core_busy():
                for label in ("default", "all cores"):
                    speak(f"{label}, busy", cores[label])
    best = max((f"tokens/s: threads={n}" for n in counts), key=samples.median)
    samples["tokens/s: best threads"] = list(samples[best])


def launches(model: Path, samples: Samples) -> None:
    """Time the core's start to its first word, with an empty cache folder and then again."""
    with tempfile.TemporaryDirectory() as cache:
        for label in ("first", "second"):
            began = time.perf_counter()
            with core.started(model, cache=Path(cache)) as ours:
                ours.open_tavern()
                sent = time.perf_counter() - began
                first_word = ours.turn(tavern.NAMES[0], tavern.GREETING).words[0]
                samples[f"launch ms: {label}"].append((sent + first_word) * 1000)
                ours.rest()
