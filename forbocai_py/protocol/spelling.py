"""Write out the short forms that players type in English: "whats", "u", "gimme"."""

import re

from . import tongues

_CONTRACTIONS = """don't doesn't didn't can't won't isn't aren't wasn't weren't haven't hasn't
    wouldn't couldn't shouldn't ain't I'm I've you're you've you'll you'd they're he's she's what's
    who's where's how's when's that's there's here's"""
_FORMS = {word.replace("'", "").lower(): word for word in _CONTRACTIONS.split()} | {
    **{"u": "you", "ur": "your", "r": "are", "em": "them", "pls": "please", "plz": "please"},
    **{"thx": "thanks", "cuz": "because", "coz": "because", "til": "until", "wat": "what"},
    **{"gimme": "give me", "lemme": "let me", "wanna": "want to", "gonna": "going to"},
    **{"gotta": "have to", "outta": "out of", "dunno": "don't know", "idk": "I don't know"},
    **{f"{word}'d": f"{word} did" for word in ("who", "what", "where", "when", "why", "how")},
}
_FORM = re.compile(rf"(?<![\w'-])(?:{'|'.join(_FORMS)})(?![\w'-])", re.IGNORECASE)
# These are also words of their own, so they count only before a verb.
_BEFORE_VERB = {"ill": "I'll", "id": "I'd", "lets": "let's"}
_AMBIGUOUS = re.compile(
    r"(?<!\bmy )(?<!\byour )(?<!\ban )\b(ill|id|lets)(?= (?:take|have|buy|get|go|do|be|pay|give"
    r"|like|love|rather|need|see|try|come|sell|fight|play|talk|make|just|not|never)\b)",
    re.IGNORECASE,
)


def spelt_out(line: str, locale: str) -> str:
    """Return `line` in ordinary spelling."""
    if tongues.language(locale) != "en":
        return line
    line = _FORM.sub(lambda m: _FORMS.get(m[0].lower(), m[0]), line.replace("\u2019", "'"))
    return _AMBIGUOUS.sub(lambda m: _BEFORE_VERB.get(m[0].lower(), m[0]), line)
