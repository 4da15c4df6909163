import os

import click

from warmstart.briefing.parts import repository_files
from warmstart.briefing.trust import digest
from warmstart.cli import output, scope
from warmstart.errors import WarmstartError, describe
from warmstart.launcher import files
from warmstart.store import consents
from warmstart.store.transactions import transaction
from warmstart.system import textfiles


@click.command()
@click.option("--revoke", is_flag=True, help="Stop loading them.")
def trust(revoke: bool) -> None:
    """Let this repository's instruction files into the briefing.

    The approval is for each file as it is now. After a change, it needs approving again.
    """
    project = scope.open_project()
    scope.ensure_person("approve instructions")
    root, digests = project.checkout.root, {}
    for path in [] if revoke else repository_files(project):
        try:
            if not os.path.realpath(path).startswith(f"{root.rstrip('/')}/"):
                raise WarmstartError(f"{path} is a link to a file outside the repository")
            textfiles.decode(data := files.read_small(path), path)
            digests[path] = digest(data)
        except (OSError, WarmstartError) as error:
            output.note(f"Not trusted: {describe(error)}")
    project.create()
    with transaction(project):
        consents.revoke_below(project.folder, root)
        consents.approve(project.folder, digests)
    for path in digests:
        output.text(f"Trusted {os.path.relpath(path, root)}")
    if revoke:
        output.note(f"No text from {root} will be loaded.")
    elif not digests:
        output.note(f"{root} has nothing to trust: no SOUL.md, WORKING-CONTEXT.md, instincts.md, rules/ or contexts/.")
