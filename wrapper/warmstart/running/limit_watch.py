"""Notices, in the watcher, that the running CLI has reached a usage limit. Only its transcript is believed."""

import time
from collections.abc import Iterable

from warmstart.adapters.transcripts import Cursor, Reading, TranscriptError, identify, last_events
from warmstart.capture.catch_up import capture_at_exit, revisions
from warmstart.capture.outcome import CaptureResult
from warmstart.handoff import events
from warmstart.running import successor
from warmstart.store import launches
from warmstart.store.project import Project

LOCK_PATIENCE = 5.0
# Looking takes at most this share of the processor, however large the transcript.
_SHARE = 0.2


class LimitWatch:
    def __init__(self, project: Project, launch: launches.Launch) -> None:
        self.project, self.launch = project, launch
        self.revisions: dict[str, int] = {}
        self.cursors: dict[str, Cursor] = {}
        self.handled = launch.header.at
        self.next_look = 0.0

    def offer(self) -> dict[str, str] | None:
        """Once for each limit: what to say, and the CLI and the workstream to go on with, if there is one."""
        began = time.monotonic()
        is_limited = began >= self.next_look and self._is_limited()
        self.next_look = max(self.next_look, began + (time.monotonic() - began) / _SHARE)
        if not is_limited:
            return None
        project, cli, told = self.project, self.launch.header.cli, [CaptureResult()]
        capture_at_exit(project, LOCK_PATIENCE, self.launch.id, told.append, finish=False)
        if not (workstream := told[-1].workstream):
            return None
        line = f"{cli} is at its usage limit{successor.until(project, cli)}."
        if not (other := successor.successor(project, cli)):
            return {"line": f"{line} {successor.why_none(project, cli)}"}
        return {"line": line, "cli": other, "name": workstream.name, "directory": told[-1].elsewhere}

    def _is_limited(self) -> bool:
        before, self.revisions = self.revisions, revisions(self.launch.reloaded())
        for path in (path for path, revision in self.revisions.items() if revision != before.get(path)):
            try:
                reading = Reading(identify(path), self.cursors.get(path))
                limit = _final_limit(reading)
            except TranscriptError:
                continue
            self.cursors[path] = reading.cursor
            if limit and limit.at > self.handled and not reading.transcript.subagent:
                self.handled = limit.at
                return True
        return False


def has_ended_on_limit(launch: launches.Launch) -> bool:
    """By a quick look at the end of its last transcript."""
    paths = list(revisions(launch))
    try:
        limit = _final_limit(last_events(identify(paths[-1]))) if paths else None
    except TranscriptError:
        return False
    return limit is not None and limit.at > launch.header.at


def _final_limit(log: Iterable[events.Event]) -> events.Limit | None:
    """The limit that no message or reply has followed."""
    limit = None
    for event in log:
        if isinstance(event, events.Limit):
            limit = event
        elif isinstance(event, events.Prompt | events.Reply):
            limit = None
    return limit
