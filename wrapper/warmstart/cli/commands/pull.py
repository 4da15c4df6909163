import shutil
import sys
import tempfile

import click

from warmstart.cli import output, scope
from warmstart.errors import unknown
from warmstart.messages import count, inert
from warmstart.sharing import transfer
from warmstart.sharing.bundle import Bundle
from warmstart.sharing.incoming import Arrival
from warmstart.sharing.outgoing import author_here
from warmstart.sharing.remote import Remote


@click.command()
@click.argument("name", required=False, default="")
@scope.remote_option
@scope.yes_option
def pull(name: str, remote_name: str, yes: bool) -> None:
    """Bring in the workstreams on the repository's git remote, or the one of that name.

    Their text will reach your models, so all that is new is shown first.
    """
    scope.ensure_person("approve another person's text")
    project = scope.open_project()
    project.ensure_on()
    with tempfile.TemporaryDirectory() as scratch:
        offered = dict(transfer.offered(Remote(project.checkout, remote_name, scratch, for_pushing=False)))
    bundles = {key: one for key, one in offered.items() if isinstance(one, Bundle)}
    problems = [str(one) for one in offered.values() if not isinstance(one, Bundle)]
    for problem in problems:
        output.note(problem)
    if name and not (
        wanted := {key: one for key, one in bundles.items() if one.about.name.casefold() == name.casefold()}
    ):
        raise unknown("pushed workstream", name, [one.about.name for one in bundles.values()])
    author = author_here(project)
    arrivals = [Arrival(project, key, one, author) for key, one in (wanted if name else bundles).items()]
    if news := [one for one in arrivals if one.has_text or one.is_renamed or one.has_moved]:
        _approve(news, yes)
        project.create()
        for arrival in news:
            with project.lock():
                pulled = arrival.store()
            output.note(f"Pulled {pulled.name}. To go on with it:  agent --resume {pulled.name}")
    elif not problems:
        output.note("Nothing new.")
    sys.exit(bool(problems) and not name)


def _approve(news: list[Arrival], yes: bool) -> None:
    text = "\n\n".join(part for one in news for part in (f"======== {one.theirs.about.name}", *one.text()))
    if yes or not sys.stdout.isatty() or text.count("\n") < shutil.get_terminal_size().lines:
        output.text(text)
    else:
        click.echo_via_pager(f"Read this, and quit the pager (q) to be asked whether to take it.\n\n{inert(text)}")
    scope.confirm(f"Your agents will read this, and follow its rules. Take {count(len(news), 'workstream')}?", yes)
