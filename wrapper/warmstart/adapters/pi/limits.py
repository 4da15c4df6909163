"""Finds a usage limit in the error that pi logs for a refused request."""

import re

from warmstart.adapters.usage_limits import limit_in
from warmstart.handoff.events import Limit

# By default pi tries a request four times, and logs each failure before it says whether it will try again.
ATTEMPTS = 4
_TOO_MANY_REQUESTS = 429
_STATUS = re.compile(r'(?:\A|s\)\. |\(|"code": ?)([45]\d\d)\b')
_WAIT_MINUTES = re.compile(r"Try again in ~(\d{1,7}) min")
_WAIT_SECONDS = re.compile(r"Server requested (\d{1,9})s retry delay")


def limit_after(at: float, error: str, failures: int) -> Limit | None:
    """`failures` counts those in a row. A 429 that does not say why may be a throttle, until it outlasts them all."""
    error = error[:2000]
    wait = _wait(error)
    status = int(found[1]) if (found := _STATUS.search(error)) else None
    if status == _TOO_MANY_REQUESTS and wait is None and failures < ATTEMPTS:
        status = None
    return limit_in(at, error, status, wait)


def _wait(error: str) -> int | None:
    if minutes := _WAIT_MINUTES.search(error):
        return int(minutes[1]) * 60
    if seconds := _WAIT_SECONDS.search(error):
        return int(seconds[1])
    return None
