"""Takes a text out of all that is stored for a project."""

import json
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from warmstart.capture import portable
from warmstart.capture.publish import publish
from warmstart.handoff.markers import NOTE_KINDS
from warmstart.store import names, workstreams
from warmstart.store.erased import MARK, Erased, folded
from warmstart.store.project import Project
from warmstart.store.recent import Recent
from warmstart.store.sessions import StoredSession
from warmstart.system import files, quick_json
from warmstart.text.redact import replaced

# Our own words and ids, and the paths by which the checkout and the transcripts are found.
_STRUCTURE = frozenset(
    """
    kind via section cli mode action by status command source id session inputs reader problem head base workstream
    root cwd transcript directory logs made_for route sender
    """.split()
)
_SHORTEST_CUT = 4


class Eraser:
    def __init__(self, project: Project, text: str) -> None:
        self.project, self.text = project, text
        self._only = Erased(project.folder)
        self._only.marks = []
        self._only.add(text)

    def places(self) -> Iterator[tuple[Path, list[str]]]:
        """Each file that has the text, and its lines that do."""
        for path in self._files():
            lines: list[str] = []
            self._rewritten(path, lines)
            if lines:
                yield path, lines

    def erase(self) -> None:
        """The digest is saved first. After a kill nothing brings the text back, and a second run ends the job."""
        self.project.create()
        with self.project.lock():
            erased = self.project.erased = Erased(self.project.folder)
            if not erased.spans(self.text):
                erased.add(self.text)
                erased.save()
            self.project.checkout.branch = erased.scrubbed(self.project.checkout.branch)
            self.rewrite_store("agent erase")

    def rewrite_store(self, cause: str) -> None:
        """Keeps nothing by which to know the text again. Needs the project's lock."""
        self._rename_workstreams()
        for path in self._files():
            self._rewrite(path)
        # Their terms and summaries can hold words of the text.
        for path in Path(self.project.folder).glob("workstreams/*/fold.json"):
            path.unlink()
        Recent(self.project.folder, rebuild=True).save(time.time())
        for workstream in workstreams.load_all(self.project.folder):
            if workstream.has_content():
                publish(self.project, workstream, cause)

    def _files(self) -> list[Path]:
        home, root = self.project.home, self.project.checkout.root
        others = [f"{home.data}/instincts.json", home.error_log, f"{home.error_log}.1"]
        paths = [*sorted(Path(self.project.folder).rglob("*")), *map(Path, others)]
        paths += [path for path in [Path(root, portable.STATE_FOLDER, "state.md")] if path.resolve() == path]
        return [path for path in paths if path.is_file() and path.name not in ("lock", "erased.json", "fold.json")]

    def _rename_workstreams(self) -> None:
        """A name that we made from a goal can hold just a part of the text."""
        words = {word for word in re.findall(r"\w+", self.text.lower()) if len(word) > 2}
        for workstream in workstreams.load_all(self.project.folder):
            old = workstream.name
            is_made_of_it = not workstream.named and words.intersection(old.split("-"))
            if self._only.spans(old) or is_made_of_it:
                goal = " ".join(word for word in re.findall(r"\w+", workstream.goal) if word.lower() not in words)
                workstream.name = names.invent(self.project.folder, "", self._scrubbed(goal, []))
                workstream.renamed = time.time()
                for path in Path(workstream.folder).glob("versions/*.json"):
                    before, after = (f"# Handoff: {name},".encode() for name in (old, workstream.name))
                    files.write_bytes(str(path), path.read_bytes().replace(before, after))
                workstream.save()

    def _rewrite(self, path: Path) -> None:
        lines: list[str] = []
        data = self._rewritten(path, lines)
        if lines and path.suffix == ".jsonl":  # A new file would lack the lock that shows its launch to be live.
            with path.open("r+b") as journal:
                journal.write(data)
                journal.truncate()
        elif lines:
            files.write_bytes(str(path), data)

    def _rewritten(self, path: Path, found: list[str]) -> bytes:
        text = path.read_text(encoding="utf-8", errors="surrogateescape")
        if ".json" not in path.name:
            return self._scrubbed(text, found).encode(errors="surrogateescape")
        documents = text.split("\n") if path.suffix == ".jsonl" else [text]
        return b"\n".join(self._document(document, found) for document in documents)

    def _document(self, text: str, found: list[str]) -> bytes:
        try:
            document = json.loads(text)
        except (ValueError, RecursionError):  # Damaged, and set aside.
            return self._scrubbed(text, found).encode(errors="surrogateescape")
        return quick_json.dumps(self._value(document, found))

    def _value(self, value: Any, found: list[str], key: str = "") -> Any:
        if isinstance(value, dict) and key == "branches":
            return {self._scrubbed(branch, found): at for branch, at in value.items()}
        if isinstance(value, dict):
            return {name: self._value(item, found, name) for name, item in value.items()}
        if isinstance(value, list):
            return [self._value(item, found, key) for item in value]
        is_ours = key in _STRUCTURE or (key == "topic" and value in NOTE_KINDS)
        return self._scrubbed(value, found) if isinstance(value, str) and not is_ours else value

    def _scrubbed(self, text: str, found: list[str]) -> str:
        spans = sorted([*self._only.spans(text), *self._cut_starts(text)])
        spans = [span for span in spans if not _is_our_heading(text, span[0])]
        found += [_line_around(text, *span) for span in spans]
        return replaced(text, spans, MARK)

    def _cut_starts(self, text: str) -> Iterator[tuple[int, int]]:
        """Where a quotation was cut in the middle of the text."""
        wanted = folded(self.text)
        for cut in re.finditer("…", text):
            starts = range(max(0, cut.start() - len(self.text)), cut.start())
            for start in (start for start in starts if folded(text[start]) == wanted[0]):
                part = folded(text[start : cut.start()])
                if len(part) >= _SHORTEST_CUT and wanted.startswith(part):
                    yield start, cut.start()
                    break


def _is_our_heading(text: str, place: int) -> bool:
    start = text.rfind("\n", max(0, place - 30), place) + 1
    return text.startswith("# Handoff: ") and text.startswith("## ", start)


def _line_around(text: str, start: int, end: int) -> str:
    before, after = text[max(0, start - 40) : start], text[end : end + 40]
    return " ".join((before.rpartition("\n")[2] + text[start:end] + after.partition("\n")[0]).split())


def remove_late_secrets(project: Project, before: StoredSession | None, secrets: set[str]) -> None:
    """A value may have been stored before a later message gave it away. Needs the project's lock."""
    stored = msgspec.json.encode(before.record).decode() if before and secrets else ""
    for secret in secrets:
        # A plain word may mean something else in other sessions.
        if secret in stored and not secret.isalpha():
            Eraser(project, secret).rewrite_store("")
