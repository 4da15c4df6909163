import time
from typing import Any

import click

from warmstart.capture import learning
from warmstart.cli import output, scope
from warmstart.cli.note import sentence_from
from warmstart.disk.lock import Lock
from warmstart.errors import UsageError, nearest
from warmstart.store import instincts
from warmstart.store.project import Project


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.option("--global", "everywhere", is_flag=True, help="In every project.")
@click.argument("text", nargs=-1, required=True)
def remember(everywhere: bool, text: tuple[str, ...]) -> None:
    """Add an instinct: a preference that outlives a workstream."""
    sentence, project = sentence_from(text, learning.LONGEST), scope.open_project()
    if not everywhere:
        project.create()
    folder = project.home.data if everywhere else project.folder
    with Lock(folder):
        known = instincts.load(folder)
        added = learning.weigh(known, {"kind": "remembered", "at": time.time(), "session": "", "text": sentence})
        learning.save(folder, known)
    output.note(
        f"Remembered for {'every project' if everywhere else 'this project'}. To undo:  agent forget {added['id']}"
    )


@click.command("instincts")
@output.json_option
def list_instincts(as_json: bool) -> None:
    """List instincts, with their confidence and evidence."""
    known = _known(scope.open_project())
    injected = instincts.injected([instinct for _, instinct in known])
    rows: list[dict[str, Any]] = [
        {"id": instinct["id"], "text": instinct["text"], "confidence": instinct["confidence"]}
        | {"scope": reach, "injected": instinct in injected}
        | {"evidence": [{**evidence, "at": output.iso(evidence["at"])} for evidence in instinct["evidence"]]}
        for reach, instinct in known
    ]
    if as_json:
        output.as_json(rows)
    elif not rows:
        output.note("No instincts yet. A correction that you repeat becomes one, and so does:  agent remember TEXT")
    else:
        lines = []
        for row in rows:
            reach = row["scope"] + ", injected" * row["injected"]
            lines.append(f"## {row['id']}  {row['confidence']:.2f}  {reach}: {row['text']}")
            lines += [f"- {item['at'][:10]} {item['kind']}: {item['text']}" for item in row["evidence"]]
        output.markdown("\n".join(lines))


@click.command()
@click.argument("which", nargs=-1, required=True)
def forget(which: tuple[str, ...]) -> None:
    """Forget an instinct, named by its id or by a part of its text."""
    project, wanted = scope.open_project(), " ".join(which)
    known = _known(project)
    found = [pair for pair in known if pair[1]["id"] == wanted]
    found = found or [pair for pair in known if wanted.casefold() in pair[1]["text"].casefold()]
    if len(found) != 1:
        guess = nearest(wanted, [word for _, instinct in known for word in (instinct["id"], instinct["text"])])
        hints = [f"{instinct['id']}  {instinct['text']}" for _, instinct in found] or [
            f'Did you mean "{guess}"?'
        ] * bool(guess)
        raise UsageError(f'{len(found) or "no"} instincts match "{wanted}"', *hints, "See them all:  agent instincts")
    reach, chosen = found[0]
    folder = _folders(project)[reach]
    with Lock(folder):
        stored = instincts.load(folder)
        for instinct in stored:
            if instinct["id"] == chosen["id"]:
                learning.forget(instinct, time.time())
        learning.save(folder, stored)
    output.note(f"Forgot: {chosen['text']}")


def _folders(project: Project) -> dict[str, str]:
    return {"global": project.home.data, "project": project.folder}


def _known(project: Project) -> "list[tuple[str, instincts.Instinct]]":
    found = [(reach, instinct) for reach, folder in _folders(project).items() for instinct in instincts.load(folder)]
    return sorted((pair for pair in found if pair[1]["confidence"]), key=lambda pair: instincts.rank(pair[1]))
