"""Reads a check's result from its summary line, where a pipe hides its status. The output itself is never kept."""

import re
from collections.abc import Callable

_END = 1500
# A filter can leave a pass and hide a failure, unless it looks for failures.
_MAY_HIDE_FAILURE = re.compile(r"\| ?(?:head|[er]?grep|rg)\b(?!.{0,200}?(?i:fail|error))")
_CHECK = re.compile(r"test|build|lint|check|spec")
_FAILED = re.compile(
    r"\b[1-9]\d{0,6} (?:failed|failing|failures?|errors?)\b|\bFAIL(?:ED|URES?)?\b|^(?:error|npm (?:ERR!|error))[\[: ]"
    r"|\bERROR task failed|: error:|^panic:",
    re.MULTILINE,
)
_PASSED = re.compile(
    r"\b\d{1,7} (?:passed|passing|pass)\b|^ok\s|^(?:OK|PASS)\b|\btest result: ok|\b(?:BUILD|TEST) SUCCE"
    r"|\b0 failures\b|(?i:\ball [\w ]{0,30}passed)",
    re.MULTILINE,
)


def verdict(command: str, output: Callable[[], str]) -> bool | None:
    """Whether it passed; None if that is not plain."""
    if "|" not in command or not _CHECK.search(command):
        return None
    end = output()[-_END:]
    if _FAILED.search(end):
        return False
    return True if _PASSED.search(end) and not _MAY_HIDE_FAILURE.search(command) else None
