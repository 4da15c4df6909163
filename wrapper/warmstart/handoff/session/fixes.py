"""A command that failed, and the changed one that worked straight after it."""

import re
import shlex
from collections.abc import Iterator

from msgspec import Struct

from warmstart.handoff.session.commands import shell, simple_commands
from warmstart.handoff.session.record import Step, Turn
from warmstart.text.patterns import deferred

# What forces, resets, deletes, raises rights, reaches a server by hand, or switches a check off.
_UNSAFE = deferred(
    r"(?i)(?:^|[\s/])(?:sudo|doas|su|rm|rmdir|dd|kill|pkill|killall|chmod|chown|curl|wget|ssh|scp|eval|unset)(?=\s|$)"
    r"|\s(?:reset|clean|restore|stash|prune|drop|delete|destroy|commit-tree|update-ref)(?=\s|$)"
    r"|\s--(?:no-|force|hard|skip|ignore|allow|disable|unsafe|insecure|dangerous|admin|break|legacy|yes|delete|accept"
    r"|privileged|trust|bypass|overwrite)"
    r"|\bgit(?: -C \S+)? (?:(?-i:-c)|config|checkout --)|\bpush .*\s\+"
)
_UNSAFE_SHORT_FLAG = deferred(r"-[a-zA-Z]*[fnkyDu][a-zA-Z]*")
_DEMANDING_FLAG = deferred(r"check|dry|frozen|locked|strict|verify")
_ASSIGNMENT = deferred(r"\w+=.*")
_WORD = deferred(r"""(?:"[^"]*"|'[^']*'|\\.|[^\s"'\\])+""")
# A status of 1 from these is an answer, and no failure.
_ANSWERS_BY_STATUS = ("grep", "rg", "test", "[", "diff", "cmp", "which", "ls", "cat", "find", "cd", "echo", "pgrep")
_SHELL_MARKS = frozenset("[(*?{!")
_NEXT_COMMANDS = 3
_LONGEST_SHOWN = 100
_MOST_WORDS = 60
_MOST_CHANGED = 4


class Fix(Struct, frozen=True):
    at: float
    key: str
    """The same for the same change, whatever files it was made for."""
    failed: str
    worked: str


def fixes_in(turn: Turn) -> Iterator[Fix]:
    steps = turn.of_kind("command", "changed", "deleted")
    for number, failed in enumerate(steps):
        if failed.kind != "command" or not failed.status:
            continue
        for later in steps[number + 1 : number + 1 + _NEXT_COMMANDS]:
            if later.kind != "command" or later.text == failed.text:
                break  # An edit, or a mere second try, may be what helped.
            if fix := _fix(failed, later):
                yield fix
                break
            if shell(later.text).parts and not later.status:
                break  # So may another command.


def _fix(failed: Step, worked: Step) -> Fix | None:
    has_worked = worked.passed if shell(worked.text).hides_status else worked.status == 0
    before, after = simple_commands(failed.text), simple_commands(worked.text)
    gone = [_WORD.findall(part) for part in before if part not in after]
    new = [_WORD.findall(part) for part in after if part not in before]
    if not has_worked or not gone or not new or any(map(_UNSAFE.search, map(_without_quoted, after))):
        return None
    # The first link that changed is the one that failed, since the links after it never ran.
    old_words, new_words = gone[0][:_MOST_WORDS], new[0][:_MOST_WORDS]
    if not old_words or not new_words or old_words[0] in _ANSWERS_BY_STATUS:
        return None
    key = _quoting_key(old_words, new_words) or _wording_key(old_words, new_words)
    if not key:
        return None
    return Fix(worked.at, key, _shown(old_words, new_words), _shown(new_words, old_words))


def _quoting_key(old: list[str], new: list[str]) -> str:
    """Where a word was only put in quotes, the marks that the shell had taken for its own."""
    bare = {word for word in old if word not in new}
    quoted = [_unquoted(word) for word in new if word not in old and _unquoted(word) in bare]
    marks = sorted(set("".join(quoted)) & _SHELL_MARKS)
    return f"quoting {marks[0]}" if marks and (old[:2] == new[:2] or (old[0] == new[0] and old[1] in bare)) else ""


def _wording_key(old: list[str], new: list[str]) -> str:
    """Only where it is plainly the same deed: through another program, or with other flags."""
    removed = [word for word in old if word not in new]
    added = [word for word in new if word not in old]
    changed = removed + added
    if not changed or len(changed) > _MOST_CHANGED or any(map(_is_risky, added)):
        return ""
    has_other_program = len(old) > 1 and old[1:] == new[1:]
    has_runner = len(new) > len(old) and new[-len(old) :] == old
    # Other flags may just make a check do less, and so may any command that only loses one.
    may_do_less = bool(shell(" ".join(old)).checks) or not added or any(map(_DEMANDING_FLAG.search, removed))
    has_other_flags = not may_do_less and all(word.startswith("-") for word in changed)
    if has_other_program:
        # Two programs, such as a linter and a formatter, may take the same file.
        is_same = old[0] in new[0] or new[0] in old[0] or (not _is_target(old[1]) and old[1][0] != "-")
    else:
        is_same = has_runner or has_other_flags
    return " ".join([old[0], *sorted(removed), "to", *sorted(added)]) if is_same else ""


def _is_risky(word: str) -> bool:
    """A variable can switch a hook off. One that names a search path cannot."""
    if _ASSIGNMENT.fullmatch(word):
        return not word.partition("=")[0].endswith("PYTHONPATH")
    return bool(_UNSAFE_SHORT_FLAG.fullmatch(word))


def _is_target(word: str) -> bool:
    """A file, a number or a text: what a command is used on this time."""
    return not word.startswith("-") and "=" not in word and bool(re.search(r"""[/.'"]|^\d+$""", word))


def _shown(words: list[str], others: list[str]) -> str:
    """A long command keeps its first two words, and one that differs."""
    whole = " ".join(words)
    if len(whole) <= _LONGEST_SHOWN:
        return whole
    differing = [word for word in words[2:] if word not in others]
    differing.sort(key=lambda word: _SHELL_MARKS.isdisjoint(word))
    return " ".join([*words[:2], "…", *differing[:1]])[:_LONGEST_SHOWN]


def _unquoted(word: str) -> str:
    try:
        return "".join(shlex.split(word))
    except ValueError:
        return word


def _without_quoted(part: str) -> str:
    """A commit's message may name anything."""
    return " ".join(_unquoted(word) for word in _WORD.findall(part) if " " not in word)
