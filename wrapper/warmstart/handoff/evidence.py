"""What really happened, whatever was said: checks and their status, changed files, limits and compactions."""

import re
from collections.abc import Callable, Iterator, Sequence
from posixpath import split as split_path

from warmstart.handoff.entries import Entry, Tier
from warmstart.handoff.items import BESIDE, item
from warmstart.handoff.session.record import Step
from warmstart.handoff.timeline import Exchange

_CHECK = re.compile(
    r"(?:\w+=\S* |env |time |timeout \S+ |npx |bunx |(?:uv|poetry|pdm|pipenv) run |bundle exec |python3? -m )*"
    r"(?:\S*/)?(?P<name>(?:pytest|tox|nox|unittest|jest|vitest|rspec|phpunit|ctest|mypy|ruff|eslint|tsc|xcodebuild"
    r"|golangci-lint|shellcheck|playwright)\b|(?:go|cargo|swift|dotnet|mix|zig|deno|bun|npm|pnpm|yarn|mise|make|just|task"
    r"|gradlew?|mvn|rake|bazel|flutter)(?: run)? [\w:-]*?(?:test|check|lint|clippy|build|vet|verify|ci)[\w:-]*"
    r"|(?:(?:python3?|node|bash|sh) )?(?:\S*[/_-])?(?:tests?|check)(?:[_-]\w+)?\.(?:py|sh|js))"
)
_QUOTED = r"""(?:"[^"]*"|'[^']*')"""
_SIMPLE_COMMAND = re.compile(rf"(?:{_QUOTED}|[^|;&\n])+")
_TESTS = ("test", "spec", "tox", "nox")
_CHECKS_SHOWN = 2
_LONGEST_COMMAND = 110
_RECENT_TURNS = 60
_DIRECTORIES_SHOWN = 3
_FILES_PER_DIRECTORY = 4
_FADE_PER_TURN = 0.8


def evidence(timeline: Sequence[Exchange], is_dropped: Callable[[str], bool]) -> Iterator[Entry]:
    first = max(0, len(timeline) - _RECENT_TURNS)
    steps = [(turn, step) for turn in range(first, len(timeline)) for step in timeline[turn].turn.steps]
    yield from _checks(steps, len(timeline))
    yield from _files([(turn, step) for turn, step in steps if step.kind in ("changed", "deleted")], is_dropped)
    if any(step.kind == "limit" for step in timeline[-1].turn.steps[-1:]):
        yield Entry(item("progress", "A usage limit cut off the last turn."), Tier.NEXT, len(timeline))
    if count := sum(len(exchange.steps("compaction")) for exchange in timeline):
        yield Entry(item("progress", f"Compactions: {count}."), Tier.ENVIRONMENT, len(timeline) + 1)


def _checks(steps: list[tuple[int, Step]], end: int) -> Iterator[Entry]:
    """The last run of each kind of check, tests first."""
    latest: dict[str, str] = {}
    changed_since = False
    for _, step in reversed(steps):
        changed_since = changed_since or step.kind in ("changed", "deleted")
        if step.kind != "command" or "<<" in step.text or len(latest) > 2 * _CHECKS_SHOWN:
            continue
        parts = [part.strip() for part in _SIMPLE_COMMAND.findall(step.text.replace(" 2>&1", ""))]
        checks = [check for part in parts if (check := _CHECK.match(part))]
        shown = " && ".join(check.string for check in checks)
        if checks and len(shown) <= _LONGEST_COMMAND and not any(one["name"] in " ".join(latest) for one in checks):
            outcome = _outcome(step, is_alone=len(parts) == len(checks) + parts[0].startswith("cd "))
            since = "; files changed since" if changed_since else ""
            latest[" ".join(check["name"] for check in checks)] = f"`{shown}`: {outcome}{since}."
    ranked = sorted(latest, key=lambda names: not any(word in names for word in _TESTS))
    for position, names in enumerate(ranked[:_CHECKS_SHOWN]):
        yield Entry(item("check", latest[names]), Tier.ENVIRONMENT if position else Tier.CORE, end, position=position)


def _outcome(command: Step, is_alone: bool) -> str:
    """A pipeline's or a list's status is only its last command's, and a chain's failure may be any link's."""
    is_hidden = any(mark in re.sub(_QUOTED, "", command.text.strip()) for mark in "|;\n")
    if command.status is None or is_hidden or (command.status and not is_alone):
        return "status unknown"
    return f"failed with status {command.status}" if command.status else "passed"


def _files(changes: list[tuple[int, Step]], is_dropped: Callable[[str], bool]) -> Iterator[Entry]:
    """Files that were changed lately and often, a line for each directory."""
    weights: dict[str, float] = {}
    for turn, path in dict.fromkeys((turn, step.text) for turn, step in changes):
        weights[path] = weights.get(path, 0) + _FADE_PER_TURN ** (changes[-1][0] - turn)
    deleted = {path for path, kind in {step.text: step.kind for _, step in changes}.items() if kind == "deleted"}
    edits = [step.text for _, step in changes]
    ranked = sorted(weights.keys() - deleted, key=lambda path: (-round(weights[path], 1), -edits.count(path), path))
    inside = [path for path in ranked if not path.startswith("/")]
    directories: dict[str, list[str]] = {}
    for path in inside or ranked:
        if not is_dropped(path):
            directories.setdefault(split_path(path)[0], []).append(path)
    for position, paths in enumerate(list(directories.values())[:_DIRECTORIES_SHOWN]):
        shown = paths[:_FILES_PER_DIRECTORY]
        beside = ", ".join(split_path(path)[1] for path in shown[1:])
        text = f"{shown[0]}{BESIDE}{beside})" if beside else shown[0]
        yield Entry(item("file", text, tuple(shown)), Tier.ENVIRONMENT, 0, position=position + 1)
