"""What a shell command did, as far as its text and status show."""

import re
from functools import lru_cache
from typing import NamedTuple

from warmstart.text.patterns import deferred

_PREFIX = (
    r"(?:\w+=\S* |env |time |timeout \S+ |npx |bunx |(?:uv|poetry|pdm|pipenv) run |python3? -m "
    r"|(?:bundle|npm|pnpm|yarn)(?: -\S+(?: [^-\s]\S*)?)* exec )*"
)
_CHECK = deferred(
    rf"{_PREFIX}(?:\S*/)?(?P<tool>(?:pytest|tox|nox|unittest|jest|vitest|rspec|phpunit|ctest|mypy|pyright|ruff|eslint|(?:vue-)?tsc"
    r"|xcodebuild|golangci-lint|shellcheck|playwright)\b"
    r"|(?:go|cargo|swift|dotnet|mix|zig|deno|bun|npm|pnpm|yarn|mise|make|just|task|gradlew?|mvn|rake|bazel|flutter)"
    r"(?: (?:--filter|--prefix|--cwd|-[CFw]|workspace)[ =]\S+| -r)*(?: run)?"
    r" [\w:-]*?(?:test|check|lint|clippy|build|vet|verify|ci|tsc)[\w:-]*"
    r"|(?:(?:python3?|node|bash|sh) )?(?:\S*[/_-])?(?:tests?|check)(?:[_-]\w+)?\.(?:py|sh|js))"
)
_LOOK = deferred(
    r"(?:cd|ls|cat|nl|head|tail|grep|rg|find|wc|pwd|which|test|diff|sort|jq|awk|echo|printf|true|sleep|stat|sed -n"
    r"|git(?: -C \S+)? (?:status|diff|log|show|grep|blame|branch$|branch -|rev-|ls-|remote|merge-base|fetch)"
    r"|gh \w+ (?:view|list|checks|diff)|(?:agent|warmstart) (?:show|list|search))(?:\b|(?<=-))"
)
_QUOTED = r"""(?:"[^"]*"|'[^']*')"""
_SIMPLE_COMMAND = deferred(rf"(?:{_QUOTED}|[^|;&\n])+")
_HERE_DOCUMENT = deferred(r"""(?ms)<<-?['"]?(\w+)['"]?\n(?:.*?^\1$|.*)""")
_INLINE = deferred(rf"{_PREFIX}(?:python3?|node|bun|ruby|perl|bash|sh)(?: -[ce] | -$|$)")
_GIT = r"git(?: -[cC] \S+)* "
_SHOW = deferred(r"""(?:^|[\s;&|(/])(?:agent|warmstart) +show +(?:--json +)?["']?([^\s"'@;&|)<>-][^\s"'@;&|)<>]*)""")
_SUBJECT = deferred(r"""(?: -\w*m|--message)[ =]?(?:"\$\(cat <<\S+\s+(.+)|@?"\s*([^"\n]+)|@?'\s*([^'\n]+)|(\S+))""")


class Shell(NamedTuple):
    parts: tuple[str, ...]
    """The simple commands that do more than look."""
    checks: tuple[tuple[str, str], ...]
    """Each test, linter or build among them: the tool, and the command."""
    hides_status: bool
    """A pipeline's or a list's status is only its last command's."""
    folder: str
    """Where it went first, if that is below the worktree."""

    @property
    def shown(self) -> str:
        """The parts on one line. Where a pipe or another operator joined them, a cut is marked instead."""
        return (" … " if self.hides_status else " && ").join(self.parts)

    @property
    def is_inline(self) -> bool:
        """Whether it gives an interpreter its program."""
        return any(_INLINE.match(part) for part in self.parts)

    def runs(self, git_command: str) -> bool:
        return any(re.match(f"{_PREFIX}{_GIT}{git_command}(?: |$)", part) for part in self.parts)


def simple_commands(command: str) -> list[str]:
    """The links of a list or a pipeline, each on one line."""
    parts = (" ".join(part.split()) for part in _SIMPLE_COMMAND.findall(_script(command)))
    return [part for part in parts if part and part[0] != "#"]


def _script(command: str) -> str:
    return _HERE_DOCUMENT.sub("", command).replace(" 2>&1", "").replace("\\\n", " ").strip()


@lru_cache(maxsize=1024)
def shell(command: str) -> Shell:
    text = _script(command)
    active = tuple(part for part in simple_commands(command) if not _only_looks(part))
    checks = tuple((check["tool"], part) for part in active if (check := _CHECK.match(part)))
    folder = re.match(r"cd (?:\./)?(\w[\w./-]*?)/? ?(?:&&|;)", text)
    return Shell(active, checks, any(mark in re.sub(_QUOTED, "", text) for mark in "|;\n"), folder[1] if folder else "")


def _only_looks(part: str) -> bool:
    writes_a_file = re.search(r"[^2]>(?!&|\s*/dev/null)", re.sub(_QUOTED, "", part))
    return bool(_LOOK.match(part)) and not writes_a_file


def commit_subject(command: str) -> str:
    match = _SUBJECT.search(command.partition("commit")[2])
    return next(filter(None, match.groups())).strip() if match else ""


def workstream_shown(command: str) -> str:
    """The NAME of its last `agent show NAME`. Empty if it has none."""
    return str(next(reversed(_SHOW.findall(command)), ""))
