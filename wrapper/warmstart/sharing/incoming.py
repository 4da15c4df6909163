"""From a bundle to the store. Nothing in it becomes an instinct, or changes what was made on this machine."""

import time
from typing import Any

import msgspec
from msgspec.structs import replace

from warmstart.adapters.transcripts import Cursor
from warmstart.capture.portable import as_name, fingerprint
from warmstart.capture.publish import publish
from warmstart.handoff.markdown.page import KINDS, inline
from warmstart.handoff.state.edits import Edit
from warmstart.sharing import preview
from warmstart.sharing.bundle import (
    Bundle,
    Position,
    SharedHandoff,
    SharedLine,
    SharedSession,
    rewritten,
    screened,
    sender_of,
)
from warmstart.sharing.transfer import is_this_machines
from warmstart.store import edits, handoffs, names, preparing, remotes, sessions, workstreams
from warmstart.store.edits import PULLED_HANDOFF, Batch
from warmstart.store.project import Project
from warmstart.store.rooted import plant, uproot
from warmstart.store.sessions import Origin, StoredSession
from warmstart.store.workstream import Workstream
from warmstart.store.workstreams import Stop

# The lines of each of these sections belong together, so they take the time of the latest among them.
_TIMED_WITH = {"Goal": ("Goal",), "Where it stopped": ("Where it stopped",), "Next": ("Next", "Where it stopped")}


class Arrival:
    """What a bundle would change in the store. `author` is the user's own name."""

    def __init__(self, project: Project, workstream_id: str, bundle: Bundle, author: str) -> None:
        self.project, self.id, self.author = project, workstream_id, author
        self.known = workstreams.load(project.folder, workstream_id)
        self.workstream = self.known or Workstream(project.folder, workstream_id)
        self._held = edits.pulled(self.workstream)
        self._traffic = remotes.load(self.workstream)
        self.theirs = self._of_other_machines(screened(project, bundle))
        self.sessions = self._new_sessions()
        self.batches = self._new_batches()
        self.withdrawn_sessions, self.withdrawn_batches = self._withdrawn()
        self.position = self._latest_position()
        self.is_renamed = bool(self.known and bundle.about.renamed > self.known.renamed)

    @property
    def has_news(self) -> bool:
        changes = (self.sessions, self.batches, self.withdrawn_sessions, self.withdrawn_batches, self.position)
        return any(changes) or self.is_renamed

    def text(self) -> str:
        """All that a model could come to read, and all that would go."""
        theirs = self.theirs
        news = Bundle(
            replace(theirs.about, position=self.position if self.position == theirs.about.position else None),
            {
                sender: self._new_lines(sender, part)
                for sender, part in theirs.handoffs.items()
                if sender in self.batches or part.position == self.position
            },
            {key: self._new_turns(key, theirs.sessions[key]) for key in self.sessions},
            {key: batch for key, batch in theirs.edits.items() if key in self.batches},
        )
        return "\n\n".join([preview.of_bundle(news), *self._losses()])

    def store(self, remote_identity: str) -> Workstream:
        """Needs a transaction."""
        workstream, now = self.workstream, time.time()
        workstreams.add(workstream)
        self._name()
        workstreams.update(workstream, imported=now, shared=now)
        remotes.update(workstream, pulled_from=tuple(sorted({*self._traffic.pulled_from, remote_identity})))
        for key, stored in (self.sessions | self.withdrawn_sessions).items():
            sessions.save(workstream, key, stored)
        for key, batch in self.batches.items():
            edits.insert(workstream, batch, max((edit.at for edit in batch.edits), default=0), pulled_as=key)
        for key in self.withdrawn_batches:
            edits.withdraw(workstream, key)
        self._add_stop()
        publish(self.project, workstream, "agent pull")
        return workstreams.reloaded(workstream)

    def _of_other_machines(self, bundle: Bundle) -> Bundle:
        """Without this machine's own part, and without any that is older than what was pulled before."""
        last = self._traffic.last_push
        ignored = {last.sender} if last and is_this_machines(bundle, last) else set()
        origins = [about.origin for about in sessions.latest(self.workstream, most=-1).values()]
        pulled_from = {sender_of(origin.sender, origin.author) for origin in origins if origin.author}
        for sender, part in bundle.handoffs.items():
            is_older = sender in self._held and part.number < self._held[sender].number
            if is_older or (not part.number and sender in pulled_from):
                ignored.add(sender)
        own_edits = edits.own_ids(self.workstream)
        return Bundle(
            bundle.about,
            {sender: part for sender, part in bundle.handoffs.items() if sender not in ignored},
            {
                key: session
                for key, session in bundle.sessions.items()
                if session.sender not in ignored and self._may_write(key)
            },
            {key: batch for key, batch in bundle.edits.items() if batch.sender not in ignored and key not in own_edits},
        )

    def _may_write(self, key: str) -> bool:
        """Not a session that ran here, nor one that was moved to another workstream."""
        owner = workstreams.owner_of(self.project.folder, key)
        if not owner:
            return True
        stored = sessions.load(self.project.folder, key)
        return owner.id == self.id and (not stored or bool(stored.origin.author))

    def _new_sessions(self) -> dict[str, StoredSession]:
        found = {}
        for key, shared in self.theirs.sessions.items():
            before, stored = sessions.load(self.project.folder, key), self._as_stored(shared)
            if not before or (before.record.ended <= stored.record.ended and _differs(before, stored)):
                found[key] = stored
        return found

    def _as_stored(self, shared: SharedSession) -> StoredSession:
        root, author = self.project.checkout.root, as_name(shared.author)
        shared = rewritten(shared, lambda text: plant(text, root))
        cli, source, mode = map(inline, (shared.cli, shared.source, shared.mode))
        origin = Origin(cli, source, "", "", mode, shared.deliberate, author=author)
        origin = replace(origin, sender=shared.sender, is_own=author == self.author)
        record = replace(shared.record, root=root, cwd="")
        return StoredSession(origin, record, Cursor(), seen=shared.seen, attempts=shared.summaries)

    def _new_batches(self) -> dict[str, Batch]:
        found = {sender: self._as_batch(sender, part) for sender, part in self.theirs.handoffs.items()}
        for key, shared in self.theirs.edits.items():
            if not shared.is_undone:
                author = as_name(shared.author)
                batch = Batch(shared.command, list(shared.edits), author=author, sender=shared.sender)
                found[key] = replace(batch, is_own=author == self.author)
        held = {key: batch.edits for key, batch in self._held.items()}
        return {key: batch for key, batch in found.items() if batch.edits != held.get(key, [])}

    def _as_batch(self, sender: str, part: SharedHandoff) -> Batch:
        """Where the sessions came too, the handoff is made from those."""
        lines = () if self.theirs.has_history_from(sender) else part.lines
        added = [Edit(_time_of(line, lines), "add", line.kind, line.text) for line in lines]
        author = as_name(part.author)
        drops = self._drops(sender, part) if author == self.author else []
        batch = Batch(PULLED_HANDOFF, [*added, *drops], author=author, sender=sender, number=part.number)
        return replace(batch, is_own=author == self.author)

    def _drops(self, sender: str, part: SharedHandoff) -> list[Edit]:
        """The lines here that the user dropped on their other machine, now or before the last pull."""
        root = self.project.checkout.root
        earlier = self._held[sender].edits if sender in self._held else []
        lines = [(edit.kind, edit.text) for edit in earlier if edit.action == "drop"]
        for shown in (handoffs.read_current(self.workstream) or {"items": []})["items"]:
            if shown.get("at", 0) < part.dropped.get(fingerprint(shown["text"], root), 0):
                lines.append((shown["kind"], uproot(shown["text"], root)))
        times = {line: part.dropped.get(fingerprint(line[1], root)) for line in lines}
        return [Edit(at, "drop", kind, text) for (kind, text), at in times.items() if at]

    def _withdrawn(self) -> tuple[dict[str, StoredSession], list[str]]:
        """What was pulled earlier, and is not in its sender's latest push."""
        theirs = self.theirs
        pushed_again = {(sender, as_name(part.author)) for sender, part in theirs.handoffs.items() if part.number}
        pushed_again |= {("", author) for _, author in pushed_again}
        old_sessions = {}
        for key in set(sessions.keys(self.workstream)).difference(theirs.sessions) if pushed_again else ():
            stored = sessions.load(self.project.folder, key)
            if (
                stored
                and not stored.origin.is_withdrawn
                and (stored.origin.sender, stored.origin.author) in pushed_again
            ):
                old_sessions[key] = replace(stored, origin=replace(stored.origin, is_withdrawn=True))
        old_batches = []
        for key, batch in self._held.items():
            if key in theirs.edits:
                is_gone = theirs.edits[key].is_undone
            else:
                is_gone = batch.command != PULLED_HANDOFF and (batch.sender, batch.author) in pushed_again
            if is_gone:
                old_batches.append(key)
        return old_sessions, old_batches

    def _latest_position(self) -> Position | None:
        """That of the machine which worked last, if it is news."""
        positions = [part.position for part in self.theirs.handoffs.values() if part.number]
        old = self.theirs.about.position
        theirs = [session for session in self.theirs.sessions.values() if old and session.author == old.author]
        if old and theirs:  # Format 2 left the time and the CLI to the sessions.
            last = max(theirs, key=lambda session: session.record.ended)
            positions.append(replace(old, worked=last.record.ended, cli=last.cli, source=last.source, mode=last.mode))
        latest = max(positions, key=lambda position: position.worked, default=None)
        known: dict[str, Any] = self._traffic.position or {}
        if not latest or latest.worked < known.get("worked", 0):
            return None
        is_known = all(known.get(name) == value for name, value in _as_document(latest).items())
        return None if is_known else latest

    def _new_lines(self, sender: str, part: SharedHandoff) -> SharedHandoff:
        held = {edit.text for edit in self._held[sender].edits} if sender in self._held else set()
        return replace(part, lines=tuple(line for line in part.lines if line.text not in held), dropped={})

    def _new_turns(self, key: str, shared: SharedSession) -> SharedSession:
        before = sessions.load(self.project.folder, key)
        known = set(before.record.turns) if before else set()
        turns = tuple(turn for turn in shared.record.turns if turn not in known)
        return replace(shared, record=replace(shared.record, turns=turns))

    def _losses(self) -> list[str]:
        """Progress changes with each push, so only rules and drops are worth telling of."""
        lines = []
        still_sent = {line.text for part in self.theirs.handoffs.values() for line in part.lines}
        for key in [*self.batches, *self.withdrawn_batches]:
            old = self._held[key].edits if key in self._held else []
            batch = self.batches.get(key) or replace(self._held[key], edits=[])
            if batch.is_own and not old:
                lines.append(f"It bears your own name, {batch.author}, so it counts as yours.")
            lines += [f"Drops: {edit.text}" for edit in batch.edits if edit.action == "drop" and edit not in old]
            if not self.theirs.has_history_from(batch.sender):
                old_rules = [edit.text for edit in old if edit.action == "add" and edit.kind == "rule"]
                gone = [text for text in old_rules if text not in still_sent]
                lines += [f"No longer among the rules that {batch.author} sends: {text}" for text in gone]
        return [inline(line) for line in dict.fromkeys(lines)]

    def _name(self) -> None:
        """Two workstreams with one name stay two."""
        workstream, about = self.workstream, self.theirs.about
        name = workstream.name
        if not name or (self.is_renamed and about.name != name):
            name = names.if_usable(self.project, about.name) or name
            name = name or names.invent(self.project.folder, workstream.id, about.name, "")
        named = workstream.named or not self.known
        workstreams.update(workstream, name=name, named=named, renamed=max(workstream.renamed, about.renamed))

    def _add_stop(self) -> None:
        workstream, position = self.workstream, self.position
        if not position:
            if not self.known:
                last = sessions.last(workstream)
                workstreams.add_stop(workstream, None, Stop(last.ended if last else 0.0, "", claims_branch=False))
            return
        remotes.update(workstream, position=_as_document(position))
        author = as_name(position.author)
        source = inline(f"{position.source}, by {author}") if position.source else author
        # Another person's work does not take a branch away from one's own.
        current, _ = preparing.current(self.project.folder).continued(position.branch, "unrelated", "", "", time.time())
        claims = author == self.author or current in ("", workstream.id)
        at = position.worked or workstreams.reloaded(workstream).active
        stop = Stop(at, position.branch, "", position.base, inline(position.cli), source, inline(position.mode), claims)
        workstreams.add_stop(workstream, None, stop)


def _differs(before: StoredSession, stored: StoredSession) -> bool:
    """The checkout's path is no difference."""
    same_place = replace(before.record, root=stored.record.root)
    is_same = same_place == stored.record and before.seen == stored.seen and before.attempts == stored.attempts
    return before.origin.is_withdrawn or not is_same


def _time_of(line: SharedLine, lines: tuple[SharedLine, ...]) -> float:
    sections = _TIMED_WITH.get(KINDS.get(line.kind, ("", ""))[0], ())
    return max([line.at, *(other.at for other in lines if KINDS.get(other.kind, ("", ""))[0] in sections)])


def _as_document(position: Position) -> dict[str, object]:
    return {**msgspec.structs.asdict(position), "uncommitted": list(position.uncommitted)}
