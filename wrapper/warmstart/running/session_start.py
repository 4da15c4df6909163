"""Briefs a conversation as of its own start, after the one that it follows has been captured."""

import contextlib
import os
import time
from pathlib import Path

import msgspec

from warmstart import adapters
from warmstart.adapters.hooks import Cause, HookCall
from warmstart.adapters.transcripts import TranscriptError, identify
from warmstart.briefing import choice, layers
from warmstart.briefing.assemble import wrapped
from warmstart.briefing.making import WORK_KINDS, Occasion, make_briefing
from warmstart.briefing.opening import bring_up_to_date
from warmstart.briefing.parts import StandingParts
from warmstart.briefing.start_line import start_line, surroundings
from warmstart.capture import apps, catch_up
from warmstart.capture.projects import home_of_resumed
from warmstart.errors import WarmstartError
from warmstart.home import Home
from warmstart.messages import age, inert
from warmstart.store import sessions, workstreams
from warmstart.store.launches import Given, Launch, SessionStart
from warmstart.store.project import Project, project_of_launch
from warmstart.store.workstream import Workstream, session_key
from warmstart.system.git import Inquiry

GIT_PATIENCE = 0.3
_ALL_KINDS = (*layers.ORDER, "context", "notes", *WORK_KINDS)


def begin_session(home: Home, launch: Launch, call: HookCall, is_first: bool, deadline: float) -> tuple[str, str]:
    """The text for the agent, and the line for the user. Either may be empty."""
    header = launch.header
    key = session_key(header.cli, call.session)
    project, is_at_home = _project_of(home, launch, call)
    checkout = project.checkout
    if call.cause != "compact":
        start = SessionStart(key, time.time(), checkout.root, checkout.label, checkout.head)
        launch.note(start=msgspec.to_builtins(start))
    starts_empty = call.cause == "start" or adapters.load(header.cli).forgets_hook_text
    if is_first and starts_empty and not header.by_hook:
        return "", header.notice
    git = Inquiry(checkout).snapshot(GIT_PATIENCE)
    if not is_first:
        catch_up.note_git(project, launch, git)
    else:
        apps.pick_up(project, apps.LAUNCH_PATIENCE)
    behind = bring_up_to_date(project, deadline - time.monotonic(), but=launch.id if is_first else "")
    launch = launch.reloaded()
    if call.cause in ("resume", "compact"):
        project, workstream = _work_of_session(project, launch, call, key)
        if project.checkout.root != checkout.root:
            git = Inquiry(project.checkout).snapshot(GIT_PATIENCE)
    else:
        workstream = _work_to_give(project, launch) if is_at_home else None
    is_chosen = header.deliberate and not launch.sessions
    occasion = Occasion(
        launch_id=launch.id,
        cli=header.cli,
        mode=header.mode,
        workstream=workstream,
        git=git,
        deadline=deadline,
        cause=call.cause,
        session=key,
        is_chosen=is_chosen,
        with_work=is_at_home and not (is_chosen and not workstream),
        is_at_home=is_at_home,
        given_kinds=_given_kinds(project, launch, call.cause, key, is_first),
        is_behind=bool(behind),
        is_in_one_hook=True,
    )
    briefing = make_briefing(project, occasion)
    text = briefing.text if briefing.parts else ""
    if call.cause in ("resume", "compact"):
        return text, header.notice if is_first else ""
    given_id = workstream.id if workstream else ""
    if is_chosen and not workstream:  # It is new, and will be stored with this session.
        given_id = launch.workstream
    given = Given(key, given_id, briefing.handoff["version"] if briefing.handoff else 0)
    launch.note(workstream=given_id, given=msgspec.to_builtins(given))
    if workstream:
        workstream.mark_opened()
    if project.settings.quiet or (is_first and given_id == header.workstream):
        return text, header.notice if is_first else ""
    if workstream and briefing.handoff:
        when = age(time.time() + header.shift - briefing.handoff["at"])
        line = start_line(project, workstream, briefing.handoff, header.mode, when)
    else:
        line = " ".join([f"starting fresh, {header.mode} mode.", *surroundings(project, None)])
    return text, inert(home.as_installed(f"{line} Note: {behind}" if behind else line))


def layers_now(home: Home, launch: Launch, call: HookCall) -> str:
    """The user's own files as they are now, for the second hook."""
    header = launch.header
    project, is_at_home = _project_of(home, launch, call)
    standing = StandingParts(project, adapters.load(header.cli), header.mode, is_at_home)
    parts = [part for part in standing.found if part.kind in header.in_layers_hook and part.is_own]
    return wrapped(launch.id, parts) if parts else ""


def _project_of(home: Home, launch: Launch, call: HookCall) -> tuple[Project, bool]:
    """The launch's project, seen from where the conversation is. False if that is in another project."""
    header = launch.header
    project = project_of_launch(home, launch)
    if not call.directory or os.path.realpath(call.directory) == header.directory:
        return project, True
    if project.checkout_at(call.directory):
        return Project(home, call.directory, project.id), True
    # Outside git each folder is a project, yet a subfolder is still part of this work.
    is_below = Path(call.directory).resolve().is_relative_to(header.directory)
    return project, is_below and not project.checkout.common_dir


def _work_to_give(project: Project, launch: Launch) -> Workstream | None:
    """Each terminal goes on with its own work, for as long as the branch is that work's."""
    own = choice.workstream_by_id(project, launch.workstream)
    if launch.sessions:
        if own and not own.done and project.checkout.label in own.branches:
            return own
    elif launch.header.deliberate:
        return own
    return choice.continued(project).workstream


def _work_of_session(project: Project, launch: Launch, call: HookCall, key: str) -> tuple[Project, Workstream | None]:
    """A session stays with its own project, wherever it is resumed."""
    with contextlib.suppress(WarmstartError):  # The database is locked, or still being upgraded.
        with contextlib.suppress(TranscriptError):
            project = home_of_resumed(project, identify(call.transcript), key)
        if owner := workstreams.owner_of(project.folder, key):
            if project.folder == launch.project_folder:
                launch.note(workstream=owner.id)
            return project, owner
        return project, workstreams.load(project.folder, launch.workstream)
    return project, None


def _given_kinds(project: Project, launch: Launch, cause: Cause, key: str, is_first: bool) -> tuple[str, ...]:
    # Where a resumed session takes new system text, it has lost the parts that were in the old.
    if cause != "resume" or adapters.load(launch.header.cli).briefs_resumed:
        lasting = launch.header.lasting_parts
        return _ALL_KINDS if lasting is None else tuple(lasting)
    # A resumed conversation has all that it began with, which may include the context of another mode.
    with contextlib.suppress(WarmstartError):
        about = sessions.about(project.folder, key)
        if is_first and project.recent.cards and not (about and about.origin.mode == launch.header.mode):
            return tuple(kind for kind in _ALL_KINDS if kind != "context")
    return _ALL_KINDS
