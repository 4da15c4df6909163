"""A change to a project: one transaction, and then the files that follow from it."""

import contextlib
from collections.abc import Iterator

from warmstart.store import backups, database, layout, passages, preparing, recent
from warmstart.store.erased import Erased
from warmstart.store.project import Project
from warmstart.system.lock import PATIENCE

# By project folder: the stale marks that the open transaction has set, and clears once it has committed.
_rewritten: dict[str, set[str]] = {}


@contextlib.contextmanager
def transaction(project: Project, patience: float = PATIENCE, is_capture: bool = False) -> Iterator[None]:
    """Takes the project's lock. One inside another is a part of it.

    A capture can be repeated from its transcript, so in a large project its backup may wait.
    """
    folder = project.folder
    if database.is_in_transaction(folder):
        yield
        return
    with project.lock(patience):
        if not is_capture:  # A person's change could not be repeated after a restore.
            database.ensure_sound(folder)
        rewritten = _rewritten[folder] = set()
        with database.transaction(folder):
            project.erased = Erased(preparing.erasures(folder))
            yield
            has_changes = database.has_changes(folder)
            if has_changes:
                passages.update(folder)
            if has_changes and not is_capture:
                will_rewrite(folder, layout.BACKUP)
            if has_changes or rewritten:
                will_rewrite(folder, layout.PREPARED)
                project.recent = preparing.current(folder)
                recent.save(folder, project.recent)
                layout.discard_plans(folder)
        if has_changes or layout.BACKUP in rewritten:
            backups.renew(folder, may_wait=layout.BACKUP not in rewritten)
        for what in rewritten:
            layout.mark_fresh(folder, what)


def will_rewrite(project_folder: str, what: str) -> None:
    """Call it before writing a workstream's derived files. If the transaction fails, they are written again."""
    layout.mark_stale(project_folder, what)
    _rewritten[project_folder].add(what)
