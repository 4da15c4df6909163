import os
from collections.abc import Iterator
from pathlib import Path

import click

from warmstart.capture.current import published
from warmstart.cli import output, scope
from warmstart.errors import WarmstartError
from warmstart.store import passages, workstreams
from warmstart.store.project import Project, all_projects
from warmstart.store.workstream import Workstream

LINES_PER_WORKSTREAM = 3
CONTEXT_BEFORE, EXCERPT_LENGTH = 30, 240


@click.command()
@click.argument("words", nargs=-1, required=True)
@click.option("--all", "everywhere", is_flag=True, help="In every project.")
@output.json_option
def search(words: tuple[str, ...], everywhere: bool, as_json: bool) -> None:
    """Find the workstreams whose history holds all the words."""
    if everywhere:
        scope.ensure_person("search other projects")
    here = scope.open_project()
    wanted = " ".join(words).lower().split()
    hits = [
        {"name": workstream.name, "project": project.checkout.root, "record": workstream.record_path, "text": line}
        for project in (map(scope.caught_up, all_projects(here.home)) if everywhere else [here])
        for workstream in _best_first(project, wanted)
        for line in _matches(_record(project, workstream), wanted)
    ]
    if as_json:
        output.as_json(hits)
    elif hits:
        headers = ["name", "project", "text"] if everywhere else ["name", "text"]
        output.table(headers, [[hit[key] for key in headers] for hit in hits])
    else:
        advice = "Try fewer words." if everywhere or scope.author() == "model" else "Try fewer words, or --all."
        raise WarmstartError(f"nothing here holds {' and '.join(wanted)}", advice)


def _best_first(project: Project, words: list[str]) -> list[Workstream]:
    """Those where one exchange has all the words, and then the others by age."""
    ranks = {found: rank for rank, found in enumerate(passages.best_workstreams(project.folder, words))}
    return sorted(workstreams.load_all(project.folder), key=lambda workstream: ranks.get(workstream.id, len(ranks)))


def _record(project: Project, workstream: Workstream) -> bytes:
    """The sessions' pages, the latest first, and then the index. A history that is missing is written first."""
    if not (os.path.exists(workstream.record_path) and os.path.exists(workstream.history_folder)):
        published(project, workstream)
    pages = sorted(Path(workstream.history_folder).glob("*.md"), key=os.path.getmtime, reverse=True)
    return b"\n".join(page.read_bytes() for page in (*pages, Path(workstream.record_path)) if page.exists())


def _matches(record: bytes, words: list[str]) -> list[str]:
    """The lines that hold the most of the words. Bytes are searched, since decoding takes most of the time."""
    has_other_capitals = any(c.islower() and not c.isascii() for word in words for c in word)
    lowered = record.decode(errors="replace").lower().encode() if has_other_capitals else record.lower()
    needles = [word.encode(errors="replace") for word in words]
    if not needles or not all(needle in lowered for needle in needles):
        return []
    shown = record if len(record) == len(lowered) else lowered
    spans = dict.fromkeys(span for needle in needles for span in _excerpts(lowered, needle))
    best = sorted(spans, key=lambda span: -sum(lowered.find(needle, *span) >= 0 for needle in needles))
    return list(dict.fromkeys(_line(shown, *span) for span in best[:LINES_PER_WORKSTREAM]))


def _excerpts(text: bytes, needle: bytes) -> Iterator[tuple[int, int]]:
    end = 0
    for _ in range(2 * LINES_PER_WORKSTREAM):
        if (hit := text.find(needle, end)) < 0:
            return
        line_start = text.rfind(b"\n", 0, hit) + 1
        start = line_start if hit - line_start < 2 * CONTEXT_BEFORE else hit - CONTEXT_BEFORE
        end = start + len(text[start : start + EXCERPT_LENGTH].partition(b"\n")[0])
        yield start, end


def _line(text: bytes, start: int, end: int) -> str:
    is_cut = text[start - 1 : start] not in (b"", b"\n")
    line = text[start:end].decode(errors="ignore").lstrip("#>- ")
    return f"…{line}" if is_cut else line
