"""Reads a check's result from its summary line, where a pipe hides its status. The output itself is never kept."""

import re
from collections.abc import Callable

_END = 500
# A filter can leave a pass and hide a failure, unless it looks for failures.
_MAY_HIDE_FAILURE = re.compile(r"\| ?(?:head|[er]?grep|rg)\b(?!.{0,200}?(?i:fail|error))")
_LOOKS = ("rg ", "grep ", "cat ", "ls ", "git ", "find ", "sed ")
_CHECK = re.compile("test|build|lint|check|spec")
# Each starts with plain text, which is searched for twenty times as fast as a choice of patterns.
_FAILED = [
    re.compile(pattern)
    for pattern in (
        r" (?<=\d )(?<!\D0 )(?:fail(?:ed|ing|ures?)|errors?)\b", r"FAIL(?:ED|URES?)?\b", r"ERROR task failed",
        r": error:", r"\n(?:error|panic|npm (?:ERR!|error))[\[: ]",
    )
]  # fmt: skip
_PASSED = [
    re.compile(pattern)
    for pattern in (
        r" (?<=\d )pass(?:ed|ing)?\b", r"\n(?:ok\s|OK\b|PASS\b)", r"test result: ok", r" 0 failures",
        r" SUCCE(?:(?<=BUILD SUCCE)|(?<=TEST SUCCE))", r"All [\w ]{0,30}passed",
    )
]  # fmt: skip


def verdict(command: str, output: Callable[[], str]) -> bool | None:
    """Whether it passed; None if that is not plain."""
    if "|" not in command or command.startswith(_LOOKS) or not _CHECK.search(command.partition("|")[0]):
        return None
    end = "\n" + output()[-_END:]
    if any(pattern.search(end) for pattern in _FAILED):
        return False
    is_pass = any(pattern.search(end) for pattern in _PASSED)
    return True if is_pass and not _MAY_HIDE_FAILURE.search(command) else None
