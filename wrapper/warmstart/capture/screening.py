"""Keeps out of the store what the user turned off or erased. Every stored event passes through here."""

import os
from collections.abc import Iterable, Iterator
from functools import cache, partial

from msgspec.structs import replace

from warmstart.adapters.transcripts import TranscriptError
from warmstart.handoff import events
from warmstart.settings import Settings
from warmstart.store.erased import Erased
from warmstart.store.project import Project
from warmstart.system.checkout import locate

_TEXT_FIELDS = frozenset(["text", "question", "answer", "summary", "branch", "path"])


class TurnedOffError(TranscriptError):
    def __init__(self, project: Project, folder: str) -> None:
        super().__init__(
            f"the session worked in {folder}, where warmstart is turned off",
            f"To store such sessions, change `enabled` in {project.home.settings_file}",
        )


def screened(project: Project, began_in: str, log: Iterable[events.Event], forced: bool) -> Iterator[events.Event]:
    """Raises TurnedOffError. `forced` says that a variable turned us on for the session's launch."""
    settings, home = project.settings, locate(began_in, ignored_too=True).places
    if not (forced or settings.is_on_in(*home)):
        raise TurnedOffError(project, began_in)
    is_off = cache(partial(_is_off_apart_from, settings, home))
    can_be_off = not forced and not all(settings.switches.values())
    for event in log:
        if can_be_off and (folder := _folder_of(event)) and is_off(folder):
            raise TurnedOffError(project, folder)
        yield _without_erased(event, project.erased) if project.erased.marks else event


def _folder_of(event: events.Event) -> str:
    if isinstance(event, events.FileChange):
        return os.path.dirname(event.path)
    return event.cwd if isinstance(event, events.Place) else ""


def _is_off_apart_from(settings: Settings, home: tuple[str, str], folder: str) -> bool:
    """With all of ~ off and one project on, that project's sessions still write the CLI's own notes under ~."""
    switches = filter(None, map(settings.switch_for, locate(folder, ignored_too=True).places))
    return any(not settings.switches[off] and not any(at.startswith(off) for at in home) for off in switches)


def _without_erased(event: events.Event, erased: Erased) -> events.Event:
    if isinstance(event, events.Todos):
        return replace(event, items=tuple(replace(todo, text=erased.scrubbed(todo.text)) for todo in event.items))
    names = _TEXT_FIELDS.intersection(event.__struct_fields__)
    return replace(event, **{name: erased.scrubbed(getattr(event, name)) for name in names})
