"""Replaces a damaged database: from its backup, then from the derived files and transcripts for what came later."""

import contextlib
from typing import Any

import msgspec

from warmstart.adapters.transcripts import TranscriptError, identify
from warmstart.capture import learning, past, reading
from warmstart.launcher import files
from warmstart.store import (
    backups,
    consents,
    database,
    erased,
    handoffs,
    instincts,
    layout,
    notices,
    recent,
    sessions,
    versions,
    workstreams,
)
from warmstart.store.project import Project
from warmstart.store.sessions import About
from warmstart.store.transactions import transaction
from warmstart.store.workstream import Workstream, with_facts
from warmstart.store.workstreams import Stop
from warmstart.text.redactor import Redactor

RESTORED = "{} was damaged. It is restored from its backup and the transcripts."
REBUILT = (
    "{} was damaged, and so was its backup. It is rebuilt from the transcripts, without your edits and earlier "
    "versions. The damaged files are kept beside it."
)


def restore(project: Project) -> None:
    """Needs the project's lock. The mark stays until the end, so that a kill leads to another attempt."""
    folder, path = project.folder, database.path_in(project.folder)
    layout.mark_stale(folder, layout.DAMAGE)
    last_known = recent.read(folder)
    if not database.is_sound(path):
        has_backup = backups.restore(folder)
        notices.leave(folder, (RESTORED if has_backup else REBUILT).format(path))
        if not (has_backup or last_known.is_known):
            notices.leave(folder, erased.LIST_IS_LOST)
    with transaction(project):
        consents.add_erasures(folder, last_known.erasures)
        consents.approve(folder, last_known.approvals)
        project.erased.marks += last_known.erasures
        if not instincts.load(folder):
            instincts.save(folder, last_known.instincts)
        for workstream_id in filter(files.is_id, files.stems(f"{folder}/workstreams")):
            _bring_up_to_date(project, Workstream(folder, workstream_id))
    layout.mark_fresh(folder, layout.DAMAGE)


def _bring_up_to_date(project: Project, workstream: Workstream) -> None:
    current = handoffs.read_current(workstream) or {}
    keys = files.stems(workstream.history_folder, ".md")
    stored = workstreams.load(project.folder, workstream.id)
    if not (current or keys) or (stored and stored.version >= current.get("version", 0)):
        return
    facts = current.get("workstream") or {"name": f"recovered-{workstream.id[:4]}", "named": True}
    known = with_facts(project.folder, workstream.id, facts)
    workstreams.add(known)
    if not stored:
        workstreams.update(known, done=known.done, shared=known.shared, renamed=known.renamed, imported=known.imported)
    latest = _latest_sessions(current)
    for key in keys:
        _read_again(project, known, key, latest.get(key))
    last_key = next((key for key in reversed(latest) if key in keys), None)
    at = known.active or files.stamp(known.history_folder) / 1e9
    workstreams.add_stop(
        known, last_key, Stop(at, known.branch, known.head, known.base, known.cli, known.source, known.mode)
    )
    if current:
        versions.add(known, {**current, "goal": known.goal})
    layout.mark_stale(project.folder, known.id)


def _latest_sessions(current: dict[str, Any]) -> dict[str, About]:
    try:
        return msgspec.convert(current.get("sessions", {}), dict[str, About])
    except msgspec.ValidationError:
        return {}


def _read_again(project: Project, workstream: Workstream, key: str, about: About | None) -> None:
    before = sessions.load(project.folder, key)
    if not before:
        sessions.add_unread(workstream, key, about)
    else:
        sessions.move(workstream, key)
        if not about or about.ended <= before.record.ended:
            return
        with contextlib.suppress(TranscriptError):
            transcript = identify(about.origin.transcript)
            sessions.save(workstream, key, reading.read(project, transcript, about.origin, before, Redactor()))
    session = reading.stored_session(project, workstream, key)
    if session and past.belongs(session.record.cwd, project):
        learning.learn(project, session)
