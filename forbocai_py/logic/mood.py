"""Whether an English clause asks for anything.

There are endless ways to talk about an action and few to ask for one, so it is the few that are
listed here.
"""

import re
from collections.abc import Set

from ..protocol import words

_LEAD = re.compile(
    r"^(?:(?:and|so|but|well|hey|now|just|ok|okay|oh|um+|uh+|yeah|yes|no|lol|ugh|man|honestly"
    r"|actually|also|then|wow) )+"
)
_WISH = re.compile(
    r"\b(?:i|we)(?: (?:\w+ly|just|do|still|also|now))? (?:want|need|wish to|will|shall|must|should"
    r"|have to|require|demand|request|order|choose|pick|accept|ask|beg|command|insist|intend|say"
    r"|came|come|could (?:\w+ly )?(?:use|do with)|would (?:\w+ly )?(?:like|love|appreciate|prefer)"
    r"|was (?:hoping|wondering)|am (?:here|ready|looking|after|going|interested))\b"
    r"|\b(?:i|we)'(?:ll|d (?:\w+ly )?(?:like|love|appreciate|prefer|better)|ve (?:come|brought"
    r"|got to)"
    r"|(?:m|re) (?:here|ready|looking|after|going|interested|needed|in (?:need|the m)))\b"
    r"|\b(?:needs?|please|kindly|let's|(?<!no )time (?:to|for|you|we)|(?<!would )have to"
    r"|could (?:use"
    r"|do with))\b"
    r"|\b(?:can|could|will|would|won't|may|might|shall) (?:you|i|we)\b|\bany chance\b"
    r"|(?<!if )\byou(?: must| should| can| may| could| will|'d better|'ll)\b|\bif you(?:'d| would"
    r"| can)\b"
    r"|\bwhy (?:don't|not)\b|\b(?:ok|okay|mind|all right) if (?:i|we)\b|\bhereby\b|\bsent me\b"
    r"|\band (?:wish|want|would like)\b|'d be (?:\w+ )?(?:grateful|obliged)|\bwanting\b"
    r"|\byou do it\b"
    r"|\bwould (?:be (?:nice|great|good|lovely|welcome)|go down|hit the spot)\b"
)
_PRONOUN = re.compile(
    r"(?:i|we|you|he|she|they|it|there|nobody|everyone|people|folks?|only|when|if|because|might"
    r"|bet you"
    r"|looks like|sounds|seems|that's|this is|those are)(?:'\w+)?\b."
)
_DETERMINER = re.compile(r"(?:the|an?|my|your|his|her|our|their|some|that|this|these|those) ")
_FINITE = re.compile(
    r"\b(?:is|was|are|were|has|had|would|should|seems?|looks|works|feels|tastes|\w+n't)\b"
)
_COURTESY = re.compile(
    r"(?:thanks|thank you|cheers|much obliged|sorry|nice|great|good|lovely|clean work|fine work"
    r"|well done|beautiful|excellent|brilliant|amazing|awesome|terrible|awful|what an?|such an?"
    r"|appreciate|glad|love|loved|shame|too bad) \w"
)
_CALLING_OFF = re.compile(
    r"(?:leave|keep (?:the|your|it|that|those)|save|spare (?!me an?\b)|skip|forget|cease|quit"
    r"|cancel|enough|done|hang on to your"
    r"|stay (?:out|away|off)|put (?:\w+ ){1,3}away)\b"
)
_GERUND = re.compile(r"(?!\w*thing)\w{3,}ing")
_ASKING_VERBS = frozenset({"looking", "hoping", "wondering", "heading", "going", "needing"})
_JOINS = frozenset({"now", "and", "then", "just", "go", "so", "only"})
_POINTERS = frozenset({"the", "a", "an", "me", "my", "that", "this"})
_GOVERNING = words.FILLERS - {"here", "there"} | {
    "not",
    "never",
    "always",
    "must",
    "ever",
    "people",
}
_SHORT_WORDS = 4
# Their past is spelt as their present is.
UNCHANGING = frozenset({"set", "put", "cut", "hit", "shut", "read", "cast", "let"})


def orders(text: str, verbs: Set[str]) -> bool:
    """Whether `text` has one of `verbs` as an order, or as a deed in the making: "I attack you"."""
    said = words.words(_LEAD.sub("", text))
    for index, (before, word, after) in enumerate(
        zip(["go", *said], said, [*said[1:], ""], strict=False)
    ):
        if before in ("i'm", "we're", "am", "you're") and word.endswith("ing"):
            if not verbs.isdisjoint({word[:-3], word[:-4], f"{word[:-3]}e"}):
                return True
        elif word in verbs:
            own = index == 1 and (
                before in ("i", "we")
                or (before == "you" and after in ("", *words.FILLERS, "ahead"))
            )
            governed = before in _GOVERNING or "'" in before or before.endswith("ing")
            # A comma is missing from "He is hurt call a medic".
            run_on = after in _POINTERS and not (governed or word in UNCHANGING)
            if own or run_on or before in (*_JOINS, "rather"):
                return True
    return False


def calls_off(text: str, said: Set[str]) -> bool:
    """Whether `text` is like "Leave the shields down", with a verb that no example has `said`."""
    found = _CALLING_OFF.match(_LEAD.sub("", text))
    return found is not None and " and " not in text and found[0].split()[0] not in said


def wishes(text: str) -> bool:
    """Whether `text`, in lower case, has one of the forms of a wish."""
    return bool(_WISH.search(text))


def is_courtesy(text: str) -> bool:
    """Whether `text` starts with thanks, praise or regret."""
    return bool(_COURTESY.match(_LEAD.sub("", text)))


def remarks(text: str) -> bool:
    """Whether `text`, in lower case, states something and voices no wish."""
    whole, text = text, _LEAD.sub("", text)
    said = words.words(text)
    if _WISH.search(whole) or not said:
        return False
    if _PRONOUN.match(text) or _COURTESY.match(text):
        return True
    if _DETERMINER.match(text):
        # "A dozen herring for the road" is an order, however long.
        long = len(said) > _SHORT_WORDS and said[0] not in ("a", "an")
        return bool(_FINITE.search(text)) or long or "'" in text
    # The subject may be any word, but then a verb follows it closely.
    if any(_GERUND.fullmatch(word) for word in said[:2]) and said[0] not in _ASKING_VERBS:
        return bool(_FINITE.search(text)) or (len(said) > _SHORT_WORDS and said[0].endswith("ing"))
    subject = said[1:2] and said[1] not in words.FILLERS - {"is", "was", "are", "has"}
    return said[0].endswith("'s") or bool(subject and _FINITE.search(" ".join(said[1:3])))
