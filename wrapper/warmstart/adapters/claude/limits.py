"""Which of Claude Code's API errors mean that the account can do no more work, with any model."""

import re

from warmstart.adapters.claude.records import ClaudeLine
from warmstart.adapters.readers import mapping, moment
from warmstart.adapters.usage_limits import limit_in
from warmstart.handoff.events import Limit

# With another model, or a shorter context, the work can go on. The names are those of 2.1.358.
_NARROW_ERRORS = ("long_context_credits_required", "model_requires_usage_credits")
_WINDOWS_OF_ONE_MODEL = ("seven_day_opus", "seven_day_sonnet", "seven_day_overage_included")
# Older versions log none of those fields.
_ONE_MODEL = re.compile(r"(?i)\b(?:opus|sonnet|haiku|fable)(?: [\d.]+)?(?: weekly| usage)? limit|to another model")
_RESET_IN_TEXT = re.compile(r"limit reached\|(\d{10})\b")


def limit_of(at: float, record: ClaudeLine, text: str) -> Limit | None:
    """`record` is a message that Claude Code wrote in the model's name."""
    quota = mapping(record.quotaLimits)
    if record.apiErrorIsTransient or _is_narrow(record, text):
        return None
    is_rejected = quota.get("status") == "rejected" and not quota.get("isUsingOverage")
    limit: Limit | None = Limit(at)
    if not (is_rejected or record.apiError == "usage_limit_reached" or record.error == "billing_error"):
        limit = limit_in(at, text, 429 if record.error == "rate_limit" else record.apiErrorStatus)
    if limit is None:
        return None
    if written := _RESET_IN_TEXT.search(text):
        return Limit(at, moment(int(written[1])))
    if quota.get("status") in ("allowed", "allowed_warning"):  # Its time is that of a window which is not full.
        return limit
    return Limit(at, moment(quota.get("resetsAt")) or limit.resets_at)


def _is_narrow(record: ClaudeLine, text: str) -> bool:
    if record.apiError in _NARROW_ERRORS:
        return True
    if kind := mapping(record.apiErrorParams).get("limit_kind"):
        return bool(kind == "model")
    if window := mapping(record.quotaLimits).get("rateLimitType"):
        return window in _WINDOWS_OF_ONE_MODEL
    return bool(_ONE_MODEL.search(text))
