"""Answer in a language that the Selector does not know, by shared words and by meaning."""

from collections.abc import Sequence

from ..memory.exchanges import Exchange
from ..protocol import words
from ..protocol.definitions import AgentSpec
from ..protocol.messages import Memory
from ..protocol.vectors import Embeds
from .answer import Answer
from .options import Move
from .recollection import Statement, question_in, statements, undisputed

# A score is a cosine, plus `_WORDS` for having all the question's words. A player's claim is less
# to be trusted than the game.
_WORDS, _CLAIMED = 0.25, -0.2
# From the first score a statement answers if it has a long word of the question, and from the
# second in any case.
_RELATED, _LIKELY = 0.31, 0.62


def answer(
    now: Exchange, matches: Sequence[Memory], spec: AgentSpec, embedder: Embeds | None
) -> Answer:
    """Return the statement among `matches` that answers the line, if it asks and one does."""
    question = question_in(now.heard, spec.locale)
    asked = words.content(question)

    def score(statement: Statement) -> float:
        covered = _coverage(asked, statement.fact)
        vectors = [embedder.embed(each) for each in (question, statement.key)] if embedder else []
        near = float(vectors[0] @ vectors[1]) if vectors else covered / 2
        return near + _WORDS * covered + _CLAIMED * statement.claimed

    told = undisputed(list(statements(question, matches, now, spec)), ()) if question else []
    if best := max(told, key=score, default=None):
        worded = _coverage([word for word in asked if len(word) > 4], best.fact)
        if score(best) >= (_RELATED if worded else _LIKELY):
            return Answer(f"{best.lead} {best.fact}".strip(), (), best.sources, Move.SENTENCE)
    # Short questions, such as "How are you?", are taken for small talk.
    factual = sum(len(word) > 3 for word in words.words(question)[1:]) > 1
    return Answer(move=Move.UNKNOWN if factual else Move.NEWS)


def _coverage(keys: Sequence[str], text: str) -> float:
    forms = words.all_forms(words.words(text))
    return sum(bool(words.forms(key) & forms) for key in keys) / max(1, len(keys))
