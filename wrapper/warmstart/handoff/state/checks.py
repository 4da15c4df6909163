"""What the commands show: each check's last real result, and what was committed and pushed."""

import re

from warmstart.handoff.session.commands import Shell, commit_subject, shell
from warmstart.handoff.session.exchanges import Exchange
from warmstart.handoff.session.record import Step, Turn
from warmstart.handoff.state.state import Check, Repository, State

_MOST = 12
_MOST_EDITED = 40
_PULL_REQUEST = re.compile(r"https://[\w.-]{1,80}/[\w./-]{1,200}/(?:pull|merge_requests)/\d{1,9}")
# These change what a check prints, and not what it covers.
_DISPLAY = re.compile(r"-[qv]+|--(?:quiet|verbose|tb=\w+|color\S*)|-count=\d|\d?>.*")


def take(state: State, exchange: Exchange, turn: Turn) -> None:
    repository = state.repository
    for step in turn.of_kind("command", "changed", "deleted", "seen_change", "pull_request"):
        if step.kind == "command":
            _ran(state, step, shell(step.text))
            _follow_git(repository, step, exchange)
        elif step.kind == "pull_request":
            repository.pull_request = step.text
        else:
            kept = [path for path in repository.edited if path != step.text]
            repository.edited = [*kept, *[step.text] * (step.kind != "deleted")][-_MOST_EDITED:]
            for check in state.checks:
                check.files_changed = True


def _ran(state: State, step: Step, command: Shell) -> None:
    if not command.checks:
        return
    text = " && ".join(command.parts if step.status else (run for _, run in command.checks))
    if command.hides_status or step.status is None:
        for check in state.checks:
            check.is_rerun = check.is_rerun or _covers(command.checks, check)
        known = any(_covers(command.checks, check) for check in state.checks)
        new = [] if known else [Check(step.at, text, command.checks, None)]
    else:
        state.checks = [
            check
            for check in state.checks
            if not _covers(command.checks, check)
            or (step.status and check.runs != command.checks and check.passed is False)
        ]
        new = [Check(step.at, text, command.checks, not step.status)]
    state.checks = sorted([*state.checks, *new], key=lambda check: (check.passed is False, check.at))[-_MOST:]


def _covers(runs: tuple[tuple[str, str], ...], check: Check) -> bool:
    """A run covers one that only adds arguments, so a narrower pass hides no failure."""
    return all(
        any(tool == theirs and _arguments(tool, run) <= _arguments(tool, other) for tool, run in runs)
        for theirs, other in check.runs
    )


def _arguments(tool: str, command: str) -> set[str]:
    return {
        word
        for word in command.partition(tool)[2].split()
        if word not in (".", "./...") and not _DISPLAY.fullmatch(word)
    }


def _follow_git(repository: Repository, step: Step, exchange: Exchange) -> None:
    command = shell(step.text)
    if step.status:
        return
    if command.runs("commit"):
        repository.commit = commit_subject(step.text) or ("--amend" in step.text and repository.commit) or ""
        repository.edited, repository.is_pushed = [], False
    repository.is_pushed = repository.is_pushed or command.runs("push")
    if any(part.startswith("gh pr create") for part in command.parts) and (
        link := _PULL_REQUEST.search(exchange.reply)
    ):
        repository.pull_request = link[0]
