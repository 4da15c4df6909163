import click

from warmstart.actions import amend
from warmstart.capture.current import current_handoff
from warmstart.capture.portable import author_here
from warmstart.cli import output, scope
from warmstart.errors import UsageError
from warmstart.sharing import preview, transfer
from warmstart.sharing.bundle import Bundle
from warmstart.sharing.outgoing import Outgoing
from warmstart.sharing.remote import Remote, opened
from warmstart.store import names, workstreams
from warmstart.store.project import Project


@click.command()
@scope.name_argument
@scope.remote_option
@click.option("--history", is_flag=True, help="Also send its whole sessions.")
@click.option("--dry-run", is_flag=True, help="Only show what would be sent.")
@click.option("--delete", is_flag=True, help="Take it off the remote instead.")
@click.option("--no-verify", is_flag=True, help="Do not run your pre-push hook.")
@scope.yes_option
def push(name: str, remote_name: str, history: bool, dry_run: bool, delete: bool, no_verify: bool, yes: bool) -> None:
    """Put a handoff on the repository's git remote, for another machine or a colleague.

    All that is sent is shown first. It goes under refs/warmstart/, touches no branch, and replaces what this machine
    pushed before.
    """
    scope.ensure_person("send the user's messages away")
    if delete and not name:
        raise UsageError("--delete needs the workstream's name")
    project = scope.open_project()
    with opened(project.checkout, remote_name, for_pushing=True) as remote:
        remote.runs_hooks = not no_verify
        if delete:
            _delete(project, remote, name, dry_run, yes)
        else:
            _send(project, remote, name, history, dry_run, yes)


def _send(project: Project, remote: Remote, name: str, history: bool, dry_run: bool, yes: bool) -> None:
    project.ensure_on()
    workstream = scope.workstream(project, name)
    with project.lock():
        workstream = workstreams.reloaded(workstream)
        handoff = current_handoff(project, workstream)
        outgoing = Outgoing(project, workstream, handoff, author_here(project), history)
    output.for_approval(preview.of_bundle(outgoing.bundle), is_asked=not (yes or dry_run))
    output.note(f"All who can read {remote} can then read that, in a commit by {remote.committer()}.")
    if dry_run:
        output.note("Nothing was sent.")
        return
    scope.confirm("Push it?", yes)
    is_new = transfer.push(remote, outgoing)
    amend.mark_shared(project, workstream)
    for line in remote.said:
        output.note(line)
    if is_new:
        output.note(f"Pushed {workstream.name}. On the other machine:  agent pull")
    else:
        output.note("The remote had all of it.")


def _delete(project: Project, remote: Remote, name: str, dry_run: bool, yes: bool) -> None:
    tips, local = remote.tips(), names.lookup(workstreams.load_all(project.folder), name)
    wanted = local.id if local else name
    if wanted in tips:
        found = [wanted]
    elif local:
        found = []
    else:
        offers = transfer.offered(remote)
        found = [key for key, bundle in offers if isinstance(bundle, Bundle) and bundle.about.name == name]
    if not found:
        raise UsageError(f'{remote} has no workstreams named "{name}"')
    if len(found) > 1:
        problem = f'{remote} has {len(found)} workstreams named "{name}"'
        raise UsageError(problem, f"Name one by its id: {', '.join(found)}")
    if dry_run:
        output.note(f"Would take {name} off {remote}, with what others pushed to it.")
        return
    scope.confirm(f"Take {name} off {remote}, with what others pushed to it?", yes)
    remote.delete(found[0], tips.get(found[0], ""))
    output.note(
        f"Took {name} off {remote.name}. Copies that were pulled stay, and the server may keep its data for a time."
    )
