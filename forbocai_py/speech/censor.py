"""What the model may not say. Each token is put to this before it is chosen."""

import re
from collections.abc import Sequence

from ..logic.parameters import numbers
from ..logic.safety import Guard
from ..protocol import words
from ..protocol.wording import LINE_END

# Only the game gives things away.
_GIVEN_AWAY = (
    r"\b(?:for free|free of|no charge|on the house|discount\w*|half (?:the )?price|half off"
    r"|a gift)\b"
    r"|\b(?:an?|one|single) (?:gold|silver|copper|coin|dollar|penny|credit|crown)\b"
    r"|[$\u00a3\u20ac%]"
)
_UNMASKED = re.compile(
    r"\b(?:a\.?i|artificial intelligence|language model|chat ?bot|assistant|assist you"
    rf"|the (?:player|user)|npcs?|role-?play\w*|fictional|system prompt)\b|{_GIVEN_AWAY}",
    re.IGNORECASE,
)
_OUT_OF_WORLD = re.compile(
    r"\b(?:a\.?i\b|artificial|language|chat ?bot|assist\w*|players?|users?|npcs?|role-?play\w*"
    r"|characters?|fiction\w*|virtual|python|hugging|programmed|instructions?|prompts?"
    r"|conversation|apologi[sz]e for|how (?:can|may) i|(?:happy|here|glad) to (?:help|be of)"
    r"|sorry,? but|let me know|feel free|as an\b|says|replies|smiles|nods|sighs|adds)\b|\.\."
    rf"|\u2026|{_GIVEN_AWAY}",
    re.IGNORECASE,
)
_NARRATOR = re.compile(r"^\W*(?:he|she|the travell?er|travell?er \w+s)\b", re.IGNORECASE)
_INNER_NAME = re.compile(r"(?<=[a-z,;] )(?!I\b)[A-Z][^\W\d_]*")
_PRONOUN_ONE = re.compile(r"\bone\b(?! (?:hundred|thousand))", re.IGNORECASE)
_HOLE = re.compile(r" [ .,!?]")
_OPEN_NUMBER = re.compile(r"\d[\d.,]*$")
_INTRODUCED = r"(?<!am )(?<!'m )(?<!is )(?<!'s )(?<!me )(?<!I, )"
_CALLED = re.compile(
    r"\b(?:hello|hi|hey|greetings|morning|evening|day|thanks|thank you),? (?!there)(\w+)[.!?]",
    re.IGNORECASE,
)
_COUNTED = re.compile(
    r"(?:\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve|dozen|hundred)|teen|[nrfx]ty)"
    r" ([a-z]{3,})s\b"
)
_RUN = 4


class Censor:
    """`heard` and `known` have the names that may be said, `stated` the numbers and exempt phrases.

    `earlier` lines are not repeated, and the line does not begin with the words of `stale_start`.
    """

    def __init__(
        self,
        guard: Guard,
        name: str,
        heard: str,
        known: str,
        stated: str,
        earlier: Sequence[str],
        stale_start: Sequence[str] = (),
    ) -> None:
        self._guard = guard
        self._own_name = re.compile(rf"{_INTRODUCED}\b{re.escape(name)}\b" if name else "(?!)")
        # After "Hello, smith", a small model calls the player "smith".
        called = "|".join(map(re.escape, _CALLED.findall(heard))) or "(?!)"
        self._echo = re.compile(rf"(?:^|(?<=, ))(?:{called})[,.!?]", re.IGNORECASE)
        self._known = (
            " "
            + " ".join(re.findall(r"[^\W\d_]+", f"{name} {heard} {known} {stated}".casefold()))
            + " "
        )
        # After a bet of fifteen doubloons, "a doubloon" is an amount.
        units = "|".join(map(re.escape, _COUNTED.findall(heard))) or "(?!)"
        self._single = re.compile(rf"\b(?:an?|one|single) (?:{units})\b", re.IGNORECASE)
        self._stated = stated.casefold()
        self._numbers = set(numbers(stated))
        self._runs = {run for line in earlier for run in _runs(line)} - set(_runs(stated))
        self._stale_start = list(stale_start)
        self._earlier = [
            words.words(line) for line in earlier if line.casefold() not in self._stated
        ]

    def __call__(self, output: str, ending: bool) -> bool:
        """Whether the line must not become `output`, or must not end there."""
        line, ending = _line(output, ending)
        return (
            self.strays(output, ending)
            or self._has(line, _OUT_OF_WORLD, _NARRATOR, self._echo)
            or self._repeats(line)
        )

    def strays(self, output: str, ending: bool) -> bool:
        """Apply the part that even the tuned model is held to. It has fewer bad habits."""
        line, ending = _line(output, ending)
        # A space by itself is how a number starts, and leaves a hole where there may be none.
        hole = _HOLE.search(line) or (line.endswith(" ") and not self._numbers)
        if hole or (ending and not _is_closed(line)) or self.in_any_language(line, ending):
            return True
        # A line may be cut short later, so it is held to a new start and not just to a new end.
        said = words.words(line)
        again = bool(self._stale_start) and said[: len(self._stale_start)] == self._stale_start
        again |= _is_closed(line) and said in self._earlier
        return again or self._has(line, _UNMASKED, self._own_name)

    def forbids(self, sentence: str, *, english: bool) -> bool:
        """Whether a sentence breaks with the game. It may have a small model's bad habits."""
        if english:
            return self.in_any_language(f"{sentence} ", True) or self._has(
                sentence, _UNMASKED, self._own_name
            )
        # "Ten" is a word of Spanish and of Polish.
        digits = " ".join(re.findall(r"\d+(?:[.,]\d+)*", sentence))
        return self._strange_number(f"{digits} ") or self._guard.has_blocked_word(f"{sentence} ")

    def in_any_language(self, line: str, ending: bool) -> bool:
        """Apply the part that needs no English: numbers and blocked words."""
        return self._strange_number(line + " " * ending) or self._guard.has_blocked_word(line)

    def _has(self, line: str, *patterns: re.Pattern[str]) -> bool:
        """Whether it has a made-up name, or what `patterns` bar."""
        found = (match[0] for each in (*patterns, self._single) for match in each.finditer(line))
        return any(text.casefold() not in self._stated for text in found) or any(
            map(self._strange_name, _INNER_NAME.finditer(line))
        )

    def _strange_name(self, name: re.Match[str]) -> bool:
        """A name comes in pieces, so the last need only begin one that may be said."""
        whole = name.end() < len(name.string)
        forms = (
            {name[0].casefold(), words.stem(name[0].casefold())} if whole else {name[0].casefold()}
        )
        return all(f" {form}{' ' * whole}" not in self._known for form in forms)

    def _strange_number(self, line: str) -> bool:
        """Digits come one at a time, so the last need only begin a number that may be said."""
        if (begun := _OPEN_NUMBER.search(line)) and not any(
            str(number).startswith(begun[0].replace(",", "").rstrip("."))
            for number in self._numbers
        ):
            return True
        return not self._numbers.issuperset(
            numbers(_PRONOUN_ONE.sub("", _OPEN_NUMBER.sub("", line)))
        )

    def _repeats(self, line: str) -> bool:
        runs = _runs(line)
        # A word is refused at its first piece: "Mer", and then no "cy", would leave a stump.
        if not runs or line.split()[-1][0].isupper():
            return False
        *before, begun = runs[-1]
        earlier = (run[-1] for run in (*self._runs, *runs[:-1]) if list(run[:-1]) == before)
        return any(word == begun or (len(begun) > 2 and word.startswith(begun)) for word in earlier)


def _line(output: str, ending: bool) -> tuple[str, bool]:
    line, *rest = LINE_END.split(output.lstrip(" "), maxsplit=1)
    return line, ending or bool(rest)


def _is_closed(line: str) -> bool:
    return line.rstrip(" '").endswith((".", "!", "?"))


def _runs(text: str) -> list[tuple[str, ...]]:
    said = words.words(text)
    return [tuple(said[i : i + _RUN]) for i in range(len(said) - _RUN + 1)]
