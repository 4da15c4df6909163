import sys
import time

import click

from warmstart import adapters
from warmstart.actions import proposing, summarising
from warmstart.actions.proposing import Batch, Proposal
from warmstart.capture import learning
from warmstart.cli import output, scope
from warmstart.errors import WarmstartError
from warmstart.messages import count, shell_word
from warmstart.store.project import Project
from warmstart.text.clipping import clipped
from warmstart.text.suggestions import unknown

BY_CHOICE = "To send them to whichever provider a CLI uses here now:  agent learn --with CLI"
_QUOTE_BYTES = 240


@click.command()
@click.option(
    "--with",
    "cli",
    metavar="CLI",
    shell_complete=click.Choice(adapters.names()).shell_complete,
    help="Send all the messages to this CLI's provider instead.",
)
@click.option("-y", "--yes", is_flag=True, help="Send without asking. Each habit still needs your approval.")
def learn(cli: str | None, yes: bool) -> None:
    """Have your own CLI's model propose instincts from your recent messages.

    This sends about 20,000 tokens of your own words at most, each session to the provider that held it.
    """
    scope.ensure_person("send their messages to a model")
    if cli and cli not in adapters.names():
        raise unknown("CLI", cli, adapters.names())
    project = scope.open_project()
    project.ensure_on()
    batches, left_out = proposing.batches(project, summarising.TIMEOUT, cli or "")
    if left_out:
        output.note(f"Left out {count(left_out, 'session')} whose provider is unknown or has changed. {BY_CHOICE}")
    if not batches:
        raise WarmstartError("there are no messages of yours to send")
    for batch in batches:
        output.note(_announcement(batch, bool(cli)))
    scope.confirm("Send them?", yes)
    proposals = [proposal for batch in batches for proposal in proposing.ask(project, batch)]
    for proposal in proposals:
        _offer(project, proposal)
    if not proposals:
        output.note("No new habit was found.")


def _announcement(batch: Batch, is_chosen: bool) -> str:
    sessions = count(len({message.session for message in batch.messages}), "session")
    what = f"your own words in {count(len(batch.messages), 'message')} of {sessions}, about {batch.tokens:,} tokens"
    provider = "the provider that it uses here now" if is_chosen else "the provider that held those sessions"
    return f"This sends {what}, through {adapters.load(batch.cli).title} to {provider}."


def _offer(project: Project, proposal: Proposal) -> None:
    quotes = (f"  You said: “{clipped(quote.text, _QUOTE_BYTES)}”" for quote in proposal.quotes)
    output.text("\n".join(["", proposal.text, *quotes]))
    if not sys.stdin.isatty():
        output.text(project.home.as_installed(f"  To keep it:  agent remember -- {shell_word(proposal.text)}"))
    elif click.confirm("Keep it?", err=True):
        with learning.changing(project, everywhere=False) as known:
            kept = learning.weigh(known, {"kind": "approved", "at": time.time(), "session": "", "text": proposal.text})
        output.note(f"Remembered. To undo:  agent forget {kept['id']}")
