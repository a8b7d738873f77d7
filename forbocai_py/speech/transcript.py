"""Pick the spoken sentences out of what a chat model writes."""

import re
from collections.abc import Iterator

from ..cortex.job import Stream
from ..protocol.wording import one_line
from ..protocol.words import NO_TITLE

_THINKING = re.compile(r"<think>.*?(?:</think>|$)", re.DOTALL)
_OPENERS, _CLOSERS = '"\u201c\u201e\u00ab\u300c', '"\u201c\u201d\u00bb\u300d'
_QUOTED = re.compile(f"[{_OPENERS}]([^{_CLOSERS}]*)[{_CLOSERS}]?")
_MARKS = str.maketrans("\u2018\u2019", "''", _OPENERS + _CLOSERS)
_NEXT_SPEAKER = re.compile(r"(?<=\S)\s*\n\W*\w+(?: \w+)?:")
_ASIDE = r"\s*(\*[^*]*\*|\([^)]*\))"
_SHORTENED = NO_TITLE + r"(?<!\b[A-HJ-Za-z])"
_STOPS = "!?\u2026\u061f\u0964"
_WIDE_STOPS = "\u3002\uff01\uff1f"
_END = re.compile(
    rf"(?:(?:{_SHORTENED}\.|(?<=')[a-z]\.|[{_STOPS}])[.{_STOPS}]*[*')]*|[^\W_](?= *\n))"
    rf"(?=\s+(?P<next>\S))|[{_WIDE_STOPS}]+"
)
# A longer reply with no closing mark has been cut off.
_WHOLE_WORDS = 8


def sentences(stream: Stream, name: str) -> Iterator[str]:
    """Yield each sentence once the next has begun, without labels or stage directions.

    Words with no closing mark are left out, unless they are the whole of a finished reply.
    """
    output, line, start = "", "", 0
    for chunk in stream.chunks():
        output += chunk
        line = _speech(output, name)
        while True:
            begin = _after_asides(line, start)
            ends = (end for end in _END.finditer(line, begin) if not (end["next"] or "").islower())
            if (end := next(ends, None)) is None:
                break
            start = end.end()
            yield from _tidy(line[begin:start])
    rest = line[_after_asides(line, start) :].rstrip("*') \n")
    if rest.endswith(tuple(f".{_STOPS}")) or not (start or stream.error):
        yield from _tidy(rest)


def _speech(output: str, name: str) -> str:
    text = _THINKING.sub("", output).replace("**", "")
    text = re.sub(rf"(?i)^\W*(?:{re.escape(name) or 'You'}|You)(?: \([^)]*\))?:", "", text)
    text = _NEXT_SPEAKER.split(text, maxsplit=1)[0]
    # Where speech is in quotation marks, the rest is narration.
    if re.match(rf"(?:{_ASIDE})*\s*[{_OPENERS}]", text):
        text = " ".join(_QUOTED.findall(text))
    return text.translate(_MARKS)


def _after_asides(line: str, start: int) -> int:
    """Within a sentence, as in "I am *not* selling", such words are kept."""
    aside = re.compile(_ASIDE + r"(?=\s*(?P<next>.?))")
    while (found := aside.match(line, start)) and not (
        found["next"].islower() or found["next"] in (",", "!", "?", ".")
    ):
        start = found.end()
    unclosed = not found and line[start:].lstrip().startswith(("*", "("))
    return len(line) if unclosed else start


def _tidy(text: str) -> Iterator[str]:
    words = one_line(text.replace("*", ""))
    if words.rstrip("')").endswith(tuple(f".{_STOPS}{_WIDE_STOPS}")):
        mark = ""
    else:
        mark = "." if len(words.split()) <= _WHOLE_WORDS else "..."
    if any(map(str.isalnum, words)):
        yield words.rstrip(",;:") + mark
