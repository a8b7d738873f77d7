"""Read a line as an answer to what the agent last said: "yes", "the second one", "I'll take it"."""

import re
from collections.abc import Sequence

from ..protocol import tongues, words
from ..protocol.definitions import Choice
from .parameters import mention, numbers

_ASSENT = (
    r"yes|yeah|yea|yep|yup|aye|sure(?: thing)?|ok|okay|all ?right|fine|please|of course|absolutely"
    r"|certainly|definitely|indeed|gladly|agreed|(?:it's a )?deal|very well|why not|go (?:on"
    r"|ahead)|(?:let's )?do(?: it| that| so)?|i (?:do|would|will|accept)|(?:that )?sounds \w+"
    r"|i'd (?:like|love) (?:that|to)|that's right|correct|affirmative|then|good|great|well|thanks"
    r"|thank you|ye|ya|yah|mhm|uh huh|i'll (?:take|have|do)|give me|make it|cool(?= \w)"
    r"|count me in|i'm in|bring it on|go for it|by all means|with pleasure|(?:that|it)(?: would"
    r"|'d) be \w+|let's go|go$|^k|^done"
    r"|sold|wrap it up|alas|oh|right away|if you (?:would|please|like)|i (?:suppose|guess) so"
)
# After these, a few more words change nothing. After "ok" they may: "Ok, bye".
_YES = re.compile(r"\b(?:yes|yeah|yea|yep|yup|aye|absolutely|do it|go ahead)\b|^y[ea]\b")
_NO = re.compile(r"^(?:(?:oh|god|lol|ugh|um+|uh+|hell) )*(?:no|nope|nah|neither|none)\b")
_HESITANT = re.compile(
    r"\b(?:but|no|not|never|\w+n't|later|maybe|if|first|too|right|whatever|anyway|bye|goodbye"
    r"|yourself|who|what|where|when|why|how|i'm|i'll)\b"
)
_DOUBT = re.compile(r"\b(?:no|not|never|\w+n't|neither|later|if|too|who|what|where|why|how)\b")
_MOST_YES_WORDS = 5
_ASIDES = words.stems("uh uhh um umm hmm guess think suppose obviously next course definitely")
_MERELY_POLITE = re.compile(r"(?:(?:thanks|thank you|well|then|oh|alas|danke|gracias|merci) ?)+")
_ORDINALS = (
    "first|1st|former|(?:option|number) (?:one|1)",
    "second|2nd|(?:option|number) (?:two|2)",
    "third|3rd|(?:option|number) (?:three|3)",
    "fourth|4th",
    "fifth|5th",
)
_EXTREMES = ("last|latter", "(?:whichever is )?cheape(?:st|r)", "dearest|most expensive")
_PRONOUN = re.compile(
    r"\b(?:(?:that|this) one|(?:of )?(?:them|those|these)|it|(?:that|one|some)(?=\W*(?:please"
    r"|then)?\W*$))\b",
    re.IGNORECASE,
)
_FRAME = re.compile(
    r".*?\b(?:(?:shall|should|can|may) (?:i|we)|shall \w+|^\s*(?!you)\w+ can(?= )|(?:want|like"
    r"|need) me to|do you wish to|(?:i"
    r"|we) (?:can|could)"
    r"|(?P<wish>want|would you (?:like|care(?= to))|care (?:for|to)|fancy|how about|interested in"
    r"|will you (?:take"
    r"|have)))\b",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"[^.!?]+[.!?]*")
_MOST_NAMED = 8


def assents(line: str, locale: str) -> bool:
    """Whether `line` says yes and nothing else."""
    foreign = tongues.of(locale)
    pattern = f"{_ASSENT}|{foreign.assent}" if foreign else _ASSENT
    text = " ".join(words.words(line))
    left = re.sub(rf"\b(?:{pattern})\b", "", text).strip()
    return bool(text) and not left and not _MERELY_POLITE.fullmatch(text)


def says_yes(line: str) -> bool:
    """Whether `line` says yes, with a few words that do not take it back: "Oh god, yes"."""
    said = words.words(line)
    text = " ".join(said)
    short = len(said) <= _MOST_YES_WORDS and "?" not in line
    return short and bool(_YES.search(text)) and not _HESITANT.search(text)


def hesitates(line: str) -> bool:
    """Whether `line` asks or doubts, and so settles nothing."""
    return "?" in line or bool(_DOUBT.search(" ".join(words.words(line))))


def declines(line: str) -> bool:
    """Whether `line` starts with a no."""
    return bool(_NO.match(" ".join(words.words(line))))


def without_numbers(line: str) -> str:
    """Return `line` as it would be with no amount: "Yes, two of them" is a yes."""
    kept = (word for word in line.split() if not numbers(word))
    return re.sub(r"\bof (?:them|those|these)\b", "", " ".join(kept))


def named(said: str, choices: list[Choice]) -> list[Choice]:
    """Return the choices that `said` names, in its order."""
    found: dict[str, tuple[int, Choice]] = {}
    spoken = words.words(said)
    while len(found) < _MOST_NAMED and (next_one := mention(" ".join(spoken), choices)):
        found.setdefault(next_one.choice.id, (next_one.start, next_one.choice))
        spoken[next_one.start : next_one.end] = ["of"] * (next_one.end - next_one.start)
    return [choice for _, choice in sorted(found.values(), key=lambda each: each[0])]


def resolved(line: str, offered: Sequence[Choice], locale: str) -> str:
    """Return `line` with the name of the offered choice that it points to."""
    foreign = tongues.of(locale)
    priced = sorted((c for c in offered if c.price is not None), key=lambda c: c.price or 0)
    pointers = [
        *zip(_ORDINALS, offered, strict=False),
        *zip(foreign.ordinals if foreign else [], offered, strict=False),
        *zip(_EXTREMES, [*offered[-1:], *priced[:1], *priced[-1:]], strict=False),
    ]
    for pattern, choice in pointers if len(offered) > 1 else []:
        ending = (
            r"(?: one| option)?(?=\W*$|(?<= one) \w+\W*$|\W+(?:please|then|thanks"
            r"|bitte|haha|lol|i \w+$|sounds)\b|\s*[,.!])"
        )
        if found := re.search(rf"\b(?:{pattern}){ending}", line, re.IGNORECASE):
            return line[: found.start()] + choice.label + line[found.end() :]
    if len(offered) == 1 and (found := _PRONOUN.search(line)):
        counted = found[0].lower().startswith(("of ", "one", "some"))
        name = offered[0].label if counted else f"the {offered[0].label}"
        return line[: found.start()] + name + line[found.end() :]
    return line


def only_names(line: str, choice: Choice, locale: str) -> bool:
    """Whether `line` names `choice` and asks for nothing else, as "The rope, please" does."""
    name = words.stems(" ".join([choice.label, choice.id, *choice.aliases]))
    rest = [word for word in words.content(line) if words.stem(word) not in name | _ASIDES]
    # Another language's articles are short.
    rest = [word for word in rest if len(word) > 3 or not tongues.of(locale)]
    return "?" not in line and (not rest or assents(" ".join(rest), locale))


def request_in(said: str, locale: str) -> str:
    """Return the request that the agent's offer in `said` invites, or "" if it makes none."""
    for sentence in reversed(_SENTENCE.findall(said)):
        if frame := _FRAME.match(sentence):
            deed = re.sub(r"\byour\b", "my", re.sub(r"\byou\b", "me", sentence[frame.end() :]))
            return f"{'I want' if frame['wish'] else ''}{deed}".strip(" ?.!")
        if sentence.endswith("?") and tongues.language(locale) != "en":
            return str(sentence.strip(" ?"))
    return ""
