"""A line for each of the few other workstreams. We cannot tell which one a message continues, and the agent can."""

import time

from msgspec import Struct

from warmstart.briefing import openness
from warmstart.handoff.markdown.page import inline
from warmstart.handoff.snapshot import Snapshot
from warmstart.store import handoffs, launches
from warmstart.store.project import Project
from warmstart.store.recent import Card
from warmstart.store.workstream import Workstream
from warmstart.text.clipping import clipped

MOST_LINES = 6
# However much older work is open, these many of the latest are listed. People mostly go back to one of them.
_ALWAYS_LISTED = 4
MOST_LOOKED_AT = 14
_GIT_PATIENCE = 0.3
_REQUEST_BYTES = 110
_END_BYTES = 115
_HEADING = "## Other work"
_FOOT = "To go on with one, run `agent show NAME` first."


class _Entry(Struct, frozen=True):
    card: Card
    standing: openness.Standing
    request: str
    end: str
    """What is left of it, or else what was done last."""


def section(project: Project, given: Workstream | None, git: Snapshot, launch_id: str, deadline: float) -> str:
    """Open work first, and then the latest. Empty if there is no other work."""
    cards = [card for card in project.recent.cards if not given or card.id != given.id][:MOST_LOOKED_AT]
    if not cards:
        return ""
    branches = openness.Branches(project, min(deadline, time.monotonic() + _GIT_PATIENCE))
    running = {launch.workstream for launch in launches.running(project.folder) if launch.id != launch_id}
    entries = [_entry(project, card, git, branches, card.id in running) for card in cards]
    listed = entries[:_ALWAYS_LISTED] + _open_first(entries[_ALWAYS_LISTED:])
    lines = [_line(project, entry) for entry in _open_first(listed[:MOST_LINES])]
    return "\n".join([_HEADING, *lines, project.home.as_installed(_FOOT)])


def _open_first(entries: list[_Entry]) -> list[_Entry]:
    return sorted(entries, key=lambda entry: (not entry.standing.is_open, -entry.card.active))


def _entry(project: Project, card: Card, git: Snapshot, branches: openness.Branches, is_running: bool) -> _Entry:
    handoff = handoffs.read_outline(Workstream(project.folder, card.id))
    standing = openness.standing_of(handoff, git, "" if is_running else branches.fate_of(card), is_running)
    if not (outline := handoff.get("outline")):
        return _Entry(card, standing, card.goal, "")
    end = f"Last: {outline['last']}" if outline["last"] else ""
    if standing.left and not is_running:
        end = openness.left_line(standing.left)
    return _Entry(card, standing, outline["request"] or card.goal, end)


def _line(project: Project, entry: _Entry) -> str:
    card = entry.card
    facts = [time.strftime("%b %d %H:%M", time.localtime(card.active))]
    if card.branch and card.branch != project.checkout.label:
        facts.append(f"on {card.branch}")
    if card.package:
        facts.append(f"in {card.package}/")
    state = entry.standing.state
    facts.append("running in another terminal" if state == "running" else state)
    request = clipped(entry.request, _REQUEST_BYTES)
    if entry.end and request[-1:].isalnum():
        request += "."
    return inline(f"- {card.name} ({', '.join(facts)}): {request} {clipped(entry.end, _END_BYTES)}")
