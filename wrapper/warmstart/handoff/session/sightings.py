"""What git showed to have happened during a session, however it was done and by whom."""

from bisect import bisect_right
from collections.abc import Iterable

from msgspec.structs import replace

from warmstart.handoff.session.record import Record, Step
from warmstart.handoff.snapshot import Snapshot

# A file's time can lag the clock, and a commit's is rounded down to the second.
_SLACK = 1.0


def sightings(record: Record, git: Snapshot, launched: float, head: str, shift: float) -> list[Step]:
    """`launched` and `head` are from the launch's start. `shift` was added to the record's times."""
    if git["root"] != record.root:
        return []
    ids = [commit["id"] for commit in git["commits"]]
    commits = git["commits"][: ids.index(head) if head in ids else None]
    steps = [Step(commit["at"] + shift + _SLACK, "seen_commit", commit["subject"]) for commit in reversed(commits)]
    steps += [
        Step(file["at"] + shift, "seen_change", file["path"]) for file in (git["status"] or {"files": []})["files"]
    ]
    return [
        step for step in steps if max(launched + shift, record.started - _SLACK) <= step.at <= record.ended + _SLACK
    ]


def with_sightings(record: Record, seen: Iterable[Step]) -> Record:
    """Each joins the turn in which it happened, unless the log shows it there too."""
    turns, times = list(record.turns), [turn.at for turn in record.turns]
    for step in seen if turns else ():
        turn = turns[number := max(bisect_right(times, step.at) - 1, 0)]
        # Git names a new folder, and not the files in it.
        if not any(
            logged.text.startswith(step.text) for logged in turn.of_kind("changed") if step.kind == "seen_change"
        ):
            turns[number] = replace(turn, steps=tuple(sorted([*turn.steps, step], key=lambda other: other.at)))
    return replace(record, turns=tuple(turns))
