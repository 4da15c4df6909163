"""What the commands show: each check's last real result, and what was committed and pushed."""

from functools import lru_cache

from warmstart.handoff.session.commands import Shell, commit_subject, shell
from warmstart.handoff.session.exchanges import Exchange
from warmstart.handoff.session.record import Step, Turn
from warmstart.handoff.state.state import Check, Repository, State
from warmstart.text.patterns import deferred

_MOST = 12
_MOST_EDITED = 40
_PULL_REQUEST = deferred(r"https://[\w.-]{1,80}/[\w./-]{1,200}/(?:pull|merge_requests)/\d{1,9}")
# These change what a check prints, and not what it covers.
_DISPLAY = deferred(r"-[qv]+|--(?:quiet|verbose|tb=\w+|color\S*)|-count=\d|\d?>.*|\.|\./\.\.\.")


def take(state: State, exchange: Exchange, turn: Turn) -> None:
    repository = state.repository
    for step in turn.of_kind("command", "changed", "deleted", "seen_change", "pull_request"):
        if step.kind == "command":
            _ran(state, step, shell(step.text))
            _follow_git(repository, step, exchange)
        elif step.kind == "pull_request":
            repository.mentioned_requests = list(dict.fromkeys([*repository.mentioned_requests, step.text]))[-2:]
        else:
            edited = [path for path in repository.edited if path != step.text]
            if step.kind != "deleted":
                edited.append(step.text)
            if not repository.edited:
                repository.edited_since = step.at
            repository.edited = edited[-_MOST_EDITED:]
            for check in state.checks:
                check.files_changed = True


def _ran(state: State, step: Step, command: Shell) -> None:
    if not command.checks:
        return
    passed = step.passed if command.hides_status or step.status is None else not step.status
    text = " && ".join(command.parts if passed is False else (run for _, run in command.checks))
    covered = [check for check in state.checks if check.folder == command.folder and _covers(command.checks, check)]
    # Only a pass clears a failure, or the same failure again.
    standing = [c for c in covered if c.passed is False and not passed and (passed is None or c.runs != command.checks)]
    for check in standing:
        check.is_rerun = check.is_rerun or passed is None
    state.checks = [check for check in state.checks if check in standing or check not in covered]
    new = [] if standing and passed is None else [Check(step.at, text, command.checks, passed, command.folder)]
    state.checks = sorted([*state.checks, *new], key=lambda check: (check.passed is False, check.at))[-_MOST:]


def _covers(runs: tuple[tuple[str, str], ...], check: Check) -> bool:
    """A run covers one that only adds arguments or narrows them, so a narrower pass hides no failure."""
    return all(
        any(tool == theirs and _is_wider(tool, run, other) for tool, run in runs) for theirs, other in check.runs
    )


def _is_wider(tool: str, run: str, other: str) -> bool:
    theirs = _arguments(tool, other)
    for word in _arguments(tool, run):
        if not any(f"{argument}/".startswith((f"{word}/", f"{word}::")) for argument in theirs):
            return False
    return True


@lru_cache(maxsize=256)
def _arguments(tool: str, command: str) -> frozenset[str]:
    return frozenset(word.rstrip("/") for word in command.partition(tool)[2].split() if not _DISPLAY.fullmatch(word))


def _follow_git(repository: Repository, step: Step, exchange: Exchange) -> None:
    command = shell(step.text)
    if step.status:
        return
    if command.runs("commit"):
        repository.commit = commit_subject(step.text) or ("--amend" in step.text and repository.commit) or ""
        repository.edited, repository.is_pushed = [], False
    repository.is_pushed = repository.is_pushed or command.runs("push")
    if command.runs("switch") or command.runs("checkout -[bB]"):
        repository.created_request = ""
        repository.mentioned_requests = []
    links = _PULL_REQUEST.findall(exchange.reply)
    if links and any(part.startswith("gh pr create") for part in command.parts):
        # A new pull request has the highest number.
        repository.created_request = max(links, key=lambda link: int(link.rpartition("/")[2]))
