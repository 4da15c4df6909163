import time

import click

from warmstart.capture import learning
from warmstart.cli import output, scope
from warmstart.cli.commands.instincts import known_instincts
from warmstart.errors import UsageError
from warmstart.text.suggestions import nearest


@click.command()
@click.argument("which", nargs=-1, required=True)
def forget(which: tuple[str, ...]) -> None:
    """Forget an instinct, named by its id or by a part of its text."""
    project, wanted = scope.open_project(), " ".join(which)
    scope.ensure_person("forget a preference of the user's")
    known = known_instincts(project)
    found = [pair for pair in known if pair[1]["id"] == wanted]
    found = found or [pair for pair in known if wanted.casefold() in pair[1]["text"].casefold()]
    if len(found) != 1:
        guess = nearest(wanted, [word for _, instinct in known for word in (instinct["id"], instinct["text"])])
        hints = [f"{instinct['id']}  {instinct['text']}" for _, instinct in found]
        if guess and not found:
            hints = [f'Did you mean "{guess}"?']
        raise UsageError(f'{len(found) or "no"} instincts match "{wanted}"', *hints, "See them all:  agent instincts")
    reach, chosen = found[0]
    with learning.changing(project, everywhere=reach == "global") as stored:
        for instinct in stored:
            if instinct["id"] == chosen["id"]:
                learning.forget(instinct, time.time())
    output.note(f"Forgot: {chosen['text']}")
