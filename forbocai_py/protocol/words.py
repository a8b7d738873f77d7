"""The little English that matching and recall need: words, stems and clauses."""

import functools
import re
from collections.abc import Iterable

_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)?")
_CLAUSE_END = re.compile(
    r"[.!?;,]+(?:\s+|$)(?:(?:but|so)\s+)?|\n\s*|\s+(?:but|so)\s+(?!many|much|far|long|often|good"
    r"|kind)",
    re.IGNORECASE,
)
_TITLES = "Mr Mrs Ms Dr St Mt Capt Cpt Cmdr Sgt Lt Col Gen Prof Rev Mme Mlle Sr Sra Hr Fr Nr vs"
# Put before a full stop, this leaves out the one in "Capt. Marr".
NO_TITLE = "".join(rf"(?<!\b{title})" for title in _TITLES.split())
SENTENCE_END = re.compile(rf"{NO_TITLE}(?<!\.)[.!?]+(?=\s|$)")
_ENDINGS = (
    (re.compile(r"'s$"), ""),
    (re.compile(r"(?:(?<=kni)|(?<=wi))ves$"), "fe"),
    (re.compile(r"(?:(?<=wol|hal|loa|hie)|(?<=el))ves$"), "f"),
    (re.compile(r"(?<=..[^su])s$"), ""),
    # What is left of "rubies" and "torches" must meet "ruby" and "torch", as must "pie" and "axe".
    (re.compile(r"(?<=.)ie$"), "y"),
    (re.compile(r"(?:(?<=.[sxzo])|(?<=[cs]h))e$"), ""),
)
FILLERS = frozenset(
    re.findall(
        r"\S+",
        """a about all also am an and any are as at be been but by can could did do does for from
        had has have he her here him his how i i'd i'll i'm i've if in is it it's its just me might
        much my now of on one or our please shall she should so some something that that's the their
        them then there these they this those to too us very was we were what what's when where
        which who why will with would you you're your yours""",
    )
)
_PAST = dict(
    pair.split(":")
    for pair in re.findall(
        r"\S+",
        """bought:buy sold:sell gave:give took:take stole:steal stolen:steal fought:fight
        built:build dug:dig made:make went:go came:come got:get paid:pay brought:bring
        broke:break lent:lend taught:teach told:tell ran:run flew:fly rode:ride shot:shoot
        slew:slay sang:sing drank:drink ate:eat found:find left:leave led:lead sent:send
        threw:throw drew:draw caught:catch held:hold hid:hide wrote:write fed:feed kept:keep
        slain:slay done:do taken:take stood:stand won:win lost:lose had:have saw:see""",
    )
)


def words(text: str) -> list[str]:
    """Return the words of `text` in lower case."""
    return _WORD.findall(text.replace("\u2019", "'").casefold())


def located(text: str) -> list[tuple[str, int, int]]:
    """Return each word of `text` in lower case, with where it starts and ends."""
    return [(m[0].casefold(), *m.span()) for m in _WORD.finditer(text.replace("\u2019", "'"))]


@functools.lru_cache(maxsize=8192)
def stem(word: str) -> str:
    """Return `word` without a plural or possessive ending."""
    for ending, replacement in _ENDINGS:
        word = ending.sub(replacement, word)
    return word


def roots(word: str) -> set[str]:
    """Return the verbs that `word` could be a form of."""
    bare = re.sub(r"(?<=..)(?:ing|ed|es|s)$", "", word)
    guesses = {bare, bare + "e", re.sub(r"(.)\1$", r"\1", bare), re.sub(r"i$", "y", bare)}
    return {word, _PAST.get(word, word)} | (guesses if bare != word else set())


def forms(word: str) -> set[str]:
    """Return the verbs and the noun that `word` could be a form of."""
    return roots(word) | {stem(word)}


def all_forms(said: Iterable[str]) -> set[str]:
    """Return the `forms` of every word that is `said`."""
    return {form for word in said for form in forms(word)}


def ends_in(word: str, kind: str) -> bool:
    """Whether `word` is a compound of `kind`, as "longbow" is of "bow"."""
    return word.endswith(kind) and min(len(kind), len(word) - len(kind)) > 2


def is_past(word: str) -> bool:
    """Whether `word` is a verb in the past."""
    return word in _PAST or word.endswith("ed")


def content(text: str) -> list[str]:
    """Return the words of `text` that carry its meaning."""
    return [word for word in words(text) if word not in FILLERS]


def telling(text: str) -> list[str]:
    """Return the content of `text` without its denials, as two lines are not alike for those."""
    return [word for word in content(text) if word not in ("not", "never") and "n't" not in word]


def stems(text: str) -> set[str]:
    """Return the stems of the content of `text`."""
    return set(map(stem, content(text)))


def sentences(text: str) -> list[str]:
    """Split `text` into its sentences."""
    return SENTENCE_END.sub("\\g<0>\n", " ".join(text.split())).replace("\n ", "\n").splitlines()


def clauses(text: str) -> list[str]:
    """Split `text` at punctuation and at "but" and "so"."""
    return [clause for clause in _CLAUSE_END.split(text) if words(clause)]


def spoken_name(identifier: str) -> str:
    """Turn ALLOW_PASSAGE or attackerId into lower-case words."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", identifier).lower()
