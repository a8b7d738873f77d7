"""The public Cortex: one set of local models that all agents share."""

import logging
import os
import weakref
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from ..protocol import limits
from ..protocol.messages import Priority
from . import catalogue
from .completion import Completion
from .engine import Message, Sampling
from .job import Client, Stopwatch, Timeouts
from .library import OnProgress
from .runtime import ModelSource, Runtime, Settings
from .usage import Usage

_log = logging.getLogger(__name__)


class _Options(Timeouts):
    max_tokens: Annotated[int, Field(ge=1)]
    temperature: Annotated[float, Field(ge=0, le=5)]
    seed: int | None
    priority: Priority


class Cortex:
    """Local inference. Make one with `Cortex.init`, and share it between agents."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    @classmethod
    def init(
        cls,
        model: ModelSource = catalogue.DEFAULT_MODEL,
        *,
        embedding_model: str | None = catalogue.DEFAULT_EMBEDDING_MODEL,
        threads: int = 0,
        context_tokens: int = 1024,
        cache_mb: int = 400,
        gpu_layers: int = 0,
        timeout_ms: float = 2000,
        deadline_ms: float | None = None,
        token_limit: int | None = None,
        languages: Iterable[str] = ("en",),
        on_progress: OnProgress | None = None,
        adapter_folder: str | os.PathLike[str] = "",
        credit_limit: int | None = None,
    ) -> Self:
        """Load `model`, downloading it first if it is not cached.

        It is a catalogue name, a GGUF path, a hub name, a `ScriptedModel`, or None for Legacy
        Rules mode. Agents whose locale is not among its `languages` say only written lines. A
        failed load raises a `ForbocError`. If `gpu_layers` cannot be used, the reason is logged.
        A Soul's LoRA adapter is applied only if it is in `adapter_folder`.
        """
        settings = Settings(
            threads=threads,
            context_tokens=context_tokens,
            cache_mb=cache_mb,
            gpu_layers=gpu_layers,
            timeout_ms=timeout_ms,
            deadline_ms=deadline_ms,
            token_limit=token_limit,
            credit_limit=credit_limit,
            languages=languages,
            adapter_folder=os.fspath(adapter_folder),
        )
        cortex = cls(runtime := Runtime(settings))
        # The generation thread keeps the model alive, so it is stopped with its owner.
        weakref.finalize(cortex, runtime.close)
        try:
            runtime.load_language(model, on_progress or (lambda _progress: None))
            runtime.load_embedder(embedding_model, on_progress or (lambda _progress: None))
        except BaseException:
            runtime.close()
            raise
        if runtime.gpu_notice:
            _log.warning("%s", runtime.gpu_notice.message)
        return cortex

    @staticmethod
    def list_models() -> list[catalogue.ModelInfo]:
        """Describe the models that can be asked for by name."""
        return catalogue.list_models()

    @property
    def mode(self) -> Literal["model", "legacy"]:
        """Whether lines come from a model or, in Legacy Rules mode, from the designer."""
        return "model" if self._runtime.language else "legacy"

    @property
    def gpu(self) -> str:
        """The name of the graphics card that the model runs on, or "" for the processor."""
        return self._runtime.gpu if self._runtime.language else ""

    @property
    def token_limit(self) -> int | None:
        """The most tokens that this session may generate, or None for no limit."""
        return self._runtime.meter.limit

    @token_limit.setter
    def token_limit(self, limit: int | None) -> None:
        self._runtime.meter.limit = Settings(token_limit=limit).token_limit

    @property
    def credit_limit(self) -> int | None:
        """The most Cloud Brain credits that this session may spend, or None for no limit."""
        return self._runtime.meter.credit_limit

    @credit_limit.setter
    def credit_limit(self, limit: int | None) -> None:
        self._runtime.meter.credit_limit = Settings(credit_limit=limit).credit_limit

    def usage(self) -> Usage:
        """Return the tokens and credits used so far, for the session and by agent."""
        return self._runtime.meter.report()

    def complete(
        self,
        prompt: str,
        system: str | None = None,
        schema: dict[str, Any] | None = None,
        max_tokens: int = 64,
        timeout_ms: float | None = None,
        *,
        deadline_ms: float | None = None,
        temperature: float = 0.6,
        seed: int | None = None,
        priority: Priority = "normal",
    ) -> Completion:
        """Start a reply to `prompt`. The timeouts default to those given to `init`.

        With a `schema`, the reply is JSON that matches it: at `max_tokens` it is brought to a
        close instead of being cut off.
        """
        settings = self._runtime.settings
        options = _Options(
            timeout_ms=settings.timeout_ms if timeout_ms is None else timeout_ms,
            deadline_ms=settings.deadline_ms if deadline_ms is None else deadline_ms,
            max_tokens=max_tokens,
            temperature=temperature,
            seed=seed,
            priority=priority,
        )
        messages = [Message("user", limits.checked_text(prompt, "prompt", limits.PROMPT_CHARS))]
        if system:
            text = limits.checked_text(system, "system prompt", limits.PROMPT_CHARS)
            messages.insert(0, Message("system", text))
        if schema is not None:
            schema = limits.checked_data(schema, "schema")
        language = self._runtime.require_language()
        job = language.generate(
            Client("", "", Stopwatch()),
            language.engine.encode(messages, ""),
            Sampling(options.max_tokens, options.temperature, options.seed, schema),
            options,
            options.priority,
        )
        return Completion(job, schema, self)

    def close(self) -> None:
        """Free the models. Agents that use this Cortex go on in Legacy Rules mode."""
        self._runtime.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_details: object) -> None:
        self.close()
