"""Has a CLI's model summarise a session. A failure changes nothing but the note of the attempt."""

import json
import subprocess
import time

from msgspec.structs import replace

from warmstart import adapters
from warmstart.adapters import routes
from warmstart.adapters.transcripts import identify
from warmstart.capture.publish import publish
from warmstart.errors import WarmstartError, describe
from warmstart.handoff.markdown.reading_copy import reading_copy
from warmstart.handoff.session.exchanges import is_quick_question
from warmstart.handoff.session.summary import INSTRUCTIONS, SCHEMA, Attempt, checked
from warmstart.launcher.program import Program
from warmstart.store import sessions, workstreams
from warmstart.store.project import Project
from warmstart.store.sessions import StoredSession
from warmstart.store.transactions import transaction
from warmstart.store.workstream import Workstream
from warmstart.text.nested import map_strings
from warmstart.text.redact import clean
from warmstart.text.tokens import estimate

TIMEOUT = 180.0
UNANSWERED = "no answer yet"
_MOST_ATTEMPTS_KEPT = 20


def summarise_if_worth_it(project: Project, key: str) -> None:
    """Once for what a session has said so far, and never for an aside or after a limit."""
    if not (stored := sessions.load(project.folder, key)):
        return
    is_tried = any(attempt.covers >= stored.record.ended for attempt in stored.attempts)
    is_slight = stored.record.is_empty or is_quick_question(stored.for_fold(key))
    if not (is_tried or is_slight or stored.record.limited) and adapters.load(stored.origin.cli).can_ask:
        summarise(project, key, stored, TIMEOUT)


def summarise(project: Project, key: str, stored: StoredSession, timeout: float, chosen_cli: str = "") -> Attempt:
    """The session goes where it went before, unless the user has chosen another CLI, or we never knew where."""
    cli = chosen_cli or stored.origin.cli
    adapter, text = adapters.load(cli), reading_copy(replace(stored, attempts=()).for_fold(key))
    program = program_to_ask(project, cli)
    if not adapter.can_ask:
        raise WarmstartError(f"{adapter.title} cannot be asked for a summary")
    attempt = Attempt(time.time(), stored.record.ended, cli, program.model)
    question = routes.Question(INSTRUCTIONS, text, SCHEMA, timeout, project.checkout.directory)
    if not chosen_cli or (cli == stored.origin.cli and stored.route):
        try:
            question = as_the_session_went(project, stored, question)
        except (WarmstartError, OSError) as error:
            problem = f"nothing was sent, since it might not go where the session went: {describe(error)}"
            attempt = replace(attempt, problem=project.erased.scrubbed(clean(problem)))
            _store(project, key, attempt)
            return attempt
    attempt = replace(attempt, tokens_sent=estimate(INSTRUCTIONS + text))
    _store(project, key, replace(attempt, problem=UNANSWERED))
    try:
        answer = routes.summary_module(cli).ask(program, question)
        attempt = replace(
            attempt, model=program.model, tokens_received=estimate(json.dumps(answer, ensure_ascii=False))
        )
        attempt = replace(attempt, summary=checked(map_strings(project.erased.scrubbed, answer), stored.record))
    except subprocess.TimeoutExpired:
        attempt = replace(attempt, problem=f"{adapter.title} did not answer in {timeout:g} s")
    except (WarmstartError, OSError, RecursionError) as error:
        attempt = replace(attempt, problem=project.erased.scrubbed(clean(describe(error))))
    _store(project, key, attempt)
    return attempt


def program_to_ask(project: Project, cli: str) -> Program:
    """The installed CLI, with the model that the settings choose for it."""
    if not (program := adapters.installed(project.home, cli)):
        hint = adapters.load(cli).install_hint
        raise WarmstartError(f"{cli} is not installed, or not on PATH", f"Install it:  {hint}")
    program.model = project.settings.model_for(cli)
    return program


def as_the_session_went(project: Project, stored: StoredSession, question: routes.Question) -> routes.Question:
    if not stored.route:
        raise WarmstartError("it ran, at least in part, where warmstart did not see its provider")
    transcript = identify(stored.origin.transcript)
    routes.ensure_unchanged(stored.route, transcript.cli, transcript.cwd, project.home.data)
    return replace(question, directory=transcript.cwd, flags=stored.route.flags, transcript=transcript.path)


def attempts_of(workstream: Workstream) -> list[tuple[Attempt, str]]:
    """Those of its latest sessions, each with its session's key, oldest first."""
    loaded = ((key, sessions.load(workstream.project_folder, key)) for key in sessions.latest(workstream))
    return sorted(
        ((attempt, key) for key, stored in loaded if stored for attempt in stored.attempts), key=lambda p: p[0].at
    )


def undo_if_after(workstream: Workstream, moment: float) -> bool:
    """Takes back the latest summary, if it was made after `moment`. Needs a transaction."""
    standing = [pair for pair in attempts_of(workstream) if pair[0].summary]
    for attempt, key in [pair for pair in standing if not pair[0].is_undone and pair[0].at > moment][-1:]:
        _save(workstream, key, replace(attempt, is_undone=True))
        return True
    return False


def _store(project: Project, key: str, attempt: Attempt) -> None:
    """The session may have grown, been moved or had text erased while the model was writing."""
    erasures_known = len(project.erased.marks)
    with transaction(project, TIMEOUT):
        if attempt.summary and len(project.erased.marks) != erasures_known:
            attempt = replace(attempt, summary=None, problem="a text was erased while it was written")
        if workstream := workstreams.owner_of(project.folder, key):
            _save(workstream, key, attempt)
            publish(project, workstream, "agent refine")


def _save(workstream: Workstream, key: str, attempt: Attempt) -> None:
    if stored := sessions.load(workstream.project_folder, key):
        attempts = {known.at: known for known in (*stored.attempts, attempt)}
        sessions.save(workstream, key, replace(stored, attempts=tuple(attempts.values())[-_MOST_ATTEMPTS_KEPT:]))
