"""The few words of other languages that meaning alone does not give: no, yes, if and numbers."""

import re
from typing import NamedTuple

# Players of any language may say yes in these words. Thanks alone agree to nothing.
ASSENT = "yes|ok|okay|sure"
THANKS = "danke|gracias|merci"


class Tongue(NamedTuple):
    """`numbers` start at two, as "one" is also the article. `ordinals` start at the first."""

    denying: re.Pattern[str]
    supposing: re.Pattern[str]
    asking: re.Pattern[str]
    reporting: re.Pattern[str]
    assent: str
    numbers: list[str]
    ordinals: list[str]


def _tongue(
    no: str, supposing: str, asking: str, reporting: str, yes: str, numbers: str, ordinals: str
) -> Tongue:
    def found(pattern: str) -> re.Pattern[str]:
        return re.compile(rf"\W*\b(?:{pattern})\b")

    stances = found(no), found(supposing), found(asking), found(reporting)
    return Tongue(*stances, yes, numbers.split(), ordinals.split())


_TONGUES = {
    "de": _tongue(
        r"nicht|nie|niemals|kein\w{0,2}|^nein$|^nee$|genug|habe? (?:ich )?schon",
        r"was wäre|angenommen|stell dir vor|wenn ich",
        r"(?:(?:von|mit|bei|für|zu|an|aus|in|seit|bis) )?"
        r"(?:we[rmn]|wessen|wo(?:her|hin|zu|mit)?|wann|warum|wieso|weshalb|wie|was|welche\w?)",
        r"gestern|früher|damals|letzte[nms]? (?:jahr|woche|nacht|monat)|^danke für|(?:hat|habe"
        r"|haben|hatte)\b.* \w*ge\w+(?:t|en)(?=\W*$)",
        r"ja|jawohl|gerne?|klar|bitte|einverstanden|natürlich|gut|danke",
        "zwei drei vier fünf sechs sieben acht neun zehn",
        r"erste\w? zweite\w? dritte\w? vierte\w? fünfte\w?",
    ),
    "es": _tongue(
        r"no|nunca|jamás",
        r"y si|qué pasaría|supongamos|imagina",
        r"(?:(?:a|de|con|en|por|para) )?(?:quién|dónde|cuándo|cómo|qué|cuál|cuánt\w+)",
        r"ayer|dijo|dicen",
        r"sí|si|vale|claro|por favor|de acuerdo|bueno|gracias",
        "dos tres cuatro cinco seis siete ocho nueve diez",
        "primer[oa]? segund[oa] tercer[oa]? cuart[oa] quint[oa]",
    ),
    "fr": _tongue(
        r"pas|jamais|ne",
        r"et si|supposons|imagine|imaginez",
        r"(?:(?:à|de|avec|pour|depuis) )?(?:qui|où|quand|pourquoi|comment|que|quel\w*|combien)",
        r"hier|autrefois|a dit",
        r"oui|d'accord|volontiers|bien sûr|s'il (?:te|vous) plaît|merci",
        "deux trois quatre cinq six sept huit neuf dix",
        "premi(?:er|ère) deuxième troisième quatrième cinquième",
    ),
}


def language(locale: str) -> str:
    """Return the "pt" of "pt_BR"."""
    return re.split(r"[-_]", locale.strip().lower())[0]


def of(locale: str) -> Tongue | None:
    """Return the words of a language other than English, if they are known."""
    return _TONGUES.get(language(locale))


def with_digits(line: str, locale: str) -> str:
    """Return `line` with the language's number words as digits."""
    tongue = of(locale)
    for value, word in enumerate(tongue.numbers if tongue else [], 2):
        line = re.sub(rf"\b{word}\b", str(value), line, flags=re.IGNORECASE)
    return line
