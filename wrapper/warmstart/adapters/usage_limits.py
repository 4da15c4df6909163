"""Tells a usage limit from the other reasons for which a provider refuses a request."""

import re

from warmstart.adapters.readers import moment
from warmstart.handoff.events import Limit

LONGEST_THROTTLE_SECONDS = 120
_PAYMENT_REQUIRED = 402
_TOO_MANY_REQUESTS = 429
# Providers send a spent balance with any status.
_NO_MONEY = re.compile(
    r"(?i)insufficient[ _](?:account )?(?:balance|credit|fund|quota)|(?:balance|credits?) (?:is |are )?"
    r"(?:too low|exhausted|depleted|used up)|(?:out of|no more|no remaining) (?:extra usage|credit|fund)"
    r"|spend(?:ing)? (?:cap|limit)|billing[ _](?:hard[ _])?limit"
)
# The next minute, a shorter conversation or another try gets past these.
_PASSING = re.compile(
    r"(?i)per[ _-]?(?:min|sec)|\b[IO]?[RT]PM\b|long[ -]context|context (?:window|length)|too (?:long|large)"
    r"|overloaded|concurren|not your usage limit"
)
_USED_UP = re.compile(
    r"(?i)usage[ _]?limit|(?:hour|daily|week|month|session)\w*[ -](?:\w+ )?(?:limit|quota)|per[ _-]?day"
    r"|(?:hit|reached|exceeded|exhausted) your [\w -]{0,30}(?:limit|quota|capacity)|quota[ _](?:exceeded|exhausted)"
)


def limit_in(at: float, message: str, status: object = None, wait: float | None = None) -> Limit | None:
    """For an error that ended a turn. `wait` is how many seconds the provider asked for, if it did."""
    message = message[:2000]
    is_long_wait = wait is not None and wait > LONGEST_THROTTLE_SECONDS
    limit = Limit(at, moment(at + wait) if wait and is_long_wait else None)
    if status == _PAYMENT_REQUIRED or _NO_MONEY.search(message):
        return limit
    if status == _TOO_MANY_REQUESTS and wait is not None:
        return limit if is_long_wait else None
    if _PASSING.search(message):
        return None
    return limit if status == _TOO_MANY_REQUESTS or _USED_UP.search(message) else None
