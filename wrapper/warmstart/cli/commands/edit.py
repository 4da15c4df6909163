import os
import subprocess

import click
from msgspec.structs import replace

from warmstart.actions import amend
from warmstart.capture.current import current_handoff
from warmstart.cli import output, scope
from warmstart.cli.differences import report_change
from warmstart.errors import WarmstartError, explain
from warmstart.handoff.markdown.parse import edits_between
from warmstart.launcher import files
from warmstart.store import handoffs
from warmstart.store.project import Project
from warmstart.store.workstream import Workstream
from warmstart.system import documents, textfiles
from warmstart.system.lock import BusyError, Lock


@click.command()
@scope.name_argument
def edit(name: str) -> None:
    """Correct a handoff in your editor.

    What you add outranks the sessions, and a line that you delete stays out.
    """
    project = scope.open_project()
    workstream = scope.workstream(project, name)
    try:
        with Lock(workstream.folder, patience=0):
            _edit(project, workstream)
    except BusyError:
        raise WarmstartError(f"{workstream.name} is open in another editor", "Close that one first.") from None


def _edit(project: Project, workstream: Workstream) -> None:
    current = current_handoff(project, workstream)
    draft, basis_path = workstream.draft_path, f"{workstream.folder}/draft.json"
    # A draft is compared with the version that it began from, or lines added since would count as deleted.
    basis = documents.read(basis_path, handoffs.VERSION) if os.path.exists(draft) else None
    if basis:
        output.note("Going on with your earlier draft.")
    else:
        basis = current
        documents.write(basis_path, basis)
        if not os.path.exists(draft):
            files.write_bytes(draft, current["text"].encode())
    try:
        _run_editor(draft)
        edits = edits_between(basis["items"], textfiles.read_text(draft), 0)
        if edits:
            workstream = amend.apply(project, workstream, "edit", [replace(edit, by=scope.author()) for edit in edits])
    except (OSError, WarmstartError) as error:
        raise WarmstartError(
            explain(error),
            f"The handoff is unchanged, and your text is kept in {draft}",
            f"Delete that file to start afresh, or go on with it:  agent edit {workstream.name}",
        ) from None
    files.remove(draft)
    files.remove(basis_path)
    if edits:
        report_change(project, workstream, current)
    else:
        output.note("Nothing changed.")


def _run_editor(path: str) -> None:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    # The variable is a command line, as it is for git. The path stays one word.
    if status := subprocess.call(["/bin/sh", "-c", f'{editor} "$1"', editor, path]):
        raise WarmstartError(f"the editor ({editor}) ended with status {status}", "VISUAL or EDITOR chooses it.")
