"""Decides all that a launch will do. Planning changes nothing but the store's catching up."""

from __future__ import annotations

import os
import time

from warmstart import adapters
from warmstart.adapters.contract import Injection
from warmstart.adapters.program import Program
from warmstart.briefing import modes
from warmstart.briefing.assemble import Briefing, handoff_part
from warmstart.briefing.parts import Part, Parts
from warmstart.briefing.trust import Trust
from warmstart.capture import current
from warmstart.handoff import markers
from warmstart.handoff.markdown.page import inline
from warmstart.launch import choice
from warmstart.launch.background import BackgroundJob
from warmstart.launch.delivery import Delivery
from warmstart.launch.opening import open_project
from warmstart.store import handoffs, launches
from warmstart.store.workstream import session_key
from warmstart.system import files
from warmstart.system.git import Inquiry

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from warmstart.adapters.contract import CommandLine, Invocation
    from warmstart.launch.request import Request
    from warmstart.store.launches import Launch
    from warmstart.store.project import Project
    from warmstart.store.workstream import Workstream

LOCK_PATIENCE = 0.5
RENEWAL_PATIENCE = 2.0
GIT_PATIENCE = 0.15
READY = f"{markers.WAIT_PREFIX} Say in one line that you are ready. Then wait for me."
POINTER = "Before your first reply, read {} and follow it."
UNLESS_HOOKED = "If this conversation has no other warmstart-briefing, read {} before your first reply, and follow it."
TWO_SESSIONS = (
    "Another session ({}) is open on this work in another terminal, and may be changing the same files. "
    "Look at a file again before you edit it."
)


class Plan:
    """The workstream, CLI and mode of a launch, and then its briefing and command line."""

    def __init__(self, project: Project, request: Request, invocation: Invocation | None = None) -> None:
        self.project, self.request = project, request
        self.id, self.at = files.new_id(), time.time()
        self.shift = project.prepared.clock_shift(self.at)
        self.workstream = choice.workstream_for(request, project, self.at + self.shift)
        is_plain = invocation and not request.is_deliberate
        if invocation and is_plain and invocation.session and adapters.load(request.cli).briefs_resumed:
            from warmstart.store import workstreams

            self.workstream = workstreams.owner_of(project.folder, session_key(request.cli, invocation.session))
        starts_apart = request.new is not None or (invocation and is_plain and invocation.new_worktree)
        self.workstream = None if starts_apart else self.workstream
        self.adapter = adapters.load(request.cli or choice.cli_for(self.workstream))
        self.modes = modes.Modes(project.home, project.checkout.root, Trust(project))
        self.mode, warning = choice.mode_for(request, project.settings.mode, self.workstream, self.modes)
        self.warnings = [*project.settings.problems, *filter(None, [warning])]
        self.others = [] if starts_apart else choice.open_elsewhere(project, self.workstream)
        self.handoff = self._handoff(self.workstream) if self.workstream else None
        self.files: dict[str, str] = {}
        self.files_folder = project.folder
        """Where the briefing's files go."""

    def briefing(self, with_handoff: bool = True) -> Briefing:
        gathered = Parts(self.project, self.adapter, self.modes, self.mode)
        parts = gathered.found
        if self.others:
            titles = {adapters.load(other.header["cli"]).title for other in self.others}
            parts.append(Part("notes", "built in", TWO_SESSIONS.format(", ".join(sorted(titles)))))
        if self.workstream and self.handoff and with_handoff:
            text = modes.handoff_text(self.handoff, self.mode, self.workstream.base)
            parts.append(
                handoff_part(f"{self.workstream.name}@{self.handoff['version']}", text, self.request.is_deliberate)
            )
        briefing = Briefing(self.id, parts, self.project.settings.cap)
        self.warnings += gathered.warnings
        if briefing.left_out:
            left_out = ", ".join(part.source if part.source[0] == "/" else part.kind for part in briefing.left_out)
            self.warnings.append(f"over the cap of {self.project.settings.cap:,} characters, left out: {left_out}")
        return briefing

    def command_line(self, program: Program, invocation: Invocation) -> CommandLine:
        """Also fills `files`, `injected` and `delivery`."""
        self.files = {}
        self.delivery = delivery = Delivery(self.project, self.adapter, self.request, invocation, bool(self.handoff))
        self.injected = self.briefing(delivery.with_handoff)
        text = self._as_path() if delivery.as_path else self.injected.text
        system, message = text, self._greeting(invocation)
        if delivery.by_message:
            greeting = message or (READY if invocation.needs_prompt else "")
            system, message = self.injected.wrapped([]), f"{text}\n{greeting}".strip()
        path = launches.briefing_path(self.files_folder, self.id)
        integration = self.project.home.integration(self.adapter.name)
        injection = Injection(system if delivery.by_system else "", message, path, integration)
        injection.with_hook = delivery.by_hook
        command = self.adapter.inject(self.request.args, program, injection)
        if command.file_text:
            self.files[path] = command.file_text
        self.files |= command.files
        self.warnings += filter(None, [command.warning])
        return command

    def write_files(self) -> None:
        for path, text in self.files.items():
            files.write_bytes(path, text.encode(errors="surrogateescape"), durable=False)

    def record(self, invocation: Invocation, command: CommandLine, notice: str) -> Launch:
        checkout, request = self.project.checkout, self.request
        self.write_files()
        own_workstream = files.new_id() if request.new is not None else ""
        header: launches.Header = {
            "cli": self.adapter.name,
            "at": self.at,
            "shift": self.shift,
            "directory": os.path.realpath(invocation.directory or "."),
            "root": checkout.root,
            "branch": checkout.label,
            "head": checkout.head,
            "mode": self.mode,
            "deliberate": request.is_deliberate,
            "workstream": self.workstream.id if self.workstream else own_workstream,
            "name": request.new or "",
            "logs": self.adapter.logs_folder(),
            "forced": not self.project.settings.is_on_in(*checkout.places),
            "version": self.handoff["version"] if self.handoff else 0,
            "notice": notice,
            "resumes": invocation.resumes,
            "files": list(command.files),
            "leftover": command.leftover,
            "by_hook": self.delivery.by_hook,
        }
        launch = launches.begin(self.project.folder, self.id, header)
        if self.workstream:
            self.workstream.mark_opened()
        if invocation.session:
            launch.note(transcript=invocation.session)
        return launch

    def _handoff(self, workstream: Workstream) -> dict[str, Any] | None:
        """Neither git nor a fold of the whole workstream, as after an upgrade, may hold a launch up."""
        project, handoff = self.project, handoffs.read_current(workstream)
        inquiry = Inquiry(project.checkout, handoff.get("git") if handoff else None, hurried=True)
        try:
            if not current.is_up_to_date(project, workstream, handoff):
                job = BackgroundJob(
                    project.home,
                    "renewing the handoff",
                    lambda _: current.published(project, workstream, LOCK_PATIENCE),
                )
                if (problem := job.result(RENEWAL_PATIENCE)) != "":
                    self.warnings.append(problem or "the handoff is still being renewed, so it may be behind.")
                handoff = handoffs.read_current(workstream) or _last_version(workstream)
        finally:
            now = inquiry.snapshot(GIT_PATIENCE)
        return current.with_git(project, workstream, handoff, now) if handoff else None

    def _as_path(self) -> str:
        """Puts the briefing in a file, and returns the text that points there."""
        path = launches.pointed_briefing_path(self.files_folder, self.id)
        self.files[path] = self.injected.text
        pointer = UNLESS_HOOKED if self.delivery.by_hook else POINTER
        return self.injected.wrapped([Part("notes", "", pointer.format(inline(path)))])

    def _greeting(self, invocation: Invocation) -> str:
        """The user's own prompt replaces it."""
        if not self.handoff or invocation.has_prompt or not invocation.takes_message:
            return ""
        if self.request.go:
            return markers.GO
        shakes_hands = self.request.resume is not None and self.project.settings.handshake
        return markers.WAIT if shakes_hands and invocation.needs_prompt else ""


def plan_for(project: Project, request: Request, invocation: Invocation | None = None) -> Plan:
    """For a launch, `--dry-run` and `show --briefing` alike."""
    plan = Plan(project, request, invocation)
    if plan.workstream or project.checkout.common_dir or request.new is not None or launches.enclosing():
        return plan
    # Whoever starts in the folder above their repositories expects to go on where they were.
    if os.path.isdir(below := project.last_work_below):
        inner = open_project(project.home, below)
        if inner.settings.enabled and (continued := Plan(inner, request)).workstream:
            return continued
    return plan


def _last_version(workstream: Workstream) -> dict[str, Any] | None:
    from warmstart.store import versions

    return versions.last(workstream)
