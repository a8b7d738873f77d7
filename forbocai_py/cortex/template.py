"""Render a model's own chat template so that message text never becomes a control token."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import NoReturn

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from ..protocol.errors import ForbocError
from .engine import Message, Prompt

# The template sees only these stand-ins, and the messages' text is put in afterwards.
_STAND_IN = re.compile("\ue000([0-9]+)\ue001")


def _refuse(message: str) -> NoReturn:
    raise TemplateError(message)


@contextmanager
def _template_errors() -> Iterator[None]:
    # A template is a program from the model's file, so it may raise anything.
    try:
        yield
    except Exception as error:
        raise ForbocError(
            "no_chat_template",
            f"The model's chat template does not work: {error}.",
            "Choose another instruct or chat model.",
        ) from error


class ChatTemplate:
    """A Jinja chat template, run in a sandbox."""

    def __init__(
        self,
        source: str,
        variables: dict[str, str],
        control_tokens: dict[str, int],
        tokenize: Callable[[str], list[int]],
    ) -> None:
        self._control_tokens = control_tokens
        self._tokenize = tokenize
        longest_first = sorted(control_tokens, key=len, reverse=True)
        self._control = re.compile(f"({'|'.join(map(re.escape, longest_first)) or '(?!)'})")
        sandbox = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        helpers = {"raise_exception": _refuse, "strftime_now": datetime.now().strftime}
        with _template_errors():
            self._template = sandbox.from_string(source, globals=variables | helpers)
            if not _STAND_IN.search(self._render([Message("user", "")])):
                _refuse("it leaves the messages out")
        try:
            probe = self._render([Message("system", ""), Message("user", "")])
            self._has_system_role = len(_STAND_IN.findall(probe)) >= 2
        except Exception:
            self._has_system_role = False

    def encode(self, messages: Sequence[Message], opening: str | None) -> Prompt:
        """Render `messages`: see `Engine.encode`."""
        if messages[0].role == "system" and not self._has_system_role:
            joined = "\n\n".join(message.content for message in messages[:2])
            messages = [Message("user", joined), *messages[2:]]
        with _template_errors():
            frame = self._render(messages)
        if opening is None:
            frame = frame[: frame.rfind("\ue001") + 1]
        parts = self._control.split(frame)
        parts[::2] = [
            _STAND_IN.sub(lambda match: messages[int(match[1])].content, part)
            for part in parts[::2]
        ]
        parts[-1] += opening or ""
        tokens: list[int] = []
        for index, part in enumerate(parts):
            tokens += [self._control_tokens[part]] if index % 2 else self.plain(part)
        return Prompt("".join(parts), tokens)

    def plain(self, text: str) -> list[int]:
        """Tokenise text, cutting through markers that llama.cpp matches even in plain text."""
        cuts = [0, *(match.start() + 1 for match in self._control.finditer(text)), len(text)]
        return [
            token
            for start, end in itertools.pairwise(cuts)
            if start < end
            for token in self._tokenize(text[start:end])
        ]

    def _render(self, messages: Sequence[Message]) -> str:
        return self._template.render(
            messages=[
                {"role": message.role, "content": f"\ue000{index}\ue001"}
                for index, message in enumerate(messages)
            ],
            add_generation_prompt=True,
            enable_thinking=False,
        )
