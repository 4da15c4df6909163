"""Tells a usage limit from the other reasons for which a provider refuses a request."""

import re

from warmstart.adapters.readers import moment
from warmstart.handoff.events import Limit

LONGEST_THROTTLE_SECONDS = 120
_LONGEST_WAIT_SECONDS = 10**10
_PAYMENT_REQUIRED = 402
_TOO_MANY_REQUESTS = 429


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


# A shorter conversation gets past these, even where the message speaks of credits.
_TOO_LARGE = _any_of(
    r"(?:long|extended|\dM)[ -]context|context (?:window|length|limit|size)",
    r"(?:prompt|input|request|message|conversation|payload) (?:is )?too (?:long|large|big)",
)
# Providers send a spent balance with any status.
_NO_MONEY = _any_of(
    r"(?:insufficient|not enough|negative) (?:\w+ )?(?:balance|credit|fund|quota)",
    r"(?:balance|credits?|funds) (?:\w+ ){0,2}(?:too low|insufficient|exhausted|depleted|used up|run out|empty)",
    r"(?:out of|no more|no remaining|used all(?: \w+){0,2}) (?:extra usage|(?:usage )?credit|fund)",
    r"no (?:credits?|funds|balance) (?:left|remaining)|requires more credits|payment required",
    r"spend(?:ing)? (?:cap|limit)|(?:billing|credit) (?:hard )?limit|余额不足",
    r"(?<!session )(?<!thinking )(?<!token )(?<!retry )budget (?:has been |is )?(?:exceeded|exhausted)",
)
# The next minute or another try gets past these.
_PASSING = _any_of(
    r"per[ -]?(?:min|sec)|/ ?min|\b[IO]?[RT]P[MS]\b|overloaded|concurren|not your usage limit",
    r"(?:no|at|model|over|server) capacity|high (?:demand|load|traffic)|rate-limited upstream",
    r"(?:disk|storage) quota",
)
_LONG_PERIOD = _any_of(
    r"(?:hour|daily|week|month|session)\w*[ -](?:\w+ ){0,2}(?:limit|quota|allowance|allocation|cap\b)",
    r"per[ -]?(?:day|week|month)|\b[RT]PD\b|(?:limit|quota|allowance) for (?:today|th(?:e|is) (?:day|week|month))",
)
_USED_UP = _any_of(
    r"usage ?(?:limit|cap\b)|(?:quota|allowance) (?:\w+ ){0,2}(?:exceeded|exhausted|used up|reached)",
    r"(?:hit|reached|exceeded|exhausted|used up) your (?![\w -]{0,30}rate limit)[\w -]{0,30}"
    r"(?:limit|quota|capacity|allowance)",
    r"out of (?:quota|usage)|\bno (?:remaining )?quota",
)
_WAIT = re.compile(r"(?ai)(?:retry|try again|resets?|wait)(?: in| after| for)? ((?:\d[\d.]{0,15} ?[a-z]{1,12},? ?)+)")
_AMOUNT = re.compile(r"(?ai)(\d+(?:\.\d+)?) ?(ms|milli|d|h|m(?!o)|s)")
_UNIT_SECONDS = {"ms": 0.001, "milli": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}


def limit_in(at: float, message: str, status: object = None, wait: float | None = None) -> Limit | None:
    """For an error that ended a turn. `wait` is how many seconds the provider asked for, if it did."""
    words = message[:2000].replace("_", " ")  # An error's code then reads as its message does.
    asked = _wait_in(words) if wait is None else wait
    is_long_wait = asked is not None and asked > LONGEST_THROTTLE_SECONDS
    limit = Limit(at)
    if asked and is_long_wait and asked < _LONGEST_WAIT_SECONDS:
        limit = Limit(at, moment(at + asked))
    if status == _PAYMENT_REQUIRED:
        return limit
    if _TOO_LARGE.search(words):
        return None
    if _NO_MONEY.search(words):
        return limit
    if status == _TOO_MANY_REQUESTS and wait is not None:
        return limit if is_long_wait else None
    if _PASSING.search(words):
        return None
    if _LONG_PERIOD.search(words):  # Google suggests a wait of some seconds even for a daily quota.
        return limit
    if asked is not None and not is_long_wait:
        return None
    if status == _TOO_MANY_REQUESTS or _USED_UP.search(words):
        return limit
    return limit if is_long_wait and "limit" in words.lower() else None


def _wait_in(words: str) -> float | None:
    """The seconds in a phrase such as "retry in 34.5s" or "try again in 2 hours 5 minutes"."""
    phrase = _WAIT.search(words)
    amounts = _AMOUNT.findall(phrase[1]) if phrase else []
    if not amounts:
        return None
    return sum(float(number) * _UNIT_SECONDS[unit.lower()] for number, unit in amounts)
