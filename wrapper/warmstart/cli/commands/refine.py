import click

from warmstart import adapters
from warmstart.actions import summarising
from warmstart.capture.current import current_handoff
from warmstart.cli import output, scope
from warmstart.cli.differences import report_change
from warmstart.errors import WarmstartError
from warmstart.handoff.session.exchanges import is_quick_question
from warmstart.store import sessions
from warmstart.text.suggestions import unknown

BY_CHOICE = "To send it to whichever provider a CLI uses here now:  agent refine --with CLI"


@click.command()
@scope.name_argument
@click.option(
    "--with",
    "cli",
    metavar="CLI",
    shell_complete=click.Choice(adapters.names()).shell_complete,
    help="Send it to this CLI's provider instead.",
)
@click.option(
    "--timeout",
    default=summarising.TIMEOUT,
    type=click.FloatRange(0.1, 3600),
    metavar="SECONDS",
    help="How long to wait (180).",
)
def refine(name: str, cli: str | None, timeout: float) -> None:
    """Have your own CLI's model summarise the latest session.

    This sends about 20,000 tokens of it at most, in one request without tools, to the provider that held it.
    """
    if cli:
        scope.ensure_person("choose where a session is sent")
    project = scope.open_project()
    project.ensure_on()
    workstream = scope.workstream(project, name)
    if cli and cli not in adapters.names():
        raise unknown("CLI", cli, adapters.names())
    before = current_handoff(project, workstream)
    known = [(key, stored) for key in sessions.latest(workstream) if (stored := sessions.load(project.folder, key))]
    if not known:
        output.note(f"{workstream.name} has no session to summarise.")
        return
    key, stored = ([pair for pair in known if not is_quick_question(pair[1].for_fold(pair[0]))] or known)[-1]
    if not cli and any(
        attempt.summary and not attempt.is_undone and attempt.covers >= stored.record.ended
        for attempt in stored.attempts
    ):
        output.note("The latest session has its summary. To ask again, name a CLI by --with.")
        return
    if not cli and stored.origin.cli not in adapters.names():
        raise WarmstartError(f"that session was held by {stored.origin.source}, which cannot be asked", BY_CHOICE)
    output.note(f"Asking {adapters.load(cli or stored.origin.cli).title}…")
    if problem := summarising.summarise(project, key, stored, timeout, cli or "").problem:
        way_on = "Try again, or another CLI by --with." if stored.route else BY_CHOICE
        raise WarmstartError(problem, "The handoff is unchanged.", way_on)
    report_change(project, scope.workstream(project, workstream.name), before)
