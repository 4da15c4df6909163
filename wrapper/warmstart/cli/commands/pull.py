import sys
from typing import NamedTuple

import click

from warmstart.capture.portable import author_here
from warmstart.cli import output, scope
from warmstart.messages import count, shell_word
from warmstart.sharing import transfer
from warmstart.sharing.bundle import Bundle
from warmstart.sharing.incoming import Arrival
from warmstart.sharing.remote import default_remotes, opened
from warmstart.store import removed, workstreams
from warmstart.store.project import Project
from warmstart.store.transactions import transaction
from warmstart.text.suggestions import unknown


class Offer(NamedTuple):
    id: str
    bundle: Bundle
    remote_identity: str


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
    wanted = (
        _named(offers, name)
        if name
        else [offer for offer in offers if not _was_removed(project, offer.id, offer.bundle)]
    )
    author = author_here(project)
    news = [offer for offer in wanted if Arrival(project, offer.id, offer.bundle, author).has_news]
    if news:
        texts = [Arrival(project, offer.id, offer.bundle, author).text() for offer in news]
        output.for_approval("\n\n".join(texts), is_asked=not yes)
        scope.confirm(f"Your agents will read this, and follow its rules. Take {count(len(news), 'workstream')}?", yes)
        project.create()
    elif not problems:
        output.note("Nothing new.")
    for offer in news:
        with transaction(project):  # The store may have changed while we asked.
            pulled = Arrival(project, offer.id, offer.bundle, author).store(offer.remote_identity)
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
                    offers.append(Offer(workstream_id, found, remote.identity))
                else:
                    problems.append(str(found))
    return offers, problems


def _named(offers: list[Offer], name: str) -> list[Offer]:
    found = [offer for offer in offers if name.casefold() in (offer.bundle.about.name.casefold(), offer.id)]
    if not found:
        raise unknown("pushed workstream", name, [offer.bundle.about.name for offer in offers])
    return found


def _was_removed(project: Project, workstream_id: str, bundle: Bundle) -> bool:
    if workstream_id not in removed.ids(project.folder) or workstreams.load(project.folder, workstream_id):
        return False
    name = bundle.about.name
    output.note(f"Left out {name}, which was deleted here. To bring it back:  agent pull {shell_word(name)}")
    return True
