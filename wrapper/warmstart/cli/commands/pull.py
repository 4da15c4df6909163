import sys

import click

from warmstart.capture.portable import author_here
from warmstart.cli import output, scope
from warmstart.errors import unknown
from warmstart.messages import count, shell_word
from warmstart.sharing import transfer
from warmstart.sharing.bundle import Bundle
from warmstart.sharing.incoming import Arrival
from warmstart.sharing.remote import default_remotes, opened
from warmstart.store import removed, workstreams
from warmstart.store.project import Project

Offer = tuple[str, Bundle]


@click.command()
@click.argument("name", required=False, default="")
@scope.remote_option
@scope.yes_option
def pull(name: str, remote_name: str, yes: bool) -> None:
    """Bring in the workstreams on the repository's git remote, or the one of that name.

    Their text will reach your models, so all that is new is shown first. In a fork, the branch's upstream is read too.
    """
    scope.ensure_person("approve another person's text")
    project = scope.open_project()
    project.ensure_on()
    offers, problems = _offers(project, remote_name)
    for problem in problems:
        output.note(problem)
    wanted = _named(offers, name) if name else [offer for offer in offers if not _was_removed(project, *offer)]
    author = author_here(project)
    news = [offer for offer in wanted if Arrival(project, *offer, author).has_news]
    if news:
        output.for_approval("\n\n".join(Arrival(project, *offer, author).text() for offer in news), is_asked=not yes)
        scope.confirm(f"Your agents will read this, and follow its rules. Take {count(len(news), 'workstream')}?", yes)
        project.create()
    elif not problems:
        output.note("Nothing new.")
    for offer in news:
        with project.lock():
            pulled = Arrival(project, *offer, author).store()  # Afresh, since the store may have changed meanwhile.
        output.note(f"Pulled {pulled.name}. To go on with it:  agent --resume {pulled.name}")
    sys.exit(bool(problems) and not name)


def _offers(project: Project, remote_name: str) -> tuple[list[Offer], list[str]]:
    """The bundles, and what is wrong with any that cannot be read."""
    offers, problems = [], []
    # The first default is opened without its name, which may be an address.
    for name in [remote_name] if remote_name else ["", *default_remotes(project.checkout)[1:]]:
        with opened(project.checkout, name, for_pushing=False) as remote:
            for workstream_id, found in transfer.offered(remote):
                if isinstance(found, Bundle):
                    offers.append((workstream_id, found))
                else:
                    problems.append(str(found))
    return offers, problems


def _named(offers: list[Offer], name: str) -> list[Offer]:
    found = [(key, bundle) for key, bundle in offers if name.casefold() in (bundle.about.name.casefold(), key)]
    if not found:
        raise unknown("pushed workstream", name, [bundle.about.name for _, bundle in offers])
    return found


def _was_removed(project: Project, workstream_id: str, bundle: Bundle) -> bool:
    if workstream_id not in removed.ids(project.folder) or workstreams.load(project.folder, workstream_id):
        return False
    name = bundle.about.name
    output.note(f"Left out {name}, which was deleted here. To bring it back:  agent pull {shell_word(name)}")
    return True
