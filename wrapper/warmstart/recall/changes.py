"""What was asked and done in the turns that changed a file."""

import os
import unicodedata
from pathlib import Path

from warmstart.errors import UsageError
from warmstart.handoff.session.passages import changed_in, commits_in
from warmstart.handoff.session.record import Turn
from warmstart.recall import dropped_rules
from warmstart.recall.hits import Hit
from warmstart.recall.questions import bring_index_up_to_date
from warmstart.store import passages, sessions, workstreams
from warmstart.store.project import Project
from warmstart.text.clipping import clipped
from warmstart.text.terms import overlap, subject, terms

_MOST_TURNS = 12
_LOOKED_AT = 60
_QUOTED_BYTES = 170


def of_file(project: Project, path: str, question: str = "") -> list[Hit]:
    """The latest first, or those that best fit the question. `path` may be a folder, or only the end of a path."""
    bring_index_up_to_date(project)
    wanted = _from_the_root(project, path)
    if wanted in ("", "."):
        raise UsageError(f"{path} is the whole project", "Name a file or a folder in it.")
    told: list[list[Hit]] = []
    for found in passages.latest_with_file(project.folder, wanted, _LOOKED_AT):
        stored = sessions.load(project.folder, found.session)
        owner = workstreams.load(project.folder, found.workstream)
        turns = [turn for turn in stored.record.turns if turn.at <= found.at] if stored else []
        if owner and turns and any(f"/{_folded(wanted)}/" in f"/{_folded(one)}/" for one in changed_in(turns[-1])):
            told.append([Hit(owner, project.checkout.root, found.at, *said) for said in _account(turns)])
        if len(told) == _MOST_TURNS:
            break
    told.sort(key=lambda hits: -overlap(terms(question), terms(" ".join(hit.text for hit in hits))))
    return dropped_rules.marked([hit for hits in told for hit in hits])


def _from_the_root(project: Project, path: str) -> str:
    """A path that does not exist is taken as it was given, since the file may have been deleted."""
    full = Path(os.path.realpath(Path(project.checkout.directory, path)))
    is_meant = os.path.isabs(path) or path.startswith(".") or os.path.lexists(full)
    if is_meant and full.is_relative_to(project.checkout.root):
        return str(full.relative_to(project.checkout.root))
    return path.strip("/")


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold().strip("/")


def _account(turns: list[Turn]) -> list[tuple[str, str]]:
    """Of the last turn: each speaker and their words. For a "yes", the request before it is quoted."""
    turn = turns[-1]
    asking = next((one for one in reversed(turns) if subject(one.text[:1000]) or one.of_kind("approved")), turn)
    said = [("user", asking.text)] if subject(asking.text[:1000]) else []
    said += [] if said else [("plan", step.text) for step in asking.of_kind("approved")[-1:]]
    said += [("agent", step.text) for step in turn.of_kind("conclusion")[-1:]]
    said += [("commit", text) for text in commits_in(turn)[-1:]]
    said = said or [("log", f"changed {', '.join(changed_in(turn))}")]
    return [(speaker, clipped(" ".join(text[:2000].split()), _QUOTED_BYTES)) for speaker, text in said]
