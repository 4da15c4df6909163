"""Pushing and pulling."""

from collections.abc import Iterator

from msgspec.structs import replace

from warmstart.capture.folding import digest
from warmstart.capture.portable import fingerprint
from warmstart.errors import WarmstartError
from warmstart.sharing.bundle import (
    FORMAT,
    Bundle,
    SharedHandoff,
    SharedSession,
    as_files,
    ensure_believable_times,
    from_files,
    screened,
)
from warmstart.sharing.outgoing import OWN, Outgoing
from warmstart.sharing.remote import RefMovedError, Remote
from warmstart.store import edits, pushes, sessions, workstreams
from warmstart.store.pushes import LastPush
from warmstart.system import files

MOST_RACES = 8


def push(remote: Remote, ours: Outgoing) -> bool:
    """False if the remote had all of it. What others pushed is kept there, and comes here only by a pull."""
    workstream = ours.workstream
    last = pushes.load(workstream) or LastPush(files.new_id())
    address, content = digest(remote.url), digest(ours.bundle)
    # Each connection can ask for a password. So where the ref should hold nobody else's work, it is not read first.
    is_unread = not workstream.shared or (bool(last.tip) and last.remote == address and last.content != content)
    for _ in range(MOST_RACES):
        tip = last.tip if is_unread else remote.tips(workstream.id).get(workstream.id, "")
        theirs = _fetched(remote, workstream.id, tip) if tip and not is_unread else Bundle(ours.bundle.about)
        is_unread = False
        if not is_this_machines(theirs, last):
            last = LastPush(files.new_id())
        if _merged(theirs, ours, last) == theirs:
            return False
        last = LastPush(last.sender, last.number + 1)
        pushes.save(workstream, last)
        both = _merged(theirs, ours, last)
        try:
            tip = remote.write(workstream.id, as_files(both), tip)
        except RefMovedError:
            continue
        if both == _merged(Bundle(ours.bundle.about), ours, last):
            pushes.save(workstream, replace(last, remote=address, tip=tip, content=content))
        return True
    raise WarmstartError(f"others pushed it first, {MOST_RACES} times", "Try again.")


def is_this_machines(bundle: Bundle, last: LastPush) -> bool:
    """False if a push that we did not make stands under our id, as from a copy of this store."""
    part = bundle.handoffs.get(last.sender)
    return not part or part.number <= last.number


def offered(remote: Remote) -> Iterator[tuple[str, Bundle | WarmstartError]]:
    """Each workstream's id and bundle. One that cannot be read keeps no other from being pulled."""
    if tips := remote.tips():
        remote.fetch(list(tips))
    for workstream_id, tip in tips.items():
        try:
            bundle = _bundle_at(remote, workstream_id, tip)
            ensure_believable_times(bundle)
        except WarmstartError as error:
            yield workstream_id, error
        else:
            yield workstream_id, bundle


def _fetched(remote: Remote, workstream_id: str, tip: str) -> Bundle:
    remote.fetch([workstream_id])
    return _bundle_at(remote, workstream_id, tip)


def _bundle_at(remote: Remote, workstream_id: str, tip: str) -> Bundle:
    try:
        return from_files(remote.read(tip))
    except WarmstartError as error:
        fix = f"If it is damaged, take it off:  agent push --delete {workstream_id}"
        raise WarmstartError(f"workstream {workstream_id} on {remote.name} cannot be read: {error}", fix) from None


def _merged(theirs: Bundle, ours: Outgoing, last: LastPush) -> Bundle:
    """The ref's content, with this machine's part replaced."""
    others, sent = _without_ours(screened(ours.project, theirs), ours, last.sender), ours.bundle
    handoffs = dict(others.handoffs)
    for sender, passed_on in sent.handoffs.items():
        is_there = (sender in handoffs and handoffs[sender].number) or others.has_history_from(sender)
        if sender != OWN and not is_there:
            handoffs[sender] = passed_on
    own = sent.handoffs[OWN]
    if own.lines or own.dropped or own.position.worked or last.sender in theirs.handoffs:
        handoffs[last.sender] = replace(own, number=last.number)
    named = max(others.about, sent.about, key=lambda about: about.renamed)
    return Bundle(
        replace(others.about, name=named.name, renamed=named.renamed, format=FORMAT),
        handoffs,
        others.sessions | {key: replace(one, sender=last.sender) for key, one in sent.sessions.items()},
        others.edits | {key: replace(one, sender=last.sender) for key, one in sent.edits.items()},
    )


def _without_ours(bundle: Bundle, ours: Outgoing, sender: str) -> Bundle:
    """What the user dropped or moved here also leaves the parts of their own other machines."""
    own_edits = edits.own_ids(ours.workstream)
    kept_sessions = {
        key: ours.without_dropped(session) if session.author == ours.author else session
        for key, session in bundle.sessions.items()
        if session.sender != sender and not _leaves(key, session, ours)
    }
    position = bundle.about.position
    is_position_of_one_kept = position and any(one.author == position.author for one in kept_sessions.values())
    return Bundle(
        replace(bundle.about, position=position if is_position_of_one_kept else None),
        {key: _without_dropped(part, ours) for key, part in bundle.handoffs.items() if key != sender},
        kept_sessions,
        {key: batch for key, batch in bundle.edits.items() if batch.sender != sender and key not in own_edits},
    )


def _leaves(key: str, session: SharedSession, ours: Outgoing) -> bool:
    owner = workstreams.owner_of(ours.project.folder, key)
    stored = sessions.load(owner, key) if owner else None
    if not (owner and stored):
        return False
    is_from_here = not stored.origin.author and not session.sender
    return is_from_here or (owner.id != ours.workstream.id and session.author == ours.author)


def _without_dropped(part: SharedHandoff, ours: Outgoing) -> SharedHandoff:
    if part.author != ours.author:
        return part
    root = ours.project.checkout.root
    dropped = {fingerprint(edit.text, root): edit.at for edit in ours.drops}
    return replace(part, lines=tuple(one for one in part.lines if one.at > dropped.get(fingerprint(one.text, root), 0)))
