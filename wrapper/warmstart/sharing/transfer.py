"""Pushing and pulling."""

import contextlib
from collections.abc import Iterator

from msgspec.structs import replace

from warmstart.capture.folding import digest
from warmstart.capture.portable import fingerprint
from warmstart.errors import WarmstartError
from warmstart.launcher import files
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
from warmstart.store import edits, remotes, sessions, workstreams
from warmstart.store.remotes import LastPush
from warmstart.store.transactions import transaction

MOST_RACES = 8


def push(remote: Remote, ours: Outgoing) -> bool:
    """False if the remote had all of it. What others pushed is kept there, and comes here only by a pull."""
    if _push_without_reading(remote, ours):
        return True
    workstream = ours.workstream
    for _ in range(MOST_RACES):
        tip = remote.tips(workstream.id).get(workstream.id, "")
        theirs = _fetched(remote, workstream.id, tip) if tip else Bundle(ours.bundle.about)
        last = _last_push(ours, theirs)
        if tip and _merged(remote, theirs, ours, last) == theirs:
            return False
        with contextlib.suppress(RefMovedError):
            _write(remote, theirs, ours, tip)
            return True
    raise WarmstartError(f"others pushed it first, {MOST_RACES} times", "Try again.")


def _push_without_reading(remote: Remote, ours: Outgoing) -> bool:
    """Each connection can ask for a password, so a ref that should hold nobody else's work is simply replaced."""
    empty = Bundle(ours.bundle.about)
    last = _last_push(ours, empty)
    is_ours_alone = bool(last.tip) and last.remote == digest(remote.url)
    if ours.workstream.shared and not (is_ours_alone and last.content != digest(ours.bundle)):
        return False
    try:
        _write(remote, empty, ours, last.tip)
    except RefMovedError:
        return False
    return True


def _last_push(ours: Outgoing, theirs: Bundle) -> LastPush:
    last = remotes.load(ours.workstream).last_push
    return last if last and is_this_machines(theirs, last) else LastPush(files.new_id())


def _write(remote: Remote, theirs: Bundle, ours: Outgoing, tip: str) -> None:
    last = _last_push(ours, theirs)
    this = LastPush(last.sender, last.number + 1)
    _save(ours, this)
    both = _merged(remote, theirs, ours, this)
    commit = remote.write(ours.workstream.id, as_files(both), tip)
    if both == _merged(remote, Bundle(ours.bundle.about), ours, this):
        _save(ours, replace(this, remote=digest(remote.url), tip=commit, content=digest(ours.bundle)))


def _save(ours: Outgoing, last: LastPush) -> None:
    with transaction(ours.project):
        remotes.update(ours.workstream, last_push=last)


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


def _merged(remote: Remote, theirs: Bundle, ours: Outgoing, last: LastPush) -> Bundle:
    """The ref's content, with this machine's part replaced."""
    others, sent = _without_ours(theirs, ours, last.sender), ours.bundle
    handoffs = dict(others.handoffs)
    # A colleague's lines that are missing where we got them were taken off on purpose.
    is_their_source = remote.identity in remotes.load(ours.workstream).pulled_from
    for sender, passed_on in sent.handoffs.items():
        is_there = (sender in handoffs and handoffs[sender].number) or others.has_history_from(sender)
        if sender != OWN and not is_there and (passed_on.author == ours.author or not is_their_source):
            handoffs[sender] = passed_on
    own = sent.handoffs[OWN]
    # Even an empty part tells those who pulled an earlier one that its lines are withdrawn.
    if own.lines or own.dropped or own.position.worked or last.number:
        handoffs[last.sender] = replace(own, number=last.number)
    named = max(others.about, sent.about, key=lambda about: about.renamed)
    return Bundle(
        replace(others.about, name=named.name, renamed=named.renamed, format=FORMAT),
        handoffs,
        others.sessions | {key: replace(session, sender=last.sender) for key, session in sent.sessions.items()},
        others.edits | {key: replace(batch, sender=last.sender) for key, batch in sent.edits.items()},
    )


def _without_ours(bundle: Bundle, ours: Outgoing, sender: str) -> Bundle:
    """What the user dropped, erased or moved here also leaves the parts of their own other machines."""
    own_edits = edits.own_ids(ours.workstream)
    kept_sessions = {
        key: ours.without_dropped(screened(ours.project, session)) if session.author == ours.author else session
        for key, session in bundle.sessions.items()
        if session.sender != sender and not _leaves(key, session, ours)
    }
    kept_edits = {}
    for key, batch in bundle.edits.items():
        if batch.sender == sender or key in own_edits:
            continue
        if batch.author == ours.author and batch.edits:
            batch = ours.without_dropped_edits(screened(ours.project, batch))
        if batch.edits or batch.is_undone:
            kept_edits[key] = batch
    position = bundle.about.position
    has_its_sessions = position and any(session.author == position.author for session in kept_sessions.values())
    return Bundle(
        screened(ours.project, replace(bundle.about, position=position if has_its_sessions else None)),
        {key: _without_dropped(part, ours) for key, part in bundle.handoffs.items() if key != sender},
        kept_sessions,
        kept_edits,
    )


def _leaves(key: str, session: SharedSession, ours: Outgoing) -> bool:
    owner = workstreams.owner_of(ours.project.folder, key)
    stored = sessions.load(ours.project.folder, key)
    if not (owner and stored):
        return False
    is_from_here = not stored.origin.author and not session.sender
    return is_from_here or (owner.id != ours.workstream.id and session.author == ours.author)


def _without_dropped(part: SharedHandoff, ours: Outgoing) -> SharedHandoff:
    if part.author != ours.author:
        return part
    root = ours.project.checkout.root
    dropped = {fingerprint(edit.text, root): edit.at for edit in ours.drops}
    lines = tuple(line for line in part.lines if line.at > dropped.get(fingerprint(line.text, root), 0))
    return screened(ours.project, replace(part, lines=lines))
