"""Match a question about time with memories' times and words."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

_MONTHS = "January February March April May June July August September October November December"
# With no day or year beside it, a month needs "in" or the like: "May I" is no date.
_DATE = re.compile(
    r"\b(?P<lead>(?:in|of|during|since|last|early|late) )?(?:(?P<before>\d\d?)(?:st|nd|rd"
    r"|th)? (?:of )?)?"
    rf"(?P<month>{_MONTHS.replace(' ', '|')})\b(?: (?P<after>\d\d?)(?:st|nd|rd|th)?\b)?"
    r"(?:,? ?(?P<year>\d{4}))?",
    re.IGNORECASE,
)
_ASKS_WHEN = re.compile(r"\W*(?:when|how long)\b", re.IGNORECASE)
_TIME_WORDS = (
    "yesterday today tomorrow tonight last next ago recently week weekend month year "
    "monday tuesday wednesday thursday friday saturday sunday"
)
_TOLD_WITHIN_DAYS = 7


def time_words(question: str) -> list[str]:
    """Return the words that an answer is likely to have, if `question` asks when."""
    return _TIME_WORDS.split() if _ASKS_WHEN.match(question) else []


def nearness(question: str, times: NDArray[np.floating[Any]]) -> NDArray[np.float64]:
    """Return 1 for each Unix time on the date that `question` names, and less for later ones."""
    for date in _DATE.finditer(question):
        day, year = date["before"] or date["after"], date["year"]
        if not (date["lead"] or day or year):
            continue
        days = (times.clip(-1e11, 1e11) // 86_400).astype("int64").astype("datetime64[D]")
        years = np.datetime64(year, "Y") if year else days.astype("datetime64[Y]")
        month = _MONTHS.casefold().split().index(date["month"].casefold())
        start = (years + np.timedelta64(month, "M")).astype("datetime64[D]")
        since = (days - start).astype(np.float64) - (int(day or 1) - 1)
        late = (since - (0 if day else 30)).clip(0)
        return np.where(since < -1, 0.0, np.exp(-late / _TOLD_WITHIN_DAYS))
    return np.zeros(len(times))
