"""Choose the statement that answers an open question, and say how sure that is."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..protocol import words
from ..protocol.messages import Memory
from ..protocol.vectors import Embeds
from .answer import Answer, Finding

# Words that a question has, and that its answer need not have.
ASKING = words.stems(
    """name named call called know knew heard hear tell told remember recall remind again say said
    get got go going come came happen happened find found next exactly anything kind sort many long
    old far whose whom who's where's when's whats whos wheres way thing time these days today lately
    usually ever really located keep kept anyone someone mention mentioned earlier before use used
    make made year see saw seen more idea actually anyway around"""
)
# A score is a cosine, plus this for having all the question's words.
_WORDS = 0.25
# These scores were chosen on the tuning sets in benchmarks/cases/speech and benchmarks/cases/talk.
_RELATED, _LIKELY, _ON_TOPIC = 0.31, 0.62, 0.25
_ONE_WORD = 0.45
_SOUGHT = re.compile(r"(?:(?<='s )|(?<=is the )|(?<='s the ))\w+")
_NAME = re.compile(r"(?<=[a-z] )(?!I\b)[A-Z]\w+")


class Statement(NamedTuple):
    """`fact` is in the agent's words, and is found by its `key`. Its score starts at `lead`."""

    fact: str
    key: str
    sources: Sequence[Memory] = ()
    lead: float = 0.0


def coverage(keys: Sequence[str], text: str) -> float:
    """Return the share of `keys` that `text` has in some form."""
    forms = words.all_forms(words.words(text))
    return sum(bool(words.forms(key) & forms) for key in keys) / max(1, len(keys))


def best_for(
    question: str, statements: Sequence[Statement], embedder: Embeds | None, *, english: bool = True
) -> Answer | None:
    """Return the best statement, if any is related to the question."""
    asked = words.content(question)
    keys = [word for word in asked if words.stem(word) not in ASKING] or asked
    scored, names = [], _NAME.findall(question) * english
    for each in statements:
        # What is known of one ship is no answer about another.
        if names and not coverage(words.words(" ".join(names)), f"{each.fact} {each.key}"):
            continue
        covered = coverage(keys, f"{each.fact} {each.key}")
        near = (
            float(embedder.embed(question) @ embedder.embed(each.key)) if embedder else covered / 2
        )
        # A word that the statement lacks may ask for something else about the same thing.
        settles = covered == 1 and near >= (_ON_TOPIC if keys[1:] or each.lead > 0 else _ONE_WORD)
        scored.append((near + _WORDS * covered + each.lead + 0.1 * settles, settles, each))
    if not scored:
        return None
    score, settles, best = max(scored, key=lambda each: each[0])
    # "The sheriff's wife" has most of the words of a fact about the sheriff.
    sought = [word for word in _SOUGHT.findall(question.casefold())[-1:] if word in keys]
    likely = score >= _LIKELY and coverage(sought, best.fact) == bool(sought)
    finding = Finding.SETTLES if settles else Finding.LIKELY if likely else Finding.RELATED
    related = score - max(0, best.lead) / 2 >= _RELATED
    return Answer(finding, best.fact, (), best.sources, score) if related else None
