"""All the work in a project and how each piece stands, for a person to look over."""

import time

from msgspec import Struct

from warmstart.briefing import openness
from warmstart.briefing.openness import Fate, Standing
from warmstart.store import handoffs, launches, workstreams
from warmstart.store.project import Project
from warmstart.store.workstream import Workstream
from warmstart.system.git import Inquiry

_GIT_PATIENCE = 1.0


class Work(Struct, frozen=True):
    workstream: Workstream
    standing: Standing
    fate: Fate
    is_running: bool


def survey(project: Project) -> list[Work]:
    """The most recently active first, and what the user has called done last."""
    known = workstreams.load_all(project.folder)
    if not known:
        return []
    inquiry = Inquiry(project.checkout)
    branches = openness.Branches(project, time.monotonic() + _GIT_PATIENCE)
    running = launches.open_workstreams(project.folder)
    outlines = [handoffs.read_outline(workstream) for workstream in known]
    git = inquiry.snapshot(_GIT_PATIENCE)
    found = []
    for workstream, outline in zip(known, outlines, strict=True):
        fate = branches.fate_of(workstream)
        is_running = workstream.id in running
        if workstream.done and not is_running:
            standing = Standing(False, "done")
        else:
            standing = openness.standing_of(outline, git, fate, is_running)
        found.append(Work(workstream, standing, fate, is_running))
    return found
