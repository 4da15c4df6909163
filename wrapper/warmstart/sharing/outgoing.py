"""What a push sends: redacted, without what was dropped, and with no path of this machine."""

import time
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from warmstart.capture.portable import fingerprint
from warmstart.handoff.markdown.authors import without_name
from warmstart.handoff.markdown.page import Item
from warmstart.handoff.session.exchanges import is_quick_question
from warmstart.handoff.state.fold import fold
from warmstart.sharing.bundle import (
    About,
    Bundle,
    Position,
    SharedEdits,
    SharedHandoff,
    SharedLine,
    SharedSession,
    rewritten,
    screened,
    sender_of,
)
from warmstart.sharing.dropped import Dropped
from warmstart.store import edits, sessions
from warmstart.store.project import Project
from warmstart.store.rooted import uproot, without_home
from warmstart.store.sessions import StoredSession
from warmstart.store.workstream import Workstream
from warmstart.system.git import Inquiry

GIT_PATIENCE = 10.0
# This machine's part has this key until the push has settled on its id.
OWN = "0" * 16
# These tell of the checkout here. The other machine makes its own.
_LOCAL_KINDS = ("git", "uncommitted", "logged", "change", "conflict")
_MOST_DROPS = 50


class Outgoing:
    """Needs the project's lock. `handoff` is the one that `agent show` prints."""

    def __init__(
        self, project: Project, workstream: Workstream, handoff: dict[str, Any], author: str, with_history: bool
    ) -> None:
        self.project, self.workstream, self.author, self.now = project, workstream, author, time.time()
        self._stored = {
            key: stored for key in sessions.keys(workstream) if (stored := sessions.load(project.folder, key))
        }
        self._own = {key: stored for key, stored in self._stored.items() if not stored.origin.author}
        self._asides = {key for key, stored in self._own.items() if self._is_aside(key, stored)}
        self._batches = edits.standing(workstream)
        root = project.checkout.root
        self.drops = [edit for edit in edits.load(workstream, root) if edit.action == "drop" and not edit.author]
        still_shown = [self._portable(without_name(shown)) for shown in handoff["items"]]
        self.dropped = Dropped([self._portable(edit.text) for edit in self.drops], still_shown)

        about = About(workstream.name, min(workstream.renamed, self.now))
        bundle = Bundle(about, self._handoffs(handoff))
        if with_history:
            bundle = replace(bundle, sessions=dict(self._sessions()), edits=dict(self._edits()))
        self.bundle = screened(project, rewritten(bundle, self._portable))

    def _portable(self, text: str) -> str:
        roots = {self.project.checkout.root, *(stored.record.root for stored in self._stored.values())} - {""}
        for root in sorted(roots, key=len, reverse=True):
            text = uproot(text, root)
        return without_home(text)

    def _handoffs(self, handoff: dict[str, Any]) -> dict[str, SharedHandoff]:
        """The lines, by the machine that made them. A pulled one is passed on only to a remote that lacks it."""
        pulled_at = self._pulled_times()
        aside_at = {at for key in self._asides for at in _times(self._own[key])}
        lines: dict[tuple[str, str], list[SharedLine]] = {(OWN, self.author): []}
        items: list[Item] = handoff["items"]
        for shown in items:
            at = shown.get("at", handoff["at"])
            if shown["kind"] in _LOCAL_KINDS or at in aside_at:
                continue
            sender, author = pulled_at.get(at, (OWN, self.author))
            kind, text = shown["kind"], shown["text"]
            if sender != OWN and kind != "others_rule":
                text = without_name(shown)
            elif sender != OWN and text.startswith(f"{author}: "):
                kind, text = "rule", without_name(shown)
            lines.setdefault((sender, author), []).append(SharedLine(min(at, self.now), kind, text))
        found = {sender: SharedHandoff(author, tuple(own)) for (sender, author), own in lines.items()}
        found[OWN] = replace(found[OWN], position=self._position(handoff["text"]), dropped=self._fingerprints())
        return found

    def _pulled_times(self) -> dict[float, tuple[str, str]]:
        """A line has the time of its message or edit. For those that were pulled: the sender and the author."""
        found: dict[float, tuple[str, str]] = {}
        for stored in self._stored.values():
            origin = stored.origin
            if origin.author and not origin.is_withdrawn:
                found |= dict.fromkeys(_times(stored), (sender_of(origin.sender, origin.author), origin.author))
        for batch in self._batches:
            for edit in batch.edits:
                if author := batch.author or edit.author:
                    found[edit.at] = (sender_of(batch.sender, author), author)
        return found

    def _fingerprints(self) -> dict[str, float]:
        """Digests of dropped lines. Only the user's other machines act on them, so they go once one has pushed."""
        is_pulled_from_own = [batch.is_own for batch in self._batches]
        is_pulled_from_own += [stored.origin.is_own for stored in self._stored.values()]
        if not any(is_pulled_from_own):
            return {}
        root = self.project.checkout.root
        return {fingerprint(edit.text, root): min(edit.at, self.now) for edit in self.drops[-_MOST_DROPS:]}

    def _position(self, shown: str) -> Position:
        """Git as it is now, if the work's branch is checked out: the person may have committed since the session."""
        workstream, checkout = self.workstream, self.project.checkout
        if not self._own:
            return Position(self.author, workstream.branch[:200])
        last = max(self._own.values(), key=lambda stored: stored.record.ended)
        head, paths = workstream.head, []
        if checkout.label == workstream.branch:
            now = Inquiry(checkout).snapshot(GIT_PATIENCE)
            head, paths = now["head"], [file["path"] for file in now["status"]["files"]] if now["status"] else []
        turns = (turn for key, stored in self._own.items() for turn in stored.for_fold(key).record.turns)
        touched = {step.text for turn in turns for step in turn.of_kind("changed", "deleted", "seen_change")}
        # Git names a new folder, and not the files in it.
        uncommitted = tuple(path for path in paths if path in shown and any(file.startswith(path) for file in touched))
        return Position(
            author=self.author,
            branch=workstream.branch[:200],
            head=head,
            base=workstream.base,
            uncommitted=uncommitted,
            worked=min(last.record.ended, self.now),
            cli=last.origin.cli,
            source=last.origin.source,
            mode=last.origin.mode,
        )

    def _sessions(self) -> Iterator[tuple[str, SharedSession]]:
        for key, stored in self._own.items():
            if key in self._asides:
                continue
            origin = stored.origin
            record = replace(stored.record, root="", cwd="", branch="", head="")
            summaries = [
                replace(attempt, model="") for attempt in stored.attempts if attempt.summary and not attempt.is_undone
            ]
            shared = SharedSession(
                self.author, origin.cli, origin.source, origin.mode, origin.deliberate, record, stored.seen, sender=OWN
            )
            shared = rewritten(replace(shared, summaries=tuple(summaries[-1:])), self._portable)
            yield key, self.without_dropped(shared)

    def without_dropped(self, shared: SharedSession) -> SharedSession:
        cleared = rewritten(shared, self.dropped.taken_out_of)
        return replace(shared, record=cleared.record, seen=cleared.seen, summaries=cleared.summaries)

    def _is_aside(self, key: str, stored: StoredSession) -> bool:
        """A quick question in the middle of the work is no part of it, unless it gave a rule."""
        session = stored.for_fold(key)
        has_earlier = any(other.record.started < stored.record.started for other in self._stored.values())
        return is_quick_question(session) and has_earlier and not fold([session]).rules

    def _edits(self) -> Iterator[tuple[str, SharedEdits]]:
        for batch in self._batches:
            added = tuple(edit for edit in batch.edits if edit.action == "add" and not (batch.author or edit.author))
            shared = self.without_dropped_edits(SharedEdits(self.author, batch.command, added, sender=OWN))
            if shared.edits:
                yield batch.id, shared

    def without_dropped_edits(self, shared: SharedEdits) -> SharedEdits:
        kept = []
        for edit in shared.edits:
            text = self.dropped.taken_out_of(self._portable(edit.text))
            # A ref of format 2 has whole sessions, and needs its drops to keep their lines out of the handoff.
            if edit.action == "drop":
                kept.append(edit)
            elif any(map(str.isalnum, text)):
                kept.append(replace(edit, text=text))
        return replace(shared, edits=tuple(kept))


def _times(stored: StoredSession) -> list[float]:
    return [at for turn in stored.for_fold("").record.turns for at in (turn.at, *(step.at for step in turn.steps))]
