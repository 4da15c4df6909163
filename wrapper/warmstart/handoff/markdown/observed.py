"""The lines that say what git shows. They are made afresh for each briefing."""

from warmstart.handoff.markdown.page import Item, item
from warmstart.handoff.snapshot import Commit, File, Snapshot, Status
from warmstart.messages import count

KINDS = ("git", "uncommitted")
_FILES = 6
_EARLIER_COMMITS = 3
_LONGEST_SUBJECT = 90
_PROBLEMS = {
    "absent": "Git is not installed",
    "slow": "Git did not answer in time",
    "failed": "Git failed",
    "large": "The repository is too large to ask git at a launch",
    "unasked": "Git was not asked",
}


def git_items(now: Snapshot, base: str = "", last: Snapshot | None = None) -> list[Item]:
    """`base` is the commit at which the work began, and `last` what git showed when the last session ended."""
    if now["problem"] == "no_repository":
        return [item("git", f"In {now['root']}, which is not a git repository")]
    is_comparable = last and (last["root"], last["branch"], last["head"]) == (now["root"], now["branch"], now["head"])
    status = now["status"] or (last["status"] if last and is_comparable else None)
    items = [item("git", _place(now, status))]
    ids = [commit["id"] for commit in now["commits"]]
    if base in ids[2:]:
        earlier = now["commits"][1 : ids.index(base)][:_EARLIER_COMMITS]
        items.append(item("git", f"Before it, since this work began: {', '.join(map(_commit, earlier))}"))
    if status:
        items.append(_uncommitted(status, now["root"]))
    if not now["status"]:
        outcome = "that is as of the last session's end" if status else "what is uncommitted or pushed is unknown"
        items.append(item("git", f"{_PROBLEMS[now['problem']]}, so {outcome}: run `git status`"))
    return items


def _place(now: Snapshot, status: Status | None) -> str:
    place = f"In {now['root']}, {'branch ' + now['branch'] if now['branch'] else 'on no branch'}"
    if not now["head"]:
        return f"{place}, with no commit yet"
    head = _commit(now["commits"][0]) if now["commits"] else now["head"][:7]
    return f"{place}{', ' + _pushed(status) if status and now['branch'] else ''}. Last commit: {head}"


def _pushed(status: Status) -> str:
    if status["ahead"] < 0:
        return "whose upstream is gone" if status["upstream"] else "with no upstream"
    gaps = [
        f"{count(n, 'commit')} {side}" for n, side in ((status["ahead"], "ahead of"), (status["behind"], "behind")) if n
    ]
    return f"{' and '.join(gaps) or 'level with'} {status['upstream']}"


def _commit(commit: Commit) -> str:
    subject = commit["subject"]
    return f"{commit['id'][:7]} “{subject[:_LONGEST_SUBJECT]}{'…' * (len(subject) > _LONGEST_SUBJECT)}”"


def _uncommitted(status: Status, root: str) -> Item:
    if not status["count"]:
        return item("git", "The working tree is clean")
    latest = sorted(status["files"], key=lambda file: (not file["is_conflict"], -file["at"]))[:_FILES]
    others = status["count"] - len(latest)
    more = f" and {'over ' * status['is_cut']}{others:,} more" if others else ""
    return item(
        "uncommitted", ", ".join(_file(file, root) for file in sorted(latest, key=lambda file: file["path"])) + more
    )


def _file(file: File, root: str) -> str:
    state = " (in conflict)" if file["is_conflict"] else "" if file["at"] else " (deleted)"
    return f"{root.rstrip('/')}/{file['path']}{state}"
