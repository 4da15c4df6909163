"""Which of the errors that end a Codex turn mean that the account can do no more work, with any model."""

from warmstart.adapters.readers import mapping, string
from warmstart.adapters.usage_limits import limit_in
from warmstart.handoff.events import Limit

_SPENT = ("usage_limit_exceeded", "spend_limit_exceeded")
_OTHER_CAUSES = ("context_window_exceeded", "session_budget_exceeded", "server_overloaded")
# One model's limit has the same cause as the account's, and only these words tell them apart (0.177.3).
_ONE_MODEL = "Switch to another model"


def limit_of(at: float, cause: object, message: str) -> Limit | None:
    """`cause` is the error's `codex_error_info`: a name, or an object with an HTTP status under a name."""
    if cause in _OTHER_CAUSES or _ONE_MODEL in message:
        return None
    # Codex gives a used-up plan a cause of its own, so a bare 429 is a throttle.
    is_unpaid = any(mapping(detail).get("http_status_code") == 402 for detail in mapping(cause).values())
    in_words = limit_in(at, message)
    if is_unpaid or string(cause).endswith(_SPENT):
        return in_words or Limit(at)
    return in_words
