"""What the shells complete. It only reads, and any failure means no suggestions."""

from collections.abc import Iterable

import click

from warmstart.briefing.modes import Modes
from warmstart.briefing.trust import Trust
from warmstart.errors import WarmstartError
from warmstart.store import nesting, workstreams
from warmstart.store.project import Project


def names(ctx: click.Context, _param: click.Parameter, incomplete: str) -> list[str]:
    try:
        project = nesting.ensure_in_reach(Project(ctx.obj))
        return _starting(incomplete, (found.name for found in workstreams.load_all(project.folder)))
    except (OSError, WarmstartError):
        return []


def modes(ctx: click.Context, _param: click.Parameter, incomplete: str) -> list[str]:
    try:
        project = Project(ctx.obj)
        return _starting(incomplete, Modes(project.home, project.checkout.root, Trust(project)).paths)
    except (OSError, WarmstartError):
        return []


def _starting(incomplete: str, words: Iterable[str]) -> list[str]:
    # Bash would insert a word unquoted, so a mode with an odd file name is not offered.
    plain = (word for word in words if all(not c.isascii() or c.isalnum() or c in "-_." for c in word))
    return [word for word in plain if word and word.startswith(incomplete)]
