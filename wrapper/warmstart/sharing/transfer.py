"""Pushing and pulling."""

from collections.abc import Iterator

from msgspec.structs import replace

from warmstart.errors import WarmstartError
from warmstart.sharing.bundle import Bundle, as_files, from_files, merged
from warmstart.sharing.outgoing import screened
from warmstart.sharing.remote import Remote
from warmstart.store import workstreams
from warmstart.store.project import Project

MOST_RACES = 8


def push(project: Project, remote: Remote, workstream_id: str, ours: Bundle) -> bool:
    """False if the remote had all of it. What others pushed is kept there, and comes here only by a pull."""
    tip = remote.tips(workstream_id).get(workstream_id, "")
    for _ in range(MOST_RACES):
        both = ours
        if tip:
            remote.fetch([workstream_id])
            theirs = _bundle_at(remote, workstream_id, tip)
            both = merged(screened(project, theirs), _unless_position_is_stale(ours, theirs))
            both = _without_moved(project, workstream_id, both)
            if both == theirs:
                return False
        try:
            remote.write(workstream_id, as_files(both), tip)
            return True
        except WarmstartError:
            if tip == (tip := remote.tips(workstream_id).get(workstream_id, "")):
                raise
    raise WarmstartError(f"others pushed it first, {MOST_RACES} times", "Try again.")


def offered(remote: Remote) -> Iterator[tuple[str, Bundle | WarmstartError]]:
    """Each workstream's id and bundle. One that cannot be read keeps no other from being pulled."""
    if tips := remote.tips():
        remote.fetch(list(tips))
    for workstream_id, tip in tips.items():
        try:
            yield workstream_id, _bundle_at(remote, workstream_id, tip)
        except WarmstartError as error:
            yield workstream_id, error


def _bundle_at(remote: Remote, workstream_id: str, tip: str) -> Bundle:
    try:
        return from_files(remote.read(tip))
    except WarmstartError as error:
        fix = f"If it is damaged, take it off:  agent push --delete {workstream_id}"
        raise WarmstartError(f"workstream {workstream_id} on {remote.name} cannot be read: {error}", fix) from None


def _without_moved(project: Project, workstream_id: str, bundle: Bundle) -> Bundle:
    """A session that was moved out here leaves the remote's copy too."""
    owners = {key: workstreams.owner_of(project.folder, key) for key in bundle.sessions}
    stays = (key for key, owner in owners.items() if not owner or owner.id == workstream_id)
    return replace(bundle, sessions={key: bundle.sessions[key] for key in stays})


def _unless_position_is_stale(ours: Bundle, theirs: Bundle) -> Bundle:
    """Ours counts only if it is news, and if nobody has pushed later work."""
    ended = [max((one.record.ended for one in bundle.sessions.values()), default=0) for bundle in (ours, theirs)]
    known = theirs.about.position
    is_stale = ended[0] < ended[1] or replace(ours.about.position, at=known.at) == known
    return replace(ours, about=replace(ours.about, position=known)) if is_stale else ours
