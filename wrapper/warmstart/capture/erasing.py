"""Takes a text out of all that is stored for a project: the database, its index and backup, and the files."""

import re
import time
from collections.abc import Collection, Iterator
from itertools import chain
from pathlib import Path

import msgspec

from warmstart.capture import portable
from warmstart.capture.publish import publish
from warmstart.capture.scrubbing import Scrubber
from warmstart.launcher import files
from warmstart.store import backups, consents, database, layout, names, passages, transactions, versions, workstreams
from warmstart.store.project import Project
from warmstart.store.sessions import StoredSession
from warmstart.store.transactions import transaction

# For each table: what gives a row's workstream, and the columns with people's text.
_TEXT_COLUMNS = {
    "workstreams": ("id", ["traffic"]),
    "sessions": ("workstream", ["origin", "content"]),
    "stops": ("workstream", ["branch", "source"]),
    "edits": ("workstream", ["batch"]),
    "versions": ("workstream", ["goal", "text", "items"]),
    "instincts": ("''", ["text"]),
    "evidence": ("''", ["text"]),
}
_ROWS_AT_ONCE = 50
_NOT_REWRITTEN = (layout.DATABASE, f"{layout.DATABASE}-journal", layout.BACKUP, "lock", "fold.json")


class Eraser:
    def __init__(self, project: Project, text: str) -> None:
        self.project = project
        self.scrubber = Scrubber(text)

    def lines(self) -> list[str]:
        """The stored lines that hold the text."""
        for _ in chain(self._changed_cells(), self._changed_files(skip=backups.damaged_copies(self.project.folder))):
            pass
        return list(dict.fromkeys(self.scrubber.found))

    def erase(self) -> None:
        """Its digest is kept, so that the text also stays out of later sessions."""
        project = self.project
        project.create()
        with transaction(project):
            if not project.erased.spans(self.scrubber.text):
                consents.add_erasures(project.folder, self.scrubber.erased.marks)
                project.erased.marks += self.scrubber.erased.marks
            project.checkout = project.as_known(project.checkout)
            self.rewrite_store("agent erase")
        for path in backups.damaged_copies(project.folder):  # Their index has the text in pieces.
            path.unlink()

    def rewrite_store(self, cause: str) -> None:
        """Keeps nothing by which to know the text again. Needs a transaction."""
        folder = self.project.folder
        transactions.will_rewrite(folder, layout.BACKUP)
        affected = set(self._rename_workstreams())
        for table, column, row, value in self._changed_cells():
            database.change(folder, f"UPDATE {table} SET {column} = ? WHERE rowid = ?", value, row["row"])
            if table == "sessions":
                database.change(folder, "UPDATE sessions SET revision = ? WHERE rowid = ?", files.new_id(), row["row"])
            affected.add(row["owner"])
        passages.purge(folder)
        for path, data in self._changed_files():
            _replace(path, data)
        for workstream in workstreams.load_all(folder):
            if workstream.id in affected:
                # If fold.json has words of the text, the turn that they came from has changed, so it is made again.
                publish(self.project, workstream, cause)

    def _changed_cells(self) -> Iterator[tuple[str, str, database.Row, str | bytes]]:
        """The table, the column, the row and the new value."""
        for table, (owner, columns) in _TEXT_COLUMNS.items():
            query = f"SELECT rowid AS row, {owner} AS owner, {', '.join(columns)} FROM {table}"
            query += " WHERE rowid > ? ORDER BY rowid LIMIT ?"
            last = 0
            while rows := database.rows(self.project.folder, query, last, _ROWS_AT_ONCE):
                last = rows[-1]["row"]
                for row in rows:
                    for column in columns:
                        if (value := self._without_text(row[column])) is not None:
                            yield table, column, row, value

    def _without_text(self, value: str | bytes | None) -> str | bytes | None:
        """None if it does not hold the text."""
        scrubber, before = self.scrubber, len(self.scrubber.found)
        changed: str | bytes | None = None
        if isinstance(value, str) and scrubber.may_be_in(value.encode(errors="replace")):
            changed = scrubber.in_text(value)
        elif isinstance(value, bytes) and scrubber.may_be_in(value):
            changed = scrubber.in_json(value)
        return changed if len(scrubber.found) > before else None

    def _changed_files(self, skip: Collection[Path] = ()) -> Iterator[tuple[Path, bytes]]:
        scrubber = self.scrubber
        for path in self._files():
            data, before = path.read_bytes(), len(scrubber.found)
            if path in skip or not scrubber.may_be_in(data):
                continue
            if path.suffix == ".jsonl":
                data = b"\n".join(map(scrubber.in_json, data.split(b"\n")))
            elif ".json" in path.name:
                data = scrubber.in_json(data)
            else:
                data = scrubber.in_bytes(data)
            if len(scrubber.found) > before:
                yield path, data

    def _files(self) -> list[Path]:
        home = self.project.home
        paths = sorted(Path(self.project.folder).rglob("*"))
        paths += map(Path, [f"{home.data}/instincts.json", home.error_log, f"{home.error_log}.1"])
        state_file = Path(self.project.checkout.root, portable.STATE_FOLDER, "state.md")
        if state_file.resolve() == state_file:
            paths.append(state_file)
        return [path for path in paths if path.is_file() and path.name not in _NOT_REWRITTEN]

    def _rename_workstreams(self) -> Iterator[str]:
        """Gives their ids. A name that we made from a goal can hold just a part of the text."""
        words = {word for word in re.findall(r"\w+", self.scrubber.text.lower()) if len(word) > 2}
        for workstream in workstreams.load_all(self.project.folder):
            is_made_of_it = not workstream.named and words.intersection(workstream.name.split("-"))
            if self.scrubber.erased.spans(workstream.name) or is_made_of_it:
                goal = " ".join(word for word in re.findall(r"\w+", workstream.goal) if word.lower() not in words)
                name = names.invent(self.project.folder, workstream.id, "", self.scrubber.in_text(goal))
                versions.retitle(workstream, name)
                workstreams.update(workstream, name=name, renamed=time.time())
                yield workstream.id


def _replace(path: Path, data: bytes) -> None:
    if path.suffix != ".jsonl":
        files.write_bytes(str(path), data)
        return
    with path.open("r+b") as journal:  # A new file would lack the lock that shows its launch to be live.
        journal.write(data)
        journal.truncate()


def remove_late_secrets(project: Project, before: StoredSession | None, secrets: set[str]) -> None:
    """A value may have been stored before a later message gave it away. Needs a transaction."""
    stored = msgspec.json.encode(before.record).decode() if before and secrets else ""
    for secret in secrets:
        # A plain word may mean something else in other sessions.
        if secret in stored and not secret.isalpha():
            Eraser(project, secret).rewrite_store("")
