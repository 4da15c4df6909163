"""Reads a check's result from its summary line, where a pipe hides its status. The output itself is never kept."""

import re
from collections.abc import Callable

_SUMMARY_CHARACTERS = 500
# A filter such as `| grep ok` can show a line that passes and drop one that fails, unless it looks for failures.
_MAY_HIDE_FAILURE = re.compile(r"\| ?(?:head|[er]?grep|rg)\b(?!.{0,200}?(?i:fail|error))")
_READING_COMMANDS = ("rg ", "grep ", "cat ", "ls ", "git ", "find ", "sed ")
_CHECK = re.compile("test|build|lint|check|spec")
# Separate patterns that each start with plain text are searched twenty times as fast as one with alternatives.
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
    """Whether a piped check, such as `pytest | tail`, passed. None for another command, or if the output is unclear.

    `output` is a function, so that the output of other commands is never decoded.
    """
    first_command, pipe, _ = command.partition("|")
    if not pipe or command.startswith(_READING_COMMANDS) or not _CHECK.search(first_command):
        return None
    summary = "\n" + output()[-_SUMMARY_CHARACTERS:]
    if any(pattern.search(summary) for pattern in _FAILED):
        return False
    if any(pattern.search(summary) for pattern in _PASSED) and not _MAY_HIDE_FAILURE.search(command):
        return True
    return None
