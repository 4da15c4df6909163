"""Finds a usage limit among the failed requests that Qwen Code logs. It logs each try, and never that it gave up."""

import re

from msgspec import Struct

from warmstart.adapters.qwen.records import Telemetry
from warmstart.adapters.readers import string
from warmstart.adapters.usage_limits import LONGEST_THROTTLE_SECONDS, limit_in
from warmstart.handoff.events import Limit

_TOO_MANY_REQUESTS = 429
# A subagent's requests, and those for a compaction or a title, have ids of other forms.
_OF_A_TURN = re.compile(r"[^#]*#{8}")
# Alibaba's API words its limit of tokens per minute as a quota. Its lasting limits start with "Free" or a period.
_TOKENS_PER_MINUTE = re.compile(r"(?i)(?<![a-z] )allocated quota exceeded|#token-limit")


class Refusals(Struct):
    """The failures since the last message."""

    since: float = 0.0
    """When the first 429 came."""
    is_limited: bool = False

    def note(self, at: float, error: Telemetry) -> Limit | None:
        if self.is_limited or error.subagent_id or not _OF_A_TURN.match(string(error.prompt_id)):
            return None
        message = string(error.error_message)[:2000]
        status = error.status_code
        if status == _TOO_MANY_REQUESTS:
            self.since = self.since or at
            if at - self.since <= LONGEST_THROTTLE_SECONDS:  # The next try may get through, so only the words count.
                if _TOKENS_PER_MINUTE.search(message):
                    return None
                status = None
        limit = limit_in(at, message, status)
        self.is_limited = limit is not None
        return limit
