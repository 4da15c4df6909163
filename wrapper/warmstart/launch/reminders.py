"""What a running session is told after a resume, a compaction or a clear."""

import contextlib
import os

from warmstart.adapters.contract import HookCall
from warmstart.adapters.transcripts import TranscriptError, identify
from warmstart.briefing import modes
from warmstart.briefing.assemble import Briefing, handoff_part
from warmstart.briefing.parts import Part
from warmstart.briefing.trust import Trust
from warmstart.capture.catch_up import catch_up
from warmstart.capture.current import current_handoff, published
from warmstart.capture.placing import home_of_resumed
from warmstart.handoff.markdown import page
from warmstart.home import Home
from warmstart.store import launches, layout, sessions, workstreams
from warmstart.store.launches import Launch
from warmstart.store.project import Project
from warmstart.store.workstream import Workstream, session_key

CLEARED = (
    "The user has cleared the conversation. Any handoff that you were given is only background now, and may be out "
    "of date: do not pick up its work unless the user asks."
)
COMPACTED = "The conversation was compacted, and details were lost: read a file again before you rely on it."
RULES = "These are the user's rules as they stand now; a later one overrides an earlier:"
RESUMED = (
    "Work went on elsewhere while this session was closed. Where this conversation disagrees, the handoff is newer."
)
LOCK_PATIENCE = 1.0


def reminder(home: Home, launch: Launch, call: HookCall, is_first: bool) -> str:
    project = Project(home, launch.header["root"], os.path.basename(launch.project_folder))
    key = session_key(launch.header["cli"], call.session)
    if call.cause == "compact" or layout.lacks_database(project.folder):
        catch_up(project, patience=LOCK_PATIENCE)
    with contextlib.suppress(TranscriptError):
        project = home_of_resumed(project, identify(call.transcript), key)
    if call.cause == "clear":
        parts = [Part("notes", "", CLEARED)]
    elif call.cause == "compact":
        parts = _rules(project, launch, call)
    else:
        parts = _news(project, launch, call, is_first)
    return Briefing(launch.id, parts, project.settings.cap).text if parts else ""


def _workstream(project: Project, launch: Launch, key: str) -> Workstream | None:
    latest = launches.load(launch.path) or launch
    return workstreams.owner_of(project.folder, key) or workstreams.load(project.folder, latest.workstream)


def _rules(project: Project, launch: Launch, call: HookCall) -> list[Part]:
    workstream = _workstream(project, launch, session_key(launch.header["cli"], call.session))
    if not workstream:
        return [Part("handoff", "", COMPACTED)]
    items = published(project, workstream, LOCK_PATIENCE)["items"]
    rules = "".join(f"\n- {page.line_of(item)}" for item in items if item["kind"] in page.PEOPLES_RULES)
    history = f"{page.POINTERS[0]}{page.inline(workstream.record_path)}"
    return [Part("handoff", "", "\n".join(filter(None, [COMPACTED, rules and RULES + rules, history])))]


def _news(project: Project, launch: Launch, call: HookCall, is_first: bool) -> list[Part]:
    key, mode = session_key(launch.header["cli"], call.session), launch.header["mode"]
    workstream = _workstream(project, launch, key)
    if not workstream or not workstream.version:
        return []
    parts = []
    about = sessions.about(project.folder, key)
    if is_first and not (about and about.origin.mode == mode):  # It replays the context that it began with.
        available = modes.Modes(project.home, project.checkout.root, Trust(project))
        parts.append(Part("context", "", available.text_of(mode)))
    if sessions.has_news_for(workstream, key):
        text = modes.handoff_text(current_handoff(project, workstream, LOCK_PATIENCE), mode, workstream.base)
        is_member = about is not None
        parts.append(Part("handoff", "", f"{RESUMED}\n\n{text}") if is_member else handoff_part("", text, chosen=False))
    return parts
