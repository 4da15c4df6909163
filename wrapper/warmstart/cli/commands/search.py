import sys

import click

from warmstart.cli import output, scope
from warmstart.errors import UsageError, WarmstartError
from warmstart.recall import questions
from warmstart.recall.hits import Hit, lines_of
from warmstart.store.project import Project, all_projects


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, metavar="QUESTION...")
@click.option("--file", "path", metavar="PATH", help="What was asked and done where this file changed.")
@click.option("--all", "everywhere", is_flag=True, help="In every project.")
@output.json_option
def search(words: tuple[str, ...], path: str | None, everywhere: bool, as_json: bool) -> None:
    """Quote the passages of past sessions that best answer a question."""
    question = " ".join(words)
    questions.ensure_short(question + (path or ""))
    if not (words or path):
        raise UsageError("there is nothing to search for", "Try:  agent search why did we drop the lock")
    if everywhere:
        scope.ensure_person("search other projects")
    here = scope.open_project()
    if everywhere:
        projects = [scope.caught_up(project) for project in all_projects(here.home) if project.settings.enabled]
    else:
        here.ensure_on()
        projects = [here]
    hits = sorted((hit for project in projects for hit in _hits(project, question, path)), key=lambda hit: hit.score)
    if as_json:
        output.as_json([_as_json(hit) for hit in hits])
    elif not hits:
        advice = "Try other words." if everywhere or scope.author() == "model" else "Try other words, or --all."
        raise WarmstartError("nothing found", advice)
    elif sys.stdout.isatty():
        output.text("\n\n".join(line.replace("\t", "  ") for line in lines_of(hits, everywhere)))
    else:
        output.text("\n".join(lines_of(hits, everywhere)))


def _hits(project: Project, question: str, path: str | None) -> list[Hit]:
    if not path:
        return questions.answer(project, question)
    from warmstart.recall.changes import of_file  # It loads what reads commands, which a question does without.

    return of_file(project, path, question)


def _as_json(hit: Hit) -> dict[str, str]:
    place = {"name": hit.workstream.name, "project": hit.root, "record": hit.workstream.record_path}
    return place | {"text": hit.text, "at": output.iso(hit.at), "speaker": hit.speaker, "dropped": hit.dropped}
