"""What a drafting model is asked for each field, and what its drafts are held to."""

import itertools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from ...cortex.engine import Message, Sampling
from ...logic import parameters
from ...logic.expressions import expression, placeholders
from ...logic.facts import Facts
from ...logic.safety import Guard
from ...protocol import words
from ...protocol.definitions import ActionSpec, Law, Persona, Rule
from ...protocol.errors import ForbocError
from ...protocol.messages import AgentAction
from ...protocol.wording import clipped, in_world, one_line, quoted, sentence
from ...speech.censor import Censor
from ...turn import deeds

_LINE_CHARS, _PASSAGE_CHARS, _PERSONA_CHARS = 300, 500, 300
_LINE_TASK = (
    "You rewrite a plain line from a game in the voice of the character who says it to a "
    "traveller. Use new words, but keep the meaning, each number and each {placeholder}. "
    "Be brief, and add no facts.",
    "Hob. A gloomy old ferryman.\nHob refuses.\n"
    'Plain: "No. The crossing costs 14 silver, and you have too little."\nKeep: 14',
    '"No. It is 14 silver to cross, and your pockets are as empty as my days."',
    'Pia. A bubbly young baker.\nPlain: "I will bake you the {item}. You pay 6."\nKeep: {item} 6',
    '"Ooh, a {item}, coming right up! That will be 6, sweetie."',
    'Krag. A surly jailer.\nTalks like: "Rules are rules."\nKrag says yes.\n'
    'Plain: "Your fine is paid. You may leave."',
    '"All paid up. Now get out of my sight."',
)
_LORE_TASK = (
    "You turn a writer's notes into short, plain sentences. Each has one fact, and names its "
    "subject. Keep every name and number. Add nothing.",
    "Notes: Greywater Mill - burned 12 yrs ago, owner Sal (Hob's sister), now haunted.",
    "\"Greywater Mill burned down 12 years ago. Sal owned Greywater Mill. Sal is Hob's sister. "
    'Greywater Mill is haunted now."',
    "Notes: Ilse: healer, Tor's aunt, hates cats. Frost moss = cures fever, only grows by the "
    "falls.",
    "\"Ilse is a healer. Ilse is Tor's aunt. Ilse hates cats. Frost moss cures fever. "
    'Frost moss grows only by the falls."',
)
# A refusal's first words are ours, so that it refuses whatever the model adds.
_REFUSING = ("No,", "I'm afraid not.", "No.")
_DENIAL = re.compile(r"\b(?:no|not|never|nobody|nothing|cannot|sorry|refuse|afraid)\b|n't\b", re.I)
# A line that agrees may well have a denial in it, as "No questions asked" has.
_REFUSAL = re.compile(
    r"^(?:\w+, )?(?:no[,.!]|never\b|sorry\b)|\b(?:nobody|not for sale|I refuse|I won't"
    r"|(?:I|you)(?: cannot| can't| (?:will|shall|may|am|are) not|'m not|'re not)|afraid not)\b",
    re.I,
)
_CONSENT = re.compile(
    r"\b(?:yes|sure|of course|very well|all ?right|okay|go (?:on|ahead|in)|come (?:on )?in|sold"
    r"|here (?:you|it is)|here's|(?:it's|it is|all) yours|no (?:problem|worries|trouble|need)"
    r"|can't (?:wait|refuse|say no|resist|stop you)|you (?:may|can) (?:pass|go|have|take|enter)"
    r"|(?:but|,) I(?:'ll| will| can)(?!'t| not))\b",
    re.I,
)
_DECLINING = re.compile(r"refus|declin|reject|den[yi]|forbid", re.I)
_AT_LEAST = re.compile(r"\s*[a-zA-Z][\w.]*\s*>")
_UNSPOKEN = re.compile(r"[*\[\]()<>{}#_`|~\\/@=]")
_SLOT = re.compile(r"\{([^{}]+)\}")
_MARK = re.compile(r"\{[^{}]+\}|\d+")
_NUMERIC = re.compile(r"price|cost|amount|count|quantity|offer|stock|gold|reward", re.I)
_NAME = re.compile(r"(?<=[a-z,;] )(?!I\b)[A-Z][^\W\d_]+")


@dataclass(frozen=True)
class Brief:
    """A request for drafts of `source`. The model sees each placeholder as its mark in `slots`.

    A draft has the `needed` marks. It `refuses`, or grants, or for None does as `source` does.
    """

    persona: Persona
    situation: Sequence[str]
    source: str = ""
    slots: Mapping[str, str] = field(default_factory=dict)
    needed: frozenset[str] = frozenset()
    refuses: bool | None = None
    is_lore: bool = False

    @property
    def wanted(self) -> int:
        """Lines can be put in many ways, and plain facts in few."""
        return 1 if self.is_lore else 3

    def sampling(self, earlier: Sequence[str]) -> Sampling:
        """Lore stays close to its notes. Left alone, a model would copy a line too."""
        if self.is_lore:
            return Sampling(48 + len(self.source) // 2, temperature=0.5)
        said = (self.source, *earlier, *self.persona.sample_lines[:2])
        starts = "\n".join(word for line in said for word in re.findall(r"^[A-Za-z]+", line))
        return Sampling(32 + len(self.source) // 4, temperature=0.8, avoid=starts)

    def messages(self) -> list[Message]:
        """Return the chat, which teaches by example as a small model follows no long order."""
        task, *shown = _LORE_TASK if self.is_lore else _LINE_TASK
        asked = [f"Notes: {self.source}"] if self.is_lore else self._request()
        chat = enumerate([*shown, "\n".join(asked)])
        turns = (Message("assistant" if index % 2 else "user", text) for index, text in chat)
        return [Message("system", task), *turns]

    def opening(self, attempt: int) -> str:
        """Return the words that a draft starts with."""
        return _REFUSING[attempt % len(_REFUSING)] if self.refuses else ""

    def fault(self, draft: str, guard: Guard) -> str:
        """Return what is wrong with `draft`: its placeholders, form, facts or outcome, or ""."""
        used = set(_MARK.findall(draft))
        bare, given = (self._unmarked(text, lambda _source: "it") for text in (draft, self.source))
        if self.needed - used:
            return "placeholders"
        if _UNSPOKEN.search(bare) or not draft.endswith((".", "!", "?")):
            return "form"
        persona = self.persona
        known = " ".join([_name(persona), persona.description, *persona.sample_lines])
        censor = Censor(guard, _name(persona), " ".join(self.situation), known, given, ())
        names = set(map(str.casefold, _NAME.findall(given))) if self.is_lore else set()
        if (
            censor.forbids(bare, english=True)
            or set(parameters.numbers(bare)) != set(parameters.numbers(given))
            or set(map(words.stem, names)) - words.stems(bare)
        ):
            return "facts"
        return "outcome" if self._contradicts(bare, given) else ""

    def written(self, draft: str) -> str:
        """Return `draft` as it goes into the field."""
        if self.is_lore:
            return "\n".join(words.sentences(draft))
        return self._unmarked(draft, lambda source: f"{{{source}}}")

    def _request(self) -> list[str]:
        about = in_world(clipped(self.persona.description, _PERSONA_CHARS), "")
        asked = [f"{_name(self.persona)}. {about}".strip()]
        if samples := [quoted(clipped(each, 100)) for each in self.persona.sample_lines[:2]]:
            asked.append(f"Talks like: {' '.join(samples)}")
        asked += self.situation
        if self.source:
            asked.append(f"Plain: {quoted(self.source)}")
        if self.needed:
            asked.append(f"Keep: {' '.join(sorted(self.needed, key=self.source.find))}")
        return asked

    def _contradicts(self, draft: str, given: str) -> bool:
        denies, denied = bool(_DENIAL.search(draft)), bool(_DENIAL.search(given))
        if ("?" in draft and "?" not in given) or (denied and not denies):
            return True
        if self.is_lore:
            return denies != denied
        if self.refuses is False:
            return bool(_REFUSAL.search(draft))
        return any(each.casefold() not in given.casefold() for each in _CONSENT.findall(draft))

    def _unmarked(self, text: str, fill: Callable[[str], str]) -> str:
        slots = self.slots
        return _MARK.sub(lambda mark: fill(slots[mark[0]]) if mark[0] in slots else mark[0], text)


def for_action(persona: Persona, spec: ActionSpec, facts: Facts, *, refusal: bool) -> Brief:
    """Ask for an action's line, or its refusal line."""
    line = spec.refusal_line if refusal else spec.line
    deed = words.spoken_name(spec.type)
    names = [each.name for each in spec.parameters if each.required and each.type == "string"]
    # The line of an action such as REFUSE_BRIBE says no when the action is done.
    declines = _DENIAL.search(line) or _DECLINING.search(deed)
    refuses = None if declines and not refusal else refusal
    stance = "refuses" if refusal else "says yes"
    situation, plain = [f"{_name(persona)} {stance}."] if refuses is not None else [], line
    if request := next(filter(str.strip, [*spec.examples, spec.description]), ""):
        situation.insert(0, f"Traveller: {quoted(clipped(request, 100))}")
    if not line.strip():
        plain = _plain(spec, names, facts, refusal=refusal)
        if not refusal:
            situation.append(f"{_name(persona)} does this: {deed}.")
        elif keys := list(_keys(spec.when)):
            short = f"Reason: not enough {keys[0]}." if _AT_LEAST.match(spec.when) else ""
            situation.append(short or f"It depends on: {' and '.join(keys)}.")
    source, slots = _simplified(plain)
    needed = frozenset(slots if line.strip() else filter(str.isdigit, slots))
    slots = {f"{{{each.name}}}": each.name for each in spec.parameters} | slots
    return Brief(persona, situation, source, slots, needed, refuses)


def _plain(spec: ActionSpec, names: list[str], facts: Facts, *, refusal: bool) -> str:
    """Return a line to start from, for an empty field."""
    marks = {name: f"{{{name}}}" for name in names}
    deed = next(iter(deeds.worded(spec, AgentAction(type=spec.type), marks, "")), "")
    if refusal or _DECLINING.search(spec.type):
        return f"No, I will not {deed if refusal and deed else 'do that'}."
    things, priced = " and ".join(marks.values()), _is_priced(spec, facts)
    if deed:
        return f"I will {deed}." + " You pay {price}." * priced
    if things:
        return f"The {things} costs {{price}}." if priced else f"Very well, the {things}."
    return ""


def for_law(persona: Persona, law: Law) -> Brief:
    """Ask for what is said while a law holds."""
    source, slots = _simplified(law.line)
    directive = in_world(clipped(_SLOT.sub("something", law.directive), _LINE_CHARS), "")
    situation = [f"{_name(persona)} is told: {sentence(directive)}"] if directive else []
    if law.action:
        situation.append(f"{_name(persona)} does this: {words.spoken_name(law.action)}.")
    if not (source or situation):
        raise _nothing_to_go_on("Give the law a directive, an action or a rough line.")
    # Such a law's line answers each request that it forbids.
    refuses = True if law.allowed_actions and not law.action else None
    return Brief(persona, situation, source, slots, frozenset(slots), refuses)


def for_rule(persona: Persona, rule: Rule) -> Brief:
    """Ask for what is said when a rule refuses."""
    if not rule.refusal_line.strip():
        raise _nothing_to_go_on("Write the reason first, as roughly as you like.")
    source, slots = _simplified(rule.refusal_line)
    return Brief(persona, [f"{_name(persona)} refuses."], source, slots, frozenset(slots), True)


def for_lore(passage: str) -> Brief:
    """Ask for plain sentences of one fact each. Agents share lore, so it is in no one's voice."""
    if not (source := " ".join(map(sentence, filter(str.strip, passage.splitlines())))):
        raise _nothing_to_go_on("Write the facts first, as roughly as you like.")
    if len(source) > _PASSAGE_CHARS:
        cause = f"A passage to redraft can have {_PASSAGE_CHARS} characters."
        raise ForbocError("input_too_long", cause, "Select a few of its lines, and click Draft.")
    return Brief(Persona(), [], source, is_lore=True)


def _nothing_to_go_on(remedy: str) -> ForbocError:
    return ForbocError("invalid_input", "There is nothing to draft from.", remedy)


def _name(persona: Persona) -> str:
    return clipped(persona.display_name, 40) or "The character"


def _simplified(line: str) -> tuple[str, dict[str, str]]:
    """Give each placeholder a mark. A model garbles {item.price * amount}, but keeps 17."""
    if len(line) > _LINE_CHARS:
        cause = f"A line to redraft can have {_LINE_CHARS} characters."
        raise ForbocError("input_too_long", cause, "Shorten it.")
    marks: dict[str, str] = {}
    free = (str(number) for number in itertools.count(17, 6) if str(number) not in line)
    for source in dict.fromkeys(source for _place, source in placeholders(line)):
        paths = expression(source).paths
        name = paths[0][-1] if paths and not re.search("[\"']", source) else "remark"
        while f"{{{name}}}" in marks.values():
            name += "s"
        marks[source] = next(free) if _NUMERIC.search(name) else f"{{{name}}}"
    simple = _SLOT.sub(lambda slot: marks[slot[1]], line)
    return one_line(simple), {mark: source for source, mark in marks.items()}


def _is_priced(spec: ActionSpec, facts: Facts) -> bool:
    with suppress(ForbocError):
        return any(each.price is not None for each in parameters.all_choices([spec], facts))
    return False


def _keys(condition: str) -> Iterator[str]:
    for path in dict.fromkeys(expression(condition).paths):
        yield words.spoken_name(" ".join(path)).replace("player", "traveller")
