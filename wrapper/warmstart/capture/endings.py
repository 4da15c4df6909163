"""How a launch's session ended: when, where in git, and whether on a usage limit."""

import time

import msgspec

from warmstart.adapters.routes import Route, route_of
from warmstart.handoff.session.record import Record
from warmstart.home import Home
from warmstart.store import limits
from warmstart.store.launches import Launch
from warmstart.store.sessions import StoredSession
from warmstart.store.workstreams import Stop
from warmstart.system.checkout import Checkout


def stop_of(launch: Launch, key: str, stored: StoredSession, checkout: Checkout | None, is_last: bool) -> Stop:
    """`checkout` is where the session worked, as it is now."""
    header = launch.header
    record = stored.record
    start = launch.start_of(key)
    after = launch.start_after(key)
    at = time.time() + header.shift
    began_on, base = (start.branch, start.head) if start else (header.branch, header.head)
    if after and (not checkout or checkout.root == after.root):
        at = after.at + header.shift
        branch, head = after.branch, after.head
    elif checkout and (launch.is_live() or checkout.root != header.root):
        ended_on = {root: position for root, *position in launch.values("ended_on")}
        branch, head = ended_on.get(checkout.root, (checkout.label, checkout.head))
        if not start and not is_last:
            at = min(at, record.ended)
    else:  # It ended unseen, and git may have moved on since.
        at = min(at, max(record.ended, header.at + header.shift))
        branch = record.branch if began_on and record.branch not in ("", "HEAD") else began_on
        head = base
    if checkout and checkout.is_unknown and record.branch:
        branch = record.branch
    if checkout and checkout.root != (start.root if start else header.root):
        base = record.head or head
    return Stop(at, branch, head, base, header.cli, stored.origin.source, header.mode)


def note_limit(home: Home, launch: Launch, record: Record) -> None:
    """That the launch's account is at its limit, or that it has answered again."""
    header = launch.header
    if not (record.limit or limits.has_any(home, header.cli)):
        return
    noted = launch.last("route")
    route = msgspec.convert(noted, Route) if noted else route_of(header.cli, [], header.directory, home.data)
    account = limits.account_key(header.logs, route.digests)
    if limit := record.limit:
        limits.note_limit(home, header.cli, account, limit.at - header.shift, limit.status or 0)
    elif replies := [step for turn in record.turns[-1:] for step in turn.of_kind("conclusion", "narration")]:
        limits.note_answer(home, header.cli, account, replies[-1].at - header.shift)
