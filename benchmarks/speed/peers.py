"""The other contestants. Each has a chat for each NPC, so that none reads a persona twice."""

import itertools
import json
import multiprocessing
import platform
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bundling import llama
from packaging.version import Version
from preparation.common import cache_folder

from . import tavern

_CONTEXT_TOKENS = 1024
_TEMPERATURE = 0.5
# Given an NPC's name and a message, returns when each token came.
Ask = Callable[[str, str], list[float]]
# Each peer has a process of its own, as each brings its own llama.cpp.
_chats: dict[str, Callable[[str], list[float]]] = {}


def _timed(began: float, tokens: Iterable[object]) -> list[float]:
    return [time.perf_counter() - began for _ in itertools.islice(tokens, tavern.REPLY_TOKENS)]


def _open_nobodywho(path: Path, threads: int) -> None:
    import nobodywho

    model = nobodywho.Model(path, use_gpu_if_available=False)
    sampler = nobodywho.SamplerBuilder().top_k(40).temperature(_TEMPERATURE).dist()

    def chat_for(name: str) -> Callable[[str], list[float]]:
        system = tavern.system_prompt(name)
        chat = nobodywho.Chat(model, _CONTEXT_TOKENS, system, sampler=sampler, n_threads=threads)

        def ask(text: str) -> list[float]:
            times = _timed(time.perf_counter(), stream := chat.ask(text))
            chat.stop_generation()
            list(stream)
            return times

        return ask

    _chats.update({name: chat_for(name) for name in tavern.NAMES})


def _open_stock(path: Path, threads: int) -> None:
    from llama_cpp import Llama

    def chat_for(name: str) -> Callable[[str], list[float]]:
        model: Any = Llama(
            str(path),
            n_ctx=_CONTEXT_TOKENS,
            n_threads=threads,
            n_threads_batch=threads,
            verbose=False,
        )
        messages = [{"role": "system", "content": tavern.system_prompt(name)}]

        def ask(text: str) -> list[float]:
            began, times, reply = time.perf_counter(), [], ""
            messages.append({"role": "user", "content": text})
            for chunk in model.create_chat_completion(
                messages, stream=True, max_tokens=tavern.REPLY_TOKENS, temperature=_TEMPERATURE
            ):
                if piece := chunk["choices"][0]["delta"].get("content"):
                    times.append(time.perf_counter() - began)
                    reply += piece
            messages.append({"role": "assistant", "content": reply})
            return times

        return ask

    _chats.update({name: chat_for(name) for name in tavern.NAMES})


def _ask(name: str, text: str) -> list[float]:
    return _chats[name](text)


def _python() -> Path:
    """nobodywho needs glibc 2.38. Where the system's is older, Debian's Godot brings one."""
    libraries = cache_folder() / "godot/debian/root/usr/lib/x86_64-linux-gnu"
    if Version(platform.libc_ver()[1]) >= Version("2.38") or not libraries.exists():
        return Path(sys.executable)
    loader = [f"{libraries}/ld-linux-x86-64.so.2", "--library-path", str(libraries), sys.executable]
    script = Path(sys.executable).with_name("python-on-new-glibc")
    script.write_text(f'#!/bin/sh\nexec {shlex.join(loader)} "$@"\n', encoding="utf-8")
    script.chmod(0o755)
    return script


PEERS = {"nobodywho": _open_nobodywho, "llama-cpp-python": _open_stock}


@contextmanager
def started(peer: str, path: Path, threads: int) -> Iterator[Ask]:
    """Start one of `PEERS`."""
    context = multiprocessing.get_context("spawn")
    context.set_executable(str(_python()) if peer == "nobodywho" else sys.executable)
    with ProcessPoolExecutor(1, context) as process:
        process.submit(PEERS[peer], path, threads).result()
        yield lambda name, text: process.submit(_ask, name, text).result()


def ceiling(path: Path, threads: int, depth: int) -> float:
    """Return llama-bench's tokens a second for a reply that follows `depth` tokens."""
    options = {"-m": path, "-t": threads, "-p": 0, "-n": tavern.REPLY_TOKENS, "-d": depth, "-r": 3}
    command = [str(llama.bench()), *map(str, itertools.chain(*options.items())), "-o", "json"]
    output = subprocess.run(command, capture_output=True, check=True).stdout
    return float(json.loads(output)[0]["avg_ts"])
