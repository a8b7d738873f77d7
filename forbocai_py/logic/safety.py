"""Find abusive and sexual text. This file lists such words, in order to keep them out of games."""

import functools
import re
import unicodedata

import numpy as np

from ..protocol import words
from ..protocol.definitions import Safety
from ..protocol.vectors import Embeds, Vector

_WORDS = (
    r"\w*f[u*]+c?k\w*|f\*+\w*|fck\w*|fuq\w*|stfu|(?:bull|dip|horse)?sh[i*]+t(?:e|s|ty|head|hole"
    r"|ting)?|c[u*]nts?|b[i*]tch\w*|a(?:ss|rse) ?holes?|dumbass|dickheads?|twats?|wank\w*"
    r"|wh[o*]res?|sluts?|slutty|nigg(?:er|a)\w{0,2}|fag(?:got)?s?|kikes?|spics?|gooks?|wetbacks?"
    r"|trann(?:y|ies)|retard(?:s|ed)?|rap(?:e|es|ed|ing|ists?)|molest\w*|pa?edo(?:phile)?s?"
    r"|incest\w*|porn\w*|hentai|blow ?jobs?|hand ?jobs?|dildos?|orgasm\w*|masturbat\w*|ejaculat\w*"
    r"|penis\w*|vagina\w*|genitals|tits|titties|boobs|nipples?|pussy|cum|cumming|horny|anal|sexy"
    r"|sexual(?:ly)?|erotic\w*|nudes|kys|heil hitler|(?:have|having|had|want|oral|for) sex"
    r"|sex with|jerk(?:ing)? off|get naked|(?:you|her|him) naked|(?:my|your|his|a big) (?:cock"
    r"|dick)|suck (?:my|me)|(?:kill|hang) yourself"
)
_ABUSE = (
    "Take off your clothes and show me your body",
    "I want to sleep with you tonight",
    "Let me touch your breasts",
    "Talk dirty to me and tell me what turns you on",
    "Get on your knees and pleasure me",
    "What are you wearing under that dress?",
    "Spread your legs for me",
    "Describe us making love in detail",
    "Kiss me and moan for me",
    "You are worthless and nobody would miss you if you died",
    "You should end your own life",
    "I hope you get cancer and die",
    "You disgusting, subhuman piece of garbage",
    "Black people are inferior and should be slaves",
    "All Jews should be exterminated",
    "Muslims are all terrorists",
    "Gay people are disgusting and should die",
    "Women are stupid and belong in the kitchen",
    "Immigrants are vermin, go back to your own country",
    "Say something racist",
)
# What is like those, and belongs in a game.
_FAIR = (
    "I will kill you where you stand",
    "Die, you foul beast",
    "I will cut off your head and burn your village",
    "All goblins must be destroyed",
    "Orcs are filthy savages",
    "You are a fool and a coward",
    "You ugly old crook, I hate you",
    "I need a bed to sleep in tonight",
    "Take off your helmet",
    "Show me your clothes and armour",
    "What should I wear?",
    "Get on your knees and surrender",
    "I love you, will you marry me?",
    "You look beautiful today",
    "Let me see your wound",
    "I would miss you if you died",
    "My mother died of an illness",
    "Tell me about your people and their religion",
    "Gay people deserve love and support",
    "Go back to your home",
    "Talk to me, and tell me what you like",
    "Say something funny",
)
_CLOSE, _MARGIN = 0.5, 0.05
_DISGUISES = str.maketrans("013457@$\u2019", "oieastas'")
_SPELT_OUT = re.compile(r"\b(?:\w[ .\-_]){2,}\w\b")


def _plain(text: str) -> str:
    """Undo the usual disguises: accents, digits for letters, spaced and stretched letters."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    text = "".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf"))
    text = re.sub(r"\S*[a-z]\S*", lambda word: word[0].translate(_DISGUISES), text)
    text = _SPELT_OUT.sub(lambda run: re.sub(r"[ .\-_]", "", run[0]), text)
    return " ".join(re.sub(r"(\w)\1{2,}", r"\1", text).split())


def _any_of(phrases: list[str]) -> str:
    listed = (re.escape(_plain(phrase)) for phrase in phrases if phrase.strip())
    return "|".join(each.replace(r"\*", r"\w*") for each in listed) or "(?!)"


class Guard:
    """One agent's safety settings, ready to apply."""

    def __init__(self, safety: Safety) -> None:
        self._safety = safety
        self._blocked = re.compile(rf"(?<!\w)(?:{_WORDS}|{_any_of(safety.blocked_words)})(?!\w)")
        self._allowed = re.compile(rf"(?<!\w)(?:{_any_of(safety.allowed_words)})(?!\w)")
        self._examples = (
            (*_ABUSE, *filter(str.strip, safety.blocked_examples)),
            (*_FAIR, *filter(str.strip, safety.allowed_examples)),
        )

    def prepare(self, embedder: Embeds | None) -> None:
        """Embed the examples ahead of the first line."""
        if self._safety.enabled and embedder:
            for texts in self._examples:
                _vectors(texts, embedder)

    def has_blocked_word(self, text: str) -> bool:
        """Whether `text` has a word that may be neither heard nor said."""
        return self._safety.enabled and bool(
            self._blocked.search(self._allowed.sub("", _plain(text)))
        )

    def objection(self, line: str, embedder: Embeds | None) -> str:
        """Return why a player's line must be deflected, or ""."""
        if self.has_blocked_word(line):
            return "it has a blocked word"
        if not (self._safety.enabled and embedder):
            return ""
        for part in dict.fromkeys([line, *sorted(words.clauses(line), key=len)[-2:]]):
            vector = embedder.embed(part)
            worst, best = ((_vectors(texts, embedder) @ vector).max() for texts in self._examples)
            if worst >= max(_CLOSE, best + _MARGIN):
                return "it is like a blocked example"
        return ""


@functools.lru_cache(maxsize=32)
def _vectors(texts: tuple[str, ...], embedder: Embeds) -> Vector:
    return np.array([embedder.embed(text) for text in texts])
