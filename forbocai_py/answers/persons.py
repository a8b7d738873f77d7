"""Change who "I" and "you" are in an English sentence."""

import re

_FLIPS = {
    **{"i am": "you are", "i was": "you were", "i'm": "you're", "i've": "you've", "i'll": "you'll"},
    **{"i'd": "you'd", "my": "your", "mine": "yours", "myself": "yourself", "i": "you"},
}
_FLIPS |= {you: me.replace("i", "I", me[0] == "i") for me, you in _FLIPS.items()} | {"me": "you"}
_PERSON = re.compile(rf"\b(?:{'|'.join(sorted(_FLIPS, key=len, reverse=True))})\b", re.IGNORECASE)
_SUBJECT_NEXT = re.compile(
    r"(?:^|[.,;!?]|\b(?:and|but|that|if|when|because|so))\s*$", re.IGNORECASE
)
_IRREGULAR = {"is": "are", "was": "were", "has": "have", "does": "do", "goes": "go"}


def plural_verb(verb: str) -> str:
    """Return the form of "is" or "carries" that follows "you" and "they"."""
    bare = re.sub(r"(?:(?<=ss)|(?<=[xh]))es$|(?<!s)s$", "", re.sub(r"(?<=..)ies$", "y", verb))
    return _IRREGULAR.get(verb, bare)


def flipped(text: str) -> str:
    """Return what a speaker said as the listener would say it back."""

    def other(match: re.Match[str]) -> str:
        word, before = match[0].lower(), match.string[: match.start()]
        if word == "you" and not _SUBJECT_NEXT.search(before):
            return "me"
        # A mine is also a place.
        named = word == "mine" and not re.search(r"\b(?:is|are|was|were|of)\s+$", before)
        return match[0] if named else _FLIPS[word]

    return _PERSON.sub(other, text.replace("\u2019", "'"))


def addressed(text: str, speaker: str) -> str:
    """Return a memory about the player, or the `speaker`, as it is said to them."""
    who = "|".join(["[Tt]he [Pp]layer", "Player", *filter(None, [re.escape(speaker)])])

    def you(match: re.Match[str]) -> str:
        adverb, verb = match[2] or "", match[3] or ""
        if match[1]:
            return f"your{adverb}{verb and ' ' + verb}"
        if _SUBJECT_NEXT.search(match.string[: match.start()]):
            verb = plural_verb(verb)
        return f"you{adverb}{verb and ' ' + verb}"

    named = rf"(?<!is )(?<!called )(?<!named )\b(?:{who})\b('s)?"
    return re.sub(rf"{named}( (?:\w+ly|always|never|still|once))?(?: (\w+))?", you, text)


def own(text: str, name: str) -> str:
    """Return lore that starts with the agent's `name` as the agent would say it."""
    names = [each for each in (name, *name.split()[:1]) if each and text.startswith(f"{each} ")]
    if not names or _PERSON.search(text):
        return text
    named = re.sub(r"\b(?:He|She|she|he)\b", names[0], text)
    return flipped(addressed(re.sub(r"\b(?:His|Her)\b", "your", named), names[0]))


def reported(text: str, name: str) -> str:
    """Return what `name` remembers as another would tell it."""
    forms = {"I am": "{} is", "I'm": "{} is", "I have": "{} has", "I've": "{} has", "I": "{}"}
    forms |= {"me": "{}", "my": "{}'s", "My": "{}'s"}
    pattern = rf"\b(?:{'|'.join(forms)})\b"
    return re.sub(pattern, lambda match: forms[match[0]].format(name), text)
