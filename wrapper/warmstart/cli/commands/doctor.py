import os
import sys
from collections.abc import Iterator

import click

from warmstart.capture import portable
from warmstart.capture.current import current_handoff
from warmstart.cli import completion, output, scope
from warmstart.cli.token_count import counter
from warmstart.doctor.content import check_handoff
from warmstart.doctor.finding import Finding
from warmstart.doctor.installation import check_installation, check_project
from warmstart.errors import UsageError, WarmstartError, describe, explain
from warmstart.handoff.markdown.parse import parse
from warmstart.messages import inert
from warmstart.store import names, nesting, workstreams
from warmstart.store.project import Project
from warmstart.system import textfiles

COLOURS = {"ok": "green", "note": "yellow", "problem": "red"}


@click.command()
@click.argument("subject", required=False, default="", metavar="[NAME|FILE]", shell_complete=completion.names)
@output.json_option
def doctor(subject: str, as_json: bool) -> None:
    """Check the installation, then a handoff. Fails if it finds a problem."""
    home = scope.home()
    findings = list(check_installation(home))
    try:
        project = scope.caught_up(nesting.ensure_in_reach(Project(home)))
        findings += check_project(project)
        findings += _handoff(project, subject)
    except UsageError:
        raise
    except (OSError, WarmstartError) as error:
        fix = explain(error).partition("\n")[2].strip()
        findings.append(Finding("project", "problem", describe(error), fix or "Correct that, and run this again."))
    findings = [found._replace(fix="" if found.status == "ok" else home.as_installed(found.fix)) for found in findings]
    if as_json:
        output.as_json([finding._asdict() for finding in findings])
    else:
        screen = output.console()
        for finding in findings:
            screen.print(f"{finding.status:8}", style=COLOURS[finding.status], end="")
            fix = f"\n{'':8}{finding.fix}" if finding.fix else ""
            output.text(inert(f"{finding.check}: {finding.detail}{fix}"))
    sys.exit(any(finding.status == "problem" for finding in findings))


def _handoff(project: Project, subject: str) -> Iterator[Finding]:
    root = project.checkout.root
    if os.path.isfile(subject) and not names.lookup(workstreams.load_all(project.folder), subject):
        text = portable.imported(textfiles.read_text(subject), subject, root)
        items = parse(text)
        tasks = 1 + sum(item["kind"] == "task" for item in items)
    elif workstream := names.find(project, subject) if subject else scope.default_workstream(project):
        current = current_handoff(project, workstream)
        text, items, tasks = current["text"], current["items"], current.get("tasks", 1)
    else:
        return
    yield from check_handoff(text, items, counter()[0](text), project.settings.budget, root, tasks)
