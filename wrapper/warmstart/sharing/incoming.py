"""From a bundle to the store. Nothing in it becomes an instinct."""

import time
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from warmstart.adapters.transcripts import Cursor
from warmstart.capture.publish import publish
from warmstart.handoff.markdown.history import session_page
from warmstart.handoff.markdown.page import inline
from warmstart.sharing.bundle import Bundle, SharedEdits, SharedSession, merged, rewritten
from warmstart.sharing.outgoing import bundle_of, screened
from warmstart.store import edits, names, sessions, workstreams
from warmstart.store.project import Project
from warmstart.store.recent import Recent
from warmstart.store.rooted import plant
from warmstart.store.sessions import Origin, StoredSession
from warmstart.store.workstreams import Workstream
from warmstart.system import files


class Arrival:
    """What a bundle has that the store lacks."""

    def __init__(self, project: Project, workstream_id: str, theirs: Bundle, author: str) -> None:
        self.project, self.id, self.author = project, workstream_id, author
        self.known = workstreams.load(project.folder, workstream_id)
        self.theirs = theirs = screened(project, theirs)
        ours = bundle_of(project, self.known, author) if self.known else Bundle(theirs.about)
        both = merged(ours, theirs)
        self.news = Bundle(
            theirs.about,
            {
                key: one
                for key, one in both.sessions.items()
                if _is_news(one, ours.sessions.get(key)) and not self._was_moved(key)
            },
            {key: one for key, one in both.edits.items() if _is_news(one, ours.edits.get(key))},
        )
        self._known_turns = {turn for one in ours.sessions.values() for turn in one.record.turns}
        self.is_renamed = bool(self.known and theirs.about.renamed > self.known.renamed)
        last = max(both.sessions.items(), key=lambda pair: pair[1].record.ended, default=("", None))[0]
        is_theirs = bool(self.known and self.known.sessions.get(last, {}).get("author"))
        self.has_moved = is_theirs and theirs.about.position.at > self._known_position()
        """Git has moved on there, as by a commit of what was uncommitted."""

    @property
    def has_text(self) -> bool:
        return bool(self.news.sessions or self.news.edits)

    def text(self) -> Iterator[str]:
        """All of it that a model could come to read."""
        for key, shared in sorted(self.news.sessions.items(), key=lambda pair: pair[1].record.started):
            session = _stored(shared, None, "").for_fold(key)
            turns = tuple(turn for turn in session.record.turns if turn not in self._known_turns)
            yield session_page(replace(session, record=replace(session.record, turns=turns)))
        for batch in self.news.edits.values():
            yield from (f"{batch.author}: {edit.action} {edit.kind}: {inline(edit.text)}" for edit in batch.edits)
            yield from ["An edit was taken back."] * batch.is_undone
        position = self.theirs.about.position
        yield from [inline(f"Uncommitted there: {', '.join(position.uncommitted)}")] * bool(position.uncommitted)

    def store(self) -> Workstream:
        """Needs the project's lock. After a kill, another pull ends the job."""
        project, root = self.project, self.project.checkout.root
        workstream = workstreams.load(project.folder, self.id) or Workstream(project.folder, self.id)
        self._name(workstream)
        workstream.imported = workstream.shared = time.time()
        workstream.save()
        for key, shared in rewritten(self.news, lambda text: plant(text, root)).sessions.items():
            before = sessions.load(workstream, key)
            if not self._was_moved(key) and (not before or before.record.ended <= shared.record.ended):
                sessions.save(workstream, key, _stored(shared, before, root))
        for batch_id, batch in self.news.edits.items():
            edits.receive(
                workstream, batch_id, edits.Batch(batch.command, list(batch.edits), author=inline(batch.author))
            )
        self._bring_up_to_date(workstream)
        publish(project, workstream, "agent pull")
        return workstream

    def _was_moved(self, key: str) -> bool:
        owner = workstreams.owner_of(self.project.folder, key)
        return bool(owner and owner.id != self.id)

    def _known_position(self) -> float:
        return (
            float((files.read(f"{self.known.folder}/pulled.json", {"at": float}) or {"at": 0})["at"])
            if self.known
            else 0
        )

    def _name(self, workstream: Workstream) -> None:
        """Two workstreams with one name stay two."""
        about = self.theirs.about
        if not workstream.name or (self.is_renamed and about.name != workstream.name):
            free = names.if_usable(self.project, about.name)
            workstream.name = free or workstream.name or names.invent(self.project.folder, about.name, "")
        workstream.named, workstream.renamed = (
            workstream.named or not self.known,
            max(workstream.renamed, about.renamed),
        )

    def _bring_up_to_date(self, workstream: Workstream) -> None:
        position, now = self.theirs.about.position, time.time()
        edited = max((edit.at for batch in self.news.edits.values() for edit in batch.edits), default=0)
        last = workstream.last_session
        workstream.edited = max(workstream.edited, edited)
        workstream.active = max(workstream.active, workstream.edited, last.get("ended", 0))
        if position.at > self._known_position():
            files.write(f"{workstream.folder}/pulled.json", msgspec.to_builtins(position))
        if last.get("author"):
            workstream.cli, workstream.mode = last["cli"], last["mode"]
            workstream.source = f"{last['source']}, by {last['author']}"
            workstream.branch, workstream.head, workstream.base = position.branch, "", position.base
        # Another person's work does not take a branch away from one's own.
        current = Recent(self.project.folder).continued_on(workstream.branch, "unrelated", now)
        if position.author == self.author or not current or current.id == workstream.id:
            workstream.branches[workstream.branch] = workstream.active


def _is_news(theirs: SharedSession | SharedEdits, ours: SharedSession | SharedEdits | None) -> bool:
    """Our own work may have been pushed under an earlier name of ours."""
    return not ours or replace(theirs, author=ours.author) != ours


def _stored(shared: SharedSession, before: StoredSession | None, root: str) -> StoredSession:
    """A session of our own that comes back keeps its transcript, and the place where reading it stopped."""
    if before and not before.origin.author:
        record = replace(shared.record, root=root, cwd=before.record.cwd)
        return replace(before, record=record, seen=shared.seen, attempts=shared.summaries)
    cli, source, mode, author = map(inline, (shared.cli, shared.source, shared.mode, shared.author or "unknown"))
    origin = Origin(cli, source, "", "", mode, shared.deliberate, author=author)
    return StoredSession(
        origin, replace(shared.record, root=root, cwd=""), Cursor(), seen=shared.seen, attempts=shared.summaries
    )
