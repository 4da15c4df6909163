"""The one function that makes a briefing, for a launch, a hook, `--dry-run` and `show --briefing`."""

import time
from typing import Any

from msgspec import Struct

from warmstart import adapters
from warmstart.adapters.hooks import Cause
from warmstart.briefing import modes, openness, other_work
from warmstart.briefing.assemble import Briefing, over_the_cap, wrapped
from warmstart.briefing.parts import Part, StandingParts
from warmstart.capture import current
from warmstart.handoff.markdown import page
from warmstart.handoff.snapshot import Snapshot
from warmstart.launcher.background import BackgroundJob
from warmstart.store import handoffs, launches, sessions, versions
from warmstart.store.project import Project
from warmstart.store.workstream import Workstream

BACKGROUND = (
    "The handoff below is background from earlier sessions in this project. Use it if the user's request continues "
    "that work. If the request is about something else, leave it aside and do not bring it up."
)
CHOSEN = "The user has chosen to pick up the work in the handoff below."
RESUMED = (
    "Work went on elsewhere while this session was closed. Where this conversation disagrees, the handoff is newer."
)
COMPACTED = "The conversation was compacted, and details were lost: read a file again before you rely on it."
RULES = "These are the user's rules as they stand now; a later one overrides an earlier:"
REPLACES = (
    "This briefing is newer, and replaces the handoff and the other work that you were given at the launch. "
    "Those are out of date: do not act on them."
)
NOT_RENEWED = (
    "This briefing is from the launch. If the conversation has been cleared since, it is out of date: "
    "run `agent show --briefing` for the latest."
)
BEHIND = (
    "The latest session was still being saved, so this briefing may lack it. If the request leans on it, run "
    "`agent list`, and then `agent show NAME`."
)
TWO_SESSIONS = (
    "Another session ({}) is open on this work in another terminal, and may be changing the same files. "
    "Look at a file again before you edit it."
)
# These parts change from one conversation to the next.
WORK_KINDS = ("instincts", "warning", "other work", "handoff")
_LOCK_PATIENCE = 0.5
# In characters.
_SHORTEST_HANDOFF = 2500
_ROOM_FOR_LEAD = 400


class Occasion(Struct, frozen=True, kw_only=True):
    launch_id: str
    cli: str
    mode: str
    workstream: Workstream | None
    git: Snapshot
    deadline: float
    """The `time.monotonic` after which nothing more is waited for."""
    cause: Cause = "start"
    session: str = ""
    """The key of the session, where it is resumed."""
    is_chosen: bool = False
    """The user named the workstream."""
    with_work: bool = True
    """False gives neither a handoff nor other work."""
    is_at_home: bool = True
    """False if the conversation has moved to another project, and must get nothing of this one."""
    given_kinds: tuple[str, ...] = ()
    """The kinds of part that the conversation has already, by another way."""
    is_renewed: bool = True
    is_behind: bool = False
    is_in_one_hook: bool = False
    """All of it goes in one answer of a hook, whose length may be limited."""


def make_briefing(project: Project, occasion: Occasion) -> Briefing:
    spec = adapters.load(occasion.cli)
    standing = StandingParts(project, spec, occasion.mode, occasion.is_at_home)
    warnings = list(standing.warnings)
    parts = [part for part in standing.found if _is_lacking(part.kind, occasion)]
    handoff = None
    if occasion.workstream and occasion.workstream.version:
        handoff = _handoff(project, occasion.workstream, occasion, warnings)
    if occasion.cause in ("start", "clear"):
        parts += _surroundings(project, occasion)
    if handoff and occasion.is_in_one_hook and project.settings.cap < spec.hook_limit:
        # Ours makes room for the user's layers, unless too little of it would be left.
        room = spec.hook_limit - len(wrapped(occasion.launch_id, parts)) - _ROOM_FOR_LEAD
        if _SHORTEST_HANDOFF <= room < len(handoff["text"]):
            handoff = current.within(handoff, handoff["items"], handoff["tokens"], room)
    if part := _handoff_part(project, occasion, handoff):
        parts.append(part)
    left_out = over_the_cap(occasion.launch_id, parts, project.settings.cap)
    if left_out:
        kinds = ", ".join(part.kind for part in left_out)
        warnings.append(f"over the cap of {project.settings.cap:,} characters, left out: {kinds}")
    return Briefing(occasion.launch_id, [part for part in parts if part not in left_out], left_out, warnings, handoff)


def open_elsewhere(project: Project, workstream: Workstream | None, but: str) -> list[launches.Launch]:
    """Other live launches on the same workstream, or, where there is none yet, about to start it."""
    found = []
    for launch in launches.running(project.folder):
        if launch.workstream:
            is_same_work = workstream is not None and launch.workstream == workstream.id
        else:
            is_same_work = launch.header.branch == project.checkout.label
        if is_same_work and launch.id != but:
            found.append(launch)
    return found


def _is_lacking(kind: str, occasion: Occasion) -> bool:
    if occasion.cause in ("start", "clear") and kind in WORK_KINDS:
        return True
    return kind not in occasion.given_kinds


def _surroundings(project: Project, occasion: Occasion) -> list[Part]:
    """The warnings, and the other work."""
    workstream = occasion.workstream
    warnings = []
    if {"handoff", "other work"}.intersection(occasion.given_kinds):
        warnings.append(REPLACES)
    if not occasion.is_renewed:
        warnings.append(project.home.as_installed(NOT_RENEWED))
    if occasion.is_behind:
        warnings.append(project.home.as_installed(BEHIND))
    if occasion.with_work and (others := open_elsewhere(project, workstream, occasion.launch_id)):
        titles = {adapters.load(other.header.cli).title for other in others}
        warnings.append(TWO_SESSIONS.format(", ".join(sorted(titles))))
    parts = [Part("warning", "built in", text) for text in warnings]
    if not occasion.with_work:
        return parts
    if listed := other_work.section(project, workstream, occasion.git, occasion.launch_id, occasion.deadline):
        parts.append(Part("other work", "agent list", listed))
    return parts


def _handoff_part(project: Project, occasion: Occasion, handoff: dict[str, Any] | None) -> Part | None:
    workstream = occasion.workstream
    if occasion.cause == "compact":
        return _after_compaction(workstream, handoff)
    if not (workstream and handoff and occasion.with_work):
        return None
    lead = CHOSEN if occasion.is_chosen else BACKGROUND
    if occasion.cause == "resume":
        has_news = sessions.has_news_for(workstream, occasion.session)
        if not has_news and not adapters.load(occasion.cli).forgets_hook_text:
            return None
        lead = RESUMED if has_news and sessions.about(project.folder, occasion.session) else BACKGROUND
    text = modes.handoff_text(handoff, occasion.mode, workstream.base)
    return Part("handoff", f"{workstream.name}@{handoff['version']}", f"{lead}\n\n{text}".strip())


def _after_compaction(workstream: Workstream | None, handoff: dict[str, Any] | None) -> Part:
    lines = [COMPACTED]
    if workstream and handoff:
        rules = [f"- {page.line_of(item)}" for item in handoff["items"] if item["kind"] in page.PEOPLES_RULES]
        if rules:
            lines += [RULES, *rules]
        lines.append(f"{page.POINTERS[0]}{page.inline(workstream.record_path)}")
    return Part("handoff", "", "\n".join(lines))


def _handoff(
    project: Project, workstream: Workstream, occasion: Occasion, warnings: list[str]
) -> dict[str, Any] | None:
    """With what git shows now. Finished work that nobody asked for gets the short form."""
    handoff = handoffs.read_current(workstream)
    if not current.is_up_to_date(project, workstream, handoff):
        # A fold of the whole workstream, as after an upgrade, must not hold the CLI up.
        job = BackgroundJob(
            project.home, "renewing the handoff", lambda _: current.published(project, workstream, _LOCK_PATIENCE)
        )
        if job.result(occasion.deadline - time.monotonic()) is None or job.problem:
            warnings.append(job.failure or "the handoff is still being renewed, so it may be behind.")
        handoff = handoffs.read_current(workstream) or versions.last(workstream)
    if not handoff:
        return None
    is_wanted = occasion.is_chosen or workstream.named or occasion.mode == modes.REVIEW
    if occasion.cause in ("start", "clear") and not is_wanted and not openness.is_open(handoff, occasion.git):
        handoff = handoff | handoff["short"]
    return current.with_git(project, workstream, handoff, occasion.git)
