"""Which of Copilot CLI's errors are usage limits. GitHub's have codes, and other providers' have only words."""

import re

from warmstart.adapters.copilot.records import Data
from warmstart.adapters.readers import string
from warmstart.adapters.usage_limits import limit_in
from warmstart.handoff.events import Limit

# A new session or another model gets past these.
_NOT_THE_ACCOUNTS = ("session_quota_exceeded", "user_model_rate_limited")
# These are throttles, unless the message names a long wait.
_THROTTLES = ("rate_limited", "integration_rate_limited")
_USED_UP = ("user_weekly_rate_limited", "user_global_rate_limited")
_WAIT = re.compile(r"(?:reset|try again) in ((?:(?:under a|\d{1,6}) (?:day|hour|minute|second)s?[, ]*(?:and )?){1,4})")
_AMOUNT = re.compile(r"(\d+) (day|hour|minute|second)")
_SECONDS = {"day": 86400, "hour": 3600, "minute": 60, "second": 1}
_TOO_MANY_REQUESTS = 429


def limit_of(error: Data, at: float) -> Limit | None:
    message = string(error.message)[:2000]
    wait = _wait_in(message)
    if error.errorCode in _NOT_THE_ACCOUNTS or error.errorType == "context_limit":
        return None
    if error.errorType == "quota":
        return Limit(at)
    if error.errorCode in _THROTTLES:
        return limit_in(at, "", _TOO_MANY_REQUESTS, wait or 0)
    if error.errorCode in _USED_UP:
        return limit_in(at, "", _TOO_MANY_REQUESTS, wait)
    return limit_in(at, message, error.statusCode, wait)


def _wait_in(message: str) -> int | None:
    """In seconds, from words such as "reset in 2 hours 5 minutes"."""
    if not (wait := _WAIT.search(message)):
        return None
    return sum(int(number) * _SECONDS[unit] for number, unit in _AMOUNT.findall(wait[1]))
