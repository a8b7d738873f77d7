"""How a clause is meant. Embeddings cannot tell "I want it" from "I don't want it"."""

import itertools
import re
from collections.abc import Set
from typing import Literal, NamedTuple

from ..protocol import tongues, words
from . import mood, phrasing

Stance = Literal["plain", "asking", "denying", "supposing", "reporting", "remarking"]

_SENTENCE = re.compile(r"[^.!?;\n]*(?:[.!?;\n]+(?=\S)[^.!?;\n]*)*[.!?;\n]*")
_TURN = re.compile(
    r",?\s+(?:but|so|(?:and|or)(?= (?:you|i|we) won))\s+(?!many|much|far|long|often|good|kind)",
    re.IGNORECASE,
)
# Where a comma was left out: "Hand me a potion I don't want to die".
_RUN_ON = re.compile(
    r"(\w+ ([\w']+)) (?=(?:i|i'm|i'll|i've|it's|we're|he's|she's) \w)", re.IGNORECASE
)
_BINDING = words.FILLERS - {"it", "them", "him", "her", "me", "you", "please", "now", "one"} | {
    *("because", "before", "after", "until", "while", "since", "unless", "though", "whether"),
    *("think", "wish", "know", "said", "say", "says", "guess", "suppose", "hope", "sure", "maybe"),
    *("perhaps", "may", "must", "many", "way", "time", "day", "not", "believe", "imagine"),
}
_UNFINISHED = re.compile(r"\W*(?:(?:the|that|an?)(?: \w+){1,2}$|when\b|maybe\b|some ?day\b)")
_NOT = r"(?:\w+n't|not|never|no longer|dont|wont|cant|cannot|didnt|no way)"
_LEAD = (
    r"^\W*(?:(?:and|so|but|well|hey|now|just|ok|okay|please|no|actually|wait|lol|oh|um+|uh+),? )*"
)
_SUPPOSING = re.compile(
    rf"\bwhat if\b|\bhypothetical|\bin theory\b|\bwhat (?:would |will )?happens?\b.* if\b"
    r"|\bif only\b|^if (?:\w+ ){1,2}ever\b"
    rf"|{_LEAD}(?:let's )?(?:suppose|supposing|imagine|assume|assuming|say (?:i|we|you"
    r"|that|there))\b(?! i'll)"
    rf"|{_LEAD}(?:if|were i|had i)\b.*\b(?:would|were to|i'd (?!like|love)|one day)\b"
    rf"|{_LEAD}if (?:i"
    r"|we) ever\b"
    r"|\bwould (?:you|it) .* if (?:i|we) (?:were|was|had|made|told|gave|\w+ought|\w+ed)\b"
    r"|\b(?:what would|would (?:i|we|he|she|they|the))\b.* if\b|\bin a world where\b"
    r"|\b(?:you|i)'d .* if (?:i|we|you) (?:\w+ed|\w+ought|had|were)\b|\bwish (?:i|we|you)\b"
)
_UNDECIDED = re.compile(
    r"\b(?:some ?day|one day|another time|some other (?:day|time)|next year|maybe next"
    r"|when i retire|(?:i|we) might"
    r"|maybe (?:i|we|later)|perhaps (?:i|we)"
    r"|think(?:ing)? (?:about|of) \w+ing|wonder (?:what|whether)|was going to)\b"
    r"|\bif (?:i|we) (?:were|had|wanted|asked|ever)\b"
)
PROHIBITION = re.compile(
    rf"{_LEAD}(?:don['\u2019]?t|do not|never)\b(?! (?:you|i|we|care|know|forget)\b)", re.IGNORECASE
)
_DENYING = re.compile(
    rf"\b{_NOT} (?:\w+ ){{0,2}}(?:want|wanna|wish|need|intend|plan|care (?:for|to)"
    r"|going to|gonna|looking|interested"
    r"|here (?:to|for)|come (?:to|for)|have to|ask|ready|buy)(?:s|ing|ed|ning)?\b|\bno (?:need"
    r"|wish|more|point|time to|thanks|thank you|desire|interest|intention|reason|use|plans?)\b"
    r"|\b(?:rather"
    r"|better) not\b|\bhold off\b|\b(?:rather|sooner) .* than\b(?! (?:not|wait))"
    r"|\brather you (?:left|didn't)\b|\brefuse to\b|\bnever ?mind\b|\bchanged my mind\b"
    r"|\balready (?:have|own"
    r"|got)\b|\b(?:i|we|you)(?: (?:will|shall|would|should|must)(?: not| never)|'(?:ll|d) (?:not"
    r"|never)| (?:won't|wont|wouldn't|shouldn't|mustn't|needn't))\b"
    rf"|\blet's not\b|\bno way (?:am|will|would|i)\b|{_LEAD}not\b|\bkeep (?:the|your|it"
    r"|that)\b.*\b(?:shut|closed|locked)\b"
)
_NEGATED = re.compile(
    rf"(?<!why )\b(?:{_NOT}|stop|quit|without)\b(?! (?:you|i|we|forget)\b)((?: [\w']+){{1,2}})"
)
_HEARSAY = re.compile(
    r"\b(?:said|says|told (?:me|us|him|her)|claims?|claimed|i hear|i heard|they say|people say"
    r"|rumou?rs?|used to|apparently|remember when|reckons|always \w+s(?= ))\b|^heard\b"
)
_ASKING = re.compile(
    rf"{_LEAD}(?:what(?! about)|who|whose|where|when|which|why(?! not| don't| won't)|how(?! about)"
    r"|is|was|were|did|does|has|do(?= (?:people|they|many|most|\w+[^isu]s)\b))\b"
    r"|^(?:ever\b|are (?!you|there|we))|^do you (?!have|sell|want|mind|got|do|offer|take|think you)"
    r"|^do you .*\b(?:often|a lot|usually|always)\b|\bprice$|\b(?:how much|tell me (?:about|of|who"
    r"|where|why)|(?:do"
    r"|have) you (?:know"
    r"|like|think|remember|enjoy|miss|ever|heard|seen))\b"
)
REQUEST = re.compile(
    r"\b(?:please|want|wish|need|needs|give|take|get|hand|came (?:here )?(?:to|for)|wondering"
    r"|any chance|^have the|could do with|come (?:back )?for|hoping|(?:i'll|can i|could i|may i"
    r"|might i"
    r"|i will) have|(?:would|i'd|we'd) like|(?:can"
    r"|could|will"
    r"|would) you)\b"
)
SUBJECT = re.compile(
    rf"{_LEAD}(?:i|we|you|he|she|they|it|the|a|an|my|his|her|our|your|that|some\w*|people"
    r"|yesterday|last)\b"
)
_THIRD_PERSON = re.compile(r"(?:he|she|they|some(?:one|body)|(?:the|my|his|her) (?:\w+ )?\w+) \w")
_BYGONE = re.compile(
    r"^(?!.*\b(?:what|how|show|tell|list|find)\b).*\b(?:yesterday|ago|already \w+ed|last (?:night"
    r"|time|week"
    r"|month|year|\w+day))\b"
)
# "No practice today", but not "No open the gate".
_NONE = re.compile(r"(?:please )?no (\w+)\b(?! (?:the|an?|me|my|it|him|her|that|this|here)\b)")
# Another's deed: "You saved my life".
_DEED = re.compile(
    r"^(?:you|he|she|they|(?:the|my|his|her|that) (?:\w+ )?\w+) (\w+) (?:the|an?|my|me|his|her"
    r"|us)\b"
)
_MODAL = frozenset({"to", "be", "should", "must", "can", "will", "and", "the", "a", "my", "is"})
_PAST = dict(
    pair.split(":")
    for pair in re.findall(
        r"\S+",
        """bought:buy sold:sell gave:give took:take stole:steal stolen:steal fought:fight
        built:build dug:dig made:make went:go came:come got:get paid:pay brought:bring
        broke:break lent:lend taught:teach told:tell ran:run flew:fly rode:ride shot:shoot
        slew:slay sang:sing drank:drink ate:eat found:find left:leave led:lead sent:send
        threw:throw drew:draw caught:catch held:hold hid:hide wrote:write fed:feed kept:keep
        stood:stand won:win lost:lose had:have saw:see""",
    )
)


class Clause(NamedTuple):
    """A part of a line, and the stance that it has whatever the action."""

    text: str
    stance: Stance
    english: bool = True


def roots(word: str) -> set[str]:
    """Return the verbs that `word` could be a form of."""
    bare = re.sub(r"(?<=..)(?:ing|ed|es|s)$", "", word)
    guesses = {bare, bare + "e", re.sub(r"(.)\1$", r"\1", bare), re.sub(r"i$", "y", bare)}
    return {word, _PAST.get(word, word)} | (guesses if bare != word else set())


def clauses(line: str, locale: str = "en") -> list[Clause]:
    """Split `line`. A supposition or a report reaches to the end of its sentence, or to a "but"."""
    found, foreign = [], tongues.of(locale)
    english = tongues.language(locale) == "en"
    supposing = foreign.supposing if foreign else _SUPPOSING
    for passage in (part for text in _SENTENCE.findall(line) for part in _TURN.split(text)):
        supposed, reported = bool(supposing.search(_plain(passage))), False
        for text in words.clauses(passage if foreign else _RUN_ON.sub(_parted, passage)):
            own = _stance(_plain(text), locale)
            reported = own == "reporting" or (reported and not REQUEST.search(_plain(text)))
            found.append(
                Clause(text, "supposing" if supposed else "reporting" if reported else own, english)
            )
    return found


def toward(clause: Clause, verbs: Set[str], said: Set[str]) -> Stance:
    """Return the clause's stance on an action with these `verbs`, whose examples have `said`.

    "It isn't working" denies nothing that is asked for, and "I lost it" reports no such thing.
    """
    if clause.stance != "plain":
        return clause.stance
    text = _plain(clause.text)
    for negated in _NEGATED.finditer(text):
        if negated[0].split()[0] not in verbs and any(roots(w) & verbs for w in negated[1].split()):
            return "denying"
    if (none := _NONE.match(text)) and roots(none[1]) & said - words.FILLERS:
        return "denying"
    if mood.orders(text, verbs | phrasing.kin_of(verbs)) and not _BYGONE.search(text):
        return "plain"
    if clause.english and mood.calls_off(text, said):
        return "denying"
    stated = bool(SUBJECT.match(text)) or clause.text.lstrip()[:1].isupper()
    past = _is_past(text, said) or (stated and _was_done(text, verbs, said))
    if (past and not REQUEST.search(text)) or (mood.is_courtesy(text) and mood.remarks(text)):
        return "reporting"
    return "remarking" if clause.english and mood.remarks(text) else "plain"


def _is_past(text: str, said: Set[str]) -> bool:
    """Whether `text` tells of anything that is over, in words that no example has."""
    deed = _DEED.search(text)
    word = deed[1] if deed else words.words(text)[0]
    past = word in _PAST or (len(word) > 4 and word.endswith("ed") and not word.endswith("eed"))
    return bool(_BYGONE.search(text)) or (past and word not in {*said, "got", "lost", "need"})


def _was_done(text: str, verbs: Set[str], said: Set[str]) -> bool:
    """Whether `text` has one of `verbs` in the past, or as another's habit."""
    spoken = words.words(text)
    for before, word in itertools.pairwise(spoken):
        if word in mood.UNCHANGING & verbs and before not in _MODAL and _THIRD_PERSON.match(text):
            return True
        past = word in _PAST or word.endswith("ed")
        habit = word.endswith("s") and SUBJECT.match(text) and spoken[0] not in ("i", "we")
        noun = before in ("the", "a", "my", "your", "some", "these", "those", "of", "any")
        if (past or habit) and not noun and word not in said and roots(word) & verbs - {word}:
            return True
    return False


def _parted(run: re.Match[str]) -> str:
    unfinished = _UNFINISHED.match(run.string[: run.end(1)].casefold())
    return run[0] if unfinished or run[2].casefold() in _BINDING or "'" in run[2] else f"{run[1]}, "


def _plain(text: str) -> str:
    return " ".join(text.replace("\u2019", "'").casefold().split())


def _stance(text: str, locale: str) -> Stance:
    if foreign := tongues.of(locale):
        if foreign.reporting.search(text) and not foreign.asking.match(text):
            return "reporting"
        if foreign.denying.search(text):
            return "denying"
    if _UNDECIDED.search(text):
        return "supposing"
    if _ASKING.search(text) or (foreign and foreign.asking.match(text)):
        return "asking"
    if PROHIBITION.match(text) or _DENYING.search(text):
        return "denying"
    return "reporting" if _HEARSAY.search(text) and not REQUEST.search(text) else "plain"
