"""Makes a project's store ready for use: upgraded, restored if it was damaged, and with its derived files fresh."""

from warmstart.capture.publish import publish
from warmstart.capture.restoring import restore
from warmstart.launcher import files
from warmstart.store import database, layout, removed, transactions, workstreams
from warmstart.store.migration import migrate
from warmstart.store.migration.migrate import Progress
from warmstart.store.project import Project
from warmstart.store.transactions import transaction
from warmstart.store.workstream import Workstream

# Migrated workstreams with no version, or with a version that lacks the digest of its inputs. They are published at
# once: after a capture, `publish` would take the new session for part of that version.
_UNCONFIRMED = """
    SELECT id FROM workstreams WHERE id NOT IN (SELECT workstream FROM versions GROUP BY 1 HAVING min(inputs != ''))
"""


def make_ready(project: Project, progress: Progress = lambda *_: None) -> None:
    """Needs the project's lock."""
    folder = project.folder
    is_lacking = layout.lacks_database(folder)
    if layout.MIGRATION in layout.stale(folder) or (is_lacking and migrate.has_old_files(folder)):
        migrate.migrate(project, progress)
        for row in database.rows(folder, _UNCONFIRMED):
            layout.mark_stale(folder, row["id"])
        layout.mark_stale(folder, layout.BACKUP)
        layout.mark_fresh(folder, layout.MIGRATION)
    elif is_lacking or database.is_damaged(folder):
        restore(project)
    if project.needs_upkeep():
        _rewrite_derived_files(project)


def _rewrite_derived_files(project: Project) -> None:
    with transaction(project, is_capture=True):
        stale = layout.stale(project.folder)
        transactions.will_rewrite(project.folder, layout.PREPARED)
        if layout.BACKUP in stale:
            transactions.will_rewrite(project.folder, layout.BACKUP)
        for workstream_id in filter(files.is_id, stale):
            if workstream := workstreams.load(project.folder, workstream_id):
                publish(project, workstream)
            else:
                removed.remove_derived_files(Workstream(project.folder, workstream_id))
