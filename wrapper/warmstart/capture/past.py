"""Finds sessions that ran before warmstart, or without it."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import islice

from msgspec import Struct

from warmstart import adapters
from warmstart.adapters.locating import locator
from warmstart.adapters.transcripts import Reading, Transcript, TranscriptError, identify
from warmstart.capture.screening import screened
from warmstart.handoff.session.record import Record
from warmstart.handoff.session.recording import extend
from warmstart.home import Home
from warmstart.store import sessions
from warmstart.store.identity import project_id
from warmstart.store.project import Project
from warmstart.store.workstream import session_key
from warmstart.system.checkout import locate

PREVIEW_EVENTS = 30


class PastSession(Struct, frozen=True):
    transcript: Transcript
    branch: str
    opening: str


def by_id(session: str, warn: Callable[[str], object]) -> Transcript | None:
    if not session.replace("-", "").replace("_", "").isalnum():
        return None
    return next(identified(candidates(warn, session=session.lower())), None)


def candidates(warn: Callable[[str], object], root: str = "", session: str = "") -> list[str]:
    """One CLI's history that cannot be read hides no other's."""
    found = []
    for cli in adapters.names():
        try:
            found += locator(cli).past_transcripts(root, session)
        except TranscriptError as error:
            warn(f"Left out: {error.problem}")
    return found


def by_project(home: Home, transcripts: Iterable[Transcript]) -> list[tuple[Project, list[Transcript]]]:
    """Without the sessions whose folder is gone, or where we are turned off."""
    by_folder: dict[str, list[Transcript]] = {}
    for transcript in transcripts:
        by_folder.setdefault(transcript.cwd, []).append(transcript)
    found: dict[str, tuple[Project, list[Transcript]]] = {}
    for folder in sorted(by_folder, key=len):  # So that a project is seen from its root, if a session ran there.
        if os.path.isabs(folder) and os.path.isdir(folder) and (project := Project(home, folder)).settings.enabled:
            found.setdefault(project.id, (project, []))[1].extend(by_folder[folder])
    return list(found.values())


def in_project(project: Project, transcripts: Iterable[Transcript], most: int) -> list[PastSession]:
    """The newest that are not stored yet, oldest first."""
    stored = sessions.owners(project.folder)
    is_here = cache(partial(belongs, project=project))
    ours = [
        transcript
        for transcript in transcripts
        if is_here(transcript.cwd)
        and not (transcript.scripted or locator(transcript.cli).is_copy(transcript.path))
        and session_key(transcript.cli, transcript.session) not in stored
    ]
    previews = filter(None, (_preview(project, log) for log in sorted(ours, key=lambda log: -log.started)))
    return list(islice(previews, most))[::-1]


def identified(paths: Iterable[str]) -> Iterator[Transcript]:
    for path in paths:
        try:
            if not (transcript := identify(path)).subagent:
                yield transcript
        except TranscriptError:
            continue


def belongs(cwd: str, project: Project) -> bool:
    return os.path.isabs(cwd) and project_id(project.home, locate(cwd)) == project.id


def _preview(project: Project, transcript: Transcript) -> PastSession | None:
    try:
        record = extend(Record(), islice(screened(project, transcript.cwd, Reading(transcript), False), PREVIEW_EVENTS))
    except TranscriptError:
        return None
    return PastSession(transcript, record.branch, record.prompts[0].text[:200]) if record.prompts else None
