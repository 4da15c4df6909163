"""A command that failed, and the changed one that worked straight after it."""

import shlex
from collections.abc import Iterator

from msgspec import Struct

from warmstart.handoff.session.commands import shell, simple_commands
from warmstart.handoff.session.record import Step, Turn
from warmstart.text.patterns import deferred

# The only changes that count besides quoting. A new flag is none, since too many of them force or skip something.
_RUNNER = deferred(
    r"(?:(?:uv|poetry|pdm|pipenv|hatch|pixi) run|(?:bundle|npm|pnpm|yarn) exec|mise (?:exec|x)(?: \S+)? --|npx|bunx"
    r"|uv|pnpm|yarn|(?:\S*/)?python3? -m|PYTHONPATH=\S+)"
)
_ALIKE_PROGRAMS = (
    {"python", "python3"}, {"pip", "pip3"}, {"npm", "pnpm", "yarn", "bun"}, {"npx", "bunx"}, {"docker", "podman"},
    {"gradle", "gradlew"}, {"mvn", "mvnw"}, {"make", "gmake"}, {"sed", "gsed"}, {"sh", "bash"},
)  # fmt: skip
# Even then, a command that does one of these is not recommended.
_UNSAFE = deferred(
    r"(?i)(?:^|[\s/])(?:sudo|doas|su|pkexec|rm|rmdir|dd|kill|pkill|chmod|chown|curl|wget|ssh|scp|eval)(?=\s|$)"
    r"|\s(?:reset|clean|restore|stash|prune|drop|delete|destroy|push|publish|deploy|apply)(?=\s|$)"
    r"|\s-\S*(?:no-|force|hard|skip|ignore|allow|disable|unsafe|insecure|danger|admin|break|approve|discard|false)"
    r"|\s(?-i:-[a-z]?[fnD][a-z]?)(?=\s|$)|^(?!PYTHONPATH=)\w+=|^env |\bgit -c "
)
_WORD = deferred(r"""(?:"[^"]*"|'[^']*'|\\.|[^\s"'\\])+""")
_SHELL_MARKS = frozenset("[(*?{!")
_NEXT_COMMANDS = 3
_LONGEST_SHOWN = 100
_MOST_WORDS = 60


class Fix(Struct, frozen=True):
    at: float
    key: str
    """The same for the same change, whatever files it was made for."""
    failed: str
    worked: str
    mark: str = ""
    """The character that the shell took for its own, where quotes were the fix."""

    @property
    def text(self) -> str:
        cause = f"A word with `{self.mark}` needs quotes: " if self.mark else ""
        return f"{cause}`{self.failed}` failed, and `{self.worked}` worked."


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
    if not old_words or not new_words:
        return None
    mark = _mark_quoted(old_words, new_words)
    key = f"{old_words[0]} {mark}" if mark else _other_way_to_run(old_words, new_words)
    return Fix(worked.at, key, _shown(old_words, new_words), _shown(new_words, old_words), mark) if key else None


def _mark_quoted(old: list[str], new: list[str]) -> str:
    """Empty unless the commands differ in nothing but quotes."""
    if list(map(_unquoted, old)) != list(map(_unquoted, new)):
        return ""
    bare = "".join(before for before, after in zip(old, new, strict=True) if before == _unquoted(after) != after)
    return min(_SHELL_MARKS.intersection(bare), default="")


def _other_way_to_run(old: list[str], new: list[str]) -> str:
    """The program before and after, if the same arguments went through a runner or to a program of the same kind."""
    arguments = old[1:]
    program = new[: len(new) - len(arguments)]
    if not program or new[len(program) :] != arguments or program == old[:1]:
        return ""
    names = {word.rpartition("/")[2] for word in (old[0], program[-1])}
    is_alike = len(names) == 1 or any(names <= group for group in _ALIKE_PROGRAMS)
    is_run_so = len(program) == 1 or bool(_RUNNER.fullmatch(" ".join(program[:-1])))
    has_become_a_subcommand = "-".join(program) == old[0]
    return " ".join([old[0], "to", *program]) if (is_alike and is_run_so) or has_become_a_subcommand else ""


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
