"""Have a larger model draft written lines. It is loaded for one request at a time."""

import threading
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from ...cortex import catalogue, library
from ...cortex.job import Client, Stopwatch, Timeouts
from ...cortex.language import LanguageModel
from ...cortex.runtime import Runtime, Settings
from ...logic.safety import Guard
from ...protocol import limits, words
from ...protocol.definitions import ActionSpec, Law, Persona, Rule, Safety
from ...protocol.errors import ForbocError, cancelled
from ...protocol.wording import LINE_END, one_line
from ..rpc import Later, Params, Server
from . import briefs
from .review import sample_facts

_MODEL = catalogue.ENTRIES["smollm2-1.7b"]
_ATTEMPTS_EACH = 3
_PATIENCE = Timeouts(timeout_ms=600_000)
_POLL_SECONDS = 0.05


def drafting_model(own: str, larger: str) -> str:
    """Return the project's `larger` model, or else ours unless the project's `own` is larger."""
    name = larger or _MODEL.name
    with suppress(ForbocError):
        if not larger and own and library.cached_file(own).stat().st_size > _MODEL.size:
            name = own
    if library.needs_fetching(name):
        entry = catalogue.entry_named(name)
        size = f" It is {entry.download_size / 1e9:.1f} GB to download." if entry else ""
        cause = f"Drafts are written by a larger model, {name}, which is not on this machine."
        raise ForbocError("model_not_cached", cause + size, "Download it in the Models tab.")
    return name


def drafts(
    language: LanguageModel, brief: briefs.Brief, guard: Guard, stop: threading.Event
) -> Iterator[str]:
    """Yield different drafts that meet the brief: as many as it wants, if a few tries give them."""
    client, messages = Client("", "drafting", Stopwatch()), brief.messages()
    found: list[str] = []
    for attempt in range(brief.wanted * _ATTEMPTS_EACH):
        opening = brief.opening(attempt)
        job = language.generate(
            client,
            language.engine.encode(messages, f'"{opening}'),
            brief.sampling(found),
            _PATIENCE,
            enough=lambda text: bool(LINE_END.search(text)),
        )
        while not (job.done or stop.wait(_POLL_SECONDS)):
            pass
        if error := cancelled() if stop.is_set() else job.error:
            job.finish(error)
            raise error
        draft = one_line(opening + LINE_END.split(job.text)[0]).replace("\u2019", "'")
        new = words.words(draft) not in map(words.words, [brief.source, *found])
        if new and not brief.fault(draft, guard):
            found.append(draft)
            yield brief.written(draft)
            if len(found) == brief.wanted:
                return


class Drafting:
    """Each method takes a message's parameters. A new request ends the one before it."""

    def __init__(self, server: Server) -> None:
        self._notify = server.notify
        self._loaded = threading.Lock()
        self._request = ""
        self._stop = threading.Event()

    def draft(self, params: Params) -> Later:
        """Send `draft_loading`, `draft_writing`, and then `drafted` with each draft."""
        self.stop()
        models = params["models"]
        request = self._request = params["request"]
        stop = self._stop = threading.Event()

        def work() -> None:
            brief, guard = _brief(params), Guard(Safety._of(params["safety"]))
            with self._loaded:
                if stop.is_set():
                    raise cancelled()
                name = drafting_model(models["model"], models["largerModel"])
                self._notify("draft_loading", request=request, model=Path(name).name)
                own = Settings._of(models["settings"])
                settings = Settings(threads=own.threads, gpu_layers=own.gpu_layers, cache_mb=1)
                with closing(Runtime(settings)) as runtime:
                    runtime.load_language(str(library.cached_file(name)), lambda _step: None)
                    self._notify("draft_writing", request=request, wanted=brief.wanted)
                    for text in drafts(runtime.require_language(), brief, guard, stop):
                        self._notify("drafted", request=request, text=text)

        return Later(work)

    def stop_draft(self, params: Params) -> None:
        if params["request"] == self._request:
            self.stop()

    def stop(self) -> None:
        """End the request that is under way."""
        self._stop.set()

    def wait(self) -> None:
        """Return once no model is loaded."""
        with self._loaded:
            pass


def _brief(params: Params) -> briefs.Brief:
    if not params["language"].lower().startswith("en"):
        cause = "Drafts are in English only, and this project is written in another language."
        raise ForbocError("invalid_input", cause, "Write the line by hand.")
    if params["kind"] == "lore":
        return briefs.for_lore(params["text"])
    persona, fields = Persona._of(params["persona"]), params["fields"]
    if params["kind"] == "laws":
        return briefs.for_law(persona, Law._of(fields))
    if params["kind"] == "rules":
        return briefs.for_rule(persona, Rule._of(fields))
    if not fields["type"]:
        raise ForbocError("invalid_input", "The action has no type.", "Give it one, such as TRADE.")
    context = limits.checked_data(params["context"], "sample context")
    facts, _faults = sample_facts(params["state"], context)
    spec = ActionSpec._of(fields)
    return briefs.for_action(persona, spec, facts, refusal=params["field"] == "refusal_line")
