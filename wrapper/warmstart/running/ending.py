"""Saves a launch whose CLI has ended, and tidies up after it. It needs no terminal and no running process."""

import contextlib
import time
from collections.abc import Callable

from warmstart import adapters
from warmstart.briefing import keeping
from warmstart.capture import apps
from warmstart.capture.catch_up import capture_at_exit, note_git
from warmstart.capture.outcome import CaptureResult, Listener
from warmstart.errors import WarmstartError
from warmstart.launcher.background import BackgroundJob
from warmstart.running.exit_line import exit_line, unused_resume_line, way_on
from warmstart.running.limit_watch import has_ended_on_limit
from warmstart.store import hook_history, leftovers, notices, retention
from warmstart.store.launches import Launch
from warmstart.store.project import Project, project_of_launch
from warmstart.system.git import Inquiry

LOCK_PATIENCE = 20.0
# Wait 80 ms for git. If it is slower, save now, and again when it answers.
GIT_PATIENCE = 0.08
LATE_GIT_PATIENCE = 5.0
HOOK_FAILED = "{} did not run our hook, so that session had no briefing. The next gets it in the system prompt."


def save_launch(project: Project, launch: Launch, report: Callable[[str], object]) -> None:
    """`report` is given the exit line, and again whenever more is known."""
    launch.note(ended=True)
    spec = adapters.load(launch.header.cli)
    if has_ended_on_limit(launch):  # However slow the capture is, the user must learn how to go on.
        report(way_on(project, spec.name, ""))
    with contextlib.suppress(OSError, WarmstartError):  # If the settings broke meanwhile, the launch's will do.
        project = project_of_launch(project.home, launch)
    if spec.hook == "adds" and launch.header.resumes and not (launch.reported or launch.last("refused")):
        warning = f"{spec.title} did not say which session it resumed, as when its hooks are off. None was saved."
        project.home.log_error("finding a session", WarmstartError(warning))
        report(f"{warning} To bring it in:  agent import")
    # Sessions that a clear ended were saved then, and are summarised now.
    saved = dict.fromkeys(launch.sessions, project)
    warnings = []

    def tell(outcome: CaptureResult) -> None:
        warnings.append(outcome.warning)
        if outcome.had_turn:
            note_if_hook_was_missed(project, launch)
        report(exit_line(outcome, spec.name, project))
        if outcome.project:
            saved[outcome.session] = outcome.project

    _capture(project, launch, tell)
    if not (saved or any(warnings)) and (line := unused_resume_line(project, launch)):
        report(line)
    _tidy_up(project)
    # Last, since the prompt waits for us, and all that we do after a fork is slower.
    if wanted := {key: own for key, own in saved.items() if own.settings.refine == "auto"}:
        BackgroundJob(project.home, "summarising a session", lambda _: _summarise(wanted))


def note_if_hook_was_missed(project: Project, launch: Launch) -> None:
    """For when its time to run has passed. A scripted run skips an unapproved hook, and asks nobody."""
    if not (launch.header.by_hook and launch.header.is_interactive):
        return
    if launch.values("hook_answered") or launch.values("hook_missed"):
        return
    spec = adapters.load(launch.header.cli)
    launch.note(hook_missed=True)
    hook_history.note_miss(project.home, spec)
    if hook_history.state(project.home, spec) == hook_history.OFF:
        message = hook_history.DECLINED if spec.is_system_public else HOOK_FAILED
        notices.leave(project.folder, message.format(spec.title))


def _capture(project: Project, launch: Launch, tell: Listener) -> None:
    inquiry = Inquiry(project.checkout)
    try:
        if not inquiry.wait(GIT_PATIENCE):
            capture_at_exit(project, LOCK_PATIENCE, launch.id, tell, finish=False)
    finally:
        seen = inquiry.snapshot(LATE_GIT_PATIENCE)
    note_git(project, launch, seen)
    capture_at_exit(project, LOCK_PATIENCE, launch.id, tell)


def _summarise(sessions: dict[str, Project]) -> None:
    from warmstart.actions.summarising import summarise_if_worth_it  # It loads the fold, which is slow.

    for key, project in sessions.items():
        summarise_if_worth_it(project, key)


def _tidy_up(project: Project) -> None:
    try:
        retention.prune(project, time.time())
        leftovers.sweep_daily(project.home, time.time())
        apps.pick_up(project)  # So that the next command need not look at this launch's own logs.
        keeping.prepare_next(project)
    except Exception as error:
        project.home.log_error("tidying the store", error)
