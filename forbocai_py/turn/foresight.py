"""Have the model read a turn's prompt while its line is still being typed.

A guess changes nothing but the cache. The turn makes its own prompt, and reuses what matches.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from ..answers.recollection import question_in
from ..protocol import limits
from ..protocol.wording import speaker_name
from ..speech.plan import Aim
from .cue import Cue
from .mind import Mind
from .reactions import felt
from .staging import decider_for, exchange_for, manner, scene_for

_ENDS = (".", "!", "?")


def anticipate(mind: Mind, typed: object, context: Mapping[str, Any]) -> None:
    """Get ready for a line that begins with `typed`."""
    if mind.queue.pending():
        return
    text = limits.clean(typed[: limits.LINE_CHARS]) if isinstance(typed, str) else ""
    language = mind.voice.language()
    if not (text.strip() and language):
        mind.prepare(evict=True, speaker=speaker_name(context))
        return
    line, whole = _guess(text, mind.spec.locale)
    cue = Cue("line", line)
    facts = mind.facts(context, cue)
    dialogue = mind.conversation(facts, speaking=True).state
    decider = decider_for(mind, lambda _line, _question, _answers: None, dialogue)
    decision = decider.decide(cue, facts, mind.record.directives, mind.moment().now)
    decision = felt(decision, cue, mind.spec, partial(mind.reader, of_feelings=True), dialogue.said)
    mood = manner({**decision.facts.state, **decision.state_changes})
    exchange = replace(exchange_for(mind, cue, decision), mood=mood)
    scene = scene_for(mind, cue, decision, exchange, None)
    # Half of a question seldom has an answer. Reading for that would drop the memories.
    hasty = scene.plan.aim == Aim.UNKNOWN and not text.rstrip().endswith(_ENDS)
    worded = mind.voice.words_it(language, scene) and not decision.fixed
    if worded and not (hasty or decision.deflected or mind.queue.pending()):
        mind.voice.read_ahead(language, scene, whole=whole)


def _guess(text: str, locale: str) -> tuple[str, bool]:
    """Return the line if it were to end here, and whether it may."""
    line = text.strip()
    if line.endswith(_ENDS):
        return line, True
    if not text[-1].isalnum():
        return line, False
    # Who begins with a capital usually ends with a mark.
    mark = "?" if question_in(line, locale) else "."
    return line + mark * line[0].isupper(), True
