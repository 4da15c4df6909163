import tempfile

import click

from warmstart.capture import amend
from warmstart.cli import output, scope
from warmstart.errors import UsageError
from warmstart.messages import count
from warmstart.sharing import transfer
from warmstart.sharing.bundle import Bundle
from warmstart.sharing.outgoing import author_here, bundle_of
from warmstart.sharing.remote import Remote
from warmstart.store import names, workstreams
from warmstart.store.project import Project
from warmstart.text.excerpts import clipped

MOST_LISTED = 10


@click.command()
@scope.name_argument
@scope.remote_option
@click.option("--delete", is_flag=True, help="Take it off the remote instead.")
@scope.yes_option
def push(name: str, remote_name: str, delete: bool, yes: bool) -> None:
    """Put a workstream on the repository's git remote, for another machine or a colleague.

    It goes under refs/warmstart/, and touches no branch.
    """
    scope.ensure_person("send the user's messages away")
    if delete and not name:
        raise UsageError("--delete needs the workstream's name")
    project = scope.open_project()
    with tempfile.TemporaryDirectory() as scratch:
        remote = Remote(project.checkout, remote_name, scratch, for_pushing=True)
        if delete:
            _delete(project, remote, name, yes)
            return
        project.ensure_on()
        workstream = scope.workstream(project, name)
        with project.lock():
            bundle = bundle_of(project, workstream, author_here(project), with_position=True)
        _describe(bundle, remote)
        scope.confirm("Push it?", yes)
        is_new = transfer.push(project, remote, workstream.id, bundle)
    amend.mark_shared(project, workstream)
    output.note(
        f"Pushed {workstream.name}. On the other machine:  agent pull" if is_new else "The remote had all of it."
    )


def _describe(bundle: Bundle, remote: Remote) -> None:
    edits = sum(len(batch.edits) for batch in bundle.edits.values())
    output.note(f"{bundle.about.name} has {count(len(bundle.sessions), 'session')} and {count(edits, 'edit')}:")
    for session in sorted(bundle.sessions.values(), key=lambda one: -one.record.ended)[:MOST_LISTED]:
        opening = " ".join("".join(turn.text[:300] for turn in session.record.prompts[:1]).split())
        output.note(f"  {session.author}, in {session.source}: {clipped(opening, 80) or '(no message)'}")
    if uncommitted := bundle.about.position.uncommitted:
        output.note(f"It names these files as uncommitted: {', '.join(uncommitted)}")
    output.note(f"Your messages, the agent's replies and its commands will be readable by all who can read {remote}.")


def _delete(project: Project, remote: Remote, name: str, yes: bool) -> None:
    tips, local = remote.tips(), names.lookup(workstreams.load_all(project.folder), name)
    if local or name in tips:
        found = [one for one in [local.id if local else name] if one in tips]
    else:
        found = [
            one for one, bundle in transfer.offered(remote) if isinstance(bundle, Bundle) and bundle.about.name == name
        ]
    if len(found) != 1:
        fixes = [f"Name one by its id: {', '.join(found)}"] * bool(found)
        raise UsageError(f'{remote} has {len(found) or "no"} workstreams named "{name}"', *fixes)
    scope.confirm(f"Take {name} off {remote}?", yes)
    remote.delete(found[0])
    output.note(
        f"Took {name} off {remote.name}. Copies that were pulled stay, and the server may keep its data for a time."
    )
