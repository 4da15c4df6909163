from collections.abc import Iterator

import click

from warmstart.capture.current import current_handoff
from warmstart.cli import output, scope
from warmstart.errors import WarmstartError
from warmstart.store import workstreams
from warmstart.store.project import Project, all_projects
from warmstart.store.workstreams import Workstream

LINES_PER_WORKSTREAM = 3
CONTEXT_BEFORE, EXCERPT_LENGTH = 30, 200


@click.command()
@click.argument("words", nargs=-1, required=True)
@click.option("--all", "everywhere", is_flag=True, help="In every project.")
@output.json_option
def search(words: tuple[str, ...], everywhere: bool, as_json: bool) -> None:
    """Find the workstreams whose full record holds all the words."""
    here = scope.open_project()
    wanted = " ".join(words).lower().split()
    hits = [
        {"name": workstream.name, "project": project.checkout.root, "record": workstream.record_path, "text": line}
        for project in (all_projects(here.home) if everywhere else [here])
        for workstream in workstreams.load_all(project.folder)
        for line in _matches(f"{workstream.name}\n{_record(project, workstream)}", wanted)
    ]
    if as_json:
        output.as_json(hits)
    elif hits:
        headers = ["name", *["project"] * everywhere, "text"]
        output.table(headers, [[hit[key] for key in headers] for hit in hits])
    else:
        raise WarmstartError(f"nothing here holds {' and '.join(wanted)}", "Try fewer words, or --all.")


def _record(project: Project, workstream: Workstream) -> str:
    for _ in range(2):
        try:
            with open(workstream.record_path, encoding="utf-8", errors="replace") as file:
                return file.read()
        except FileNotFoundError:
            current_handoff(project, workstream)
    return ""


def _matches(text: str, words: list[str]) -> list[str]:
    """The lines that hold the most of the words."""
    lowered = text.lower()
    if not words or not all(word in lowered for word in words):
        return []
    lines = dict.fromkeys(_excerpts(text if len(text) == len(lowered) else lowered, lowered, words))
    return sorted(lines, key=lambda line: -sum(word in line.lower() for word in words))[:LINES_PER_WORKSTREAM]


def _excerpts(text: str, lowered: str, words: list[str]) -> Iterator[str]:
    for word in words:
        end = 0
        for _ in range(4 * LINES_PER_WORKSTREAM):
            if (hit := lowered.find(word, end)) < 0:
                break
            line_start = text.rfind("\n", 0, hit) + 1
            start = line_start if hit - line_start < 2 * CONTEXT_BEFORE else hit - CONTEXT_BEFORE
            excerpt = text[start : start + EXCERPT_LENGTH].partition("\n")[0]
            end = max(start + len(excerpt), hit + 1)
            yield ("…" if start > line_start else "") + excerpt.lstrip("#>- ")
