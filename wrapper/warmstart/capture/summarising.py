"""Has a CLI's model summarise a session. A failure changes nothing but the note of the attempt."""

import json
import subprocess
import time

from msgspec.structs import replace

from warmstart import adapters
from warmstart.adapters.program import Program, find
from warmstart.capture.publish import publish
from warmstart.errors import WarmstartError, describe
from warmstart.handoff.markdown.reading_copy import reading_copy
from warmstart.handoff.session.exchanges import is_quick_question
from warmstart.handoff.session.summary import INSTRUCTIONS, SCHEMA, Attempt, checked
from warmstart.store import sessions, workstreams
from warmstart.store.erased import Erased
from warmstart.store.project import Project
from warmstart.store.sessions import StoredSession
from warmstart.store.workstreams import Workstream
from warmstart.text.nested import map_strings
from warmstart.text.redact import clean
from warmstart.text.tokens import estimate

TIMEOUT = 180.0
UNANSWERED = "no answer yet"
_MOST_ATTEMPTS_KEPT = 20


def summarise_if_worth_it(project: Project, key: str) -> None:
    """Once for what a session has said so far, and never for an aside or after a limit."""
    workstream = workstreams.owner_of(project.folder, key)
    if not (workstream and (stored := sessions.load(workstream, key))):
        return
    is_tried = any(attempt.covers >= stored.record.ended for attempt in stored.attempts)
    is_slight = stored.record.is_empty or is_quick_question(stored.for_fold(key))
    if not (is_tried or is_slight or stored.record.limited) and adapters.load(stored.origin.cli).can_ask:
        summarise(project, key, stored, stored.origin.cli, TIMEOUT)


def summarise(project: Project, key: str, stored: StoredSession, cli: str, timeout: float) -> Attempt:
    adapter, text = adapters.load(cli), reading_copy(replace(stored, attempts=()).for_fold(key))
    if not (real := find(cli)):
        raise WarmstartError(f"{cli} is not installed, or not on PATH", f"Install it:  {adapter.install_hint}")
    program = Program(cli, real, project.home.cache)
    program.model = project.settings.model_for(cli)
    attempt = Attempt(time.time(), stored.record.ended, cli, program.model, estimate(INSTRUCTIONS + text))
    _store(project, key, replace(attempt, problem=UNANSWERED))
    try:
        answer = adapter.ask(program, INSTRUCTIONS, text, SCHEMA, timeout)
        attempt = replace(
            attempt, model=program.model, tokens_received=estimate(json.dumps(answer, ensure_ascii=False))
        )
        attempt = replace(attempt, summary=checked(map_strings(project.erased.scrubbed, answer), stored.record))
    except subprocess.TimeoutExpired:
        attempt = replace(attempt, problem=f"{adapter.title} did not answer in {timeout:g} s")
    except NotImplementedError:
        attempt = replace(attempt, problem=f"{adapter.title} cannot be asked for a summary")
    except (WarmstartError, OSError, RecursionError) as error:
        attempt = replace(attempt, problem=project.erased.scrubbed(clean(describe(error))))
    _store(project, key, attempt)
    return attempt


def attempts_of(workstream: Workstream, keys: list[str]) -> list[tuple[Attempt, str]]:
    """Each with its session's key, oldest first."""
    loaded = ((key, sessions.load(workstream, key)) for key in keys)
    return sorted(((one, key) for key, stored in loaded if stored for one in stored.attempts), key=lambda p: p[0].at)


def undo_if_after(workstream: Workstream, moment: float) -> bool:
    """Takes back the latest summary, if it was made after `moment`. Needs the project's lock."""
    standing = [pair for pair in attempts_of(workstream, list(workstream.sessions)) if pair[0].summary]
    for attempt, key in [pair for pair in standing if not pair[0].is_undone and pair[0].at > moment][-1:]:
        _save(workstream, key, replace(attempt, is_undone=True))
        return True
    return False


def _store(project: Project, key: str, attempt: Attempt) -> None:
    """The session may have grown, been moved or had text erased while the model was writing."""
    with project.lock(TIMEOUT):
        if attempt.summary and Erased(project.folder).marks != project.erased.marks:
            attempt = replace(attempt, summary=None, problem="a text was erased while it was written")
        if workstream := workstreams.owner_of(project.folder, key):
            _save(workstream, key, attempt)
            publish(project, workstream, "agent refine")


def _save(workstream: Workstream, key: str, attempt: Attempt) -> None:
    if stored := sessions.load(workstream, key):
        attempts = {one.at: one for one in (*stored.attempts, attempt)}
        sessions.save(workstream, key, replace(stored, attempts=tuple(attempts.values())[-_MOST_ATTEMPTS_KEPT:]))
