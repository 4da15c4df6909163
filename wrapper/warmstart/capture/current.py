"""A workstream's handoff as of now: what the last exit rendered, with what git shows at this moment."""

import os
from pathlib import PurePath
from typing import Any

from warmstart.errors import WarmstartError
from warmstart.handoff.markdown import observed, page
from warmstart.handoff.markdown.page import Item
from warmstart.handoff.snapshot import Snapshot
from warmstart.launcher.git_process import answer
from warmstart.store import handoffs, versions
from warmstart.store.project import Project
from warmstart.store.transactions import transaction
from warmstart.store.workstream import Workstream
from warmstart.system import documents
from warmstart.system.checkout import Checkout
from warmstart.system.git import Inquiry
from warmstart.system.lock import PATIENCE
from warmstart.text.nested import map_strings
from warmstart.text.redact import clean
from warmstart.text.tokens import estimate

GIT_PATIENCE = 1.0
_MOST_NAMED = 4


def current_handoff(project: Project, workstream: Workstream, patience: float = PATIENCE) -> dict[str, Any]:
    handoff = published(project, workstream, patience)
    now = Inquiry(project.checkout, handoff.get("git")).snapshot(GIT_PATIENCE)
    return with_git(project, workstream, handoff, now)


def is_up_to_date(project: Project, workstream: Workstream, handoff: dict[str, Any] | None) -> bool:
    return bool(handoff and handoff["made_for"] == handoffs.circumstances(project, workstream))


def published(project: Project, workstream: Workstream, patience: float = PATIENCE) -> dict[str, Any]:
    """Normally this only reads a file."""
    handoff = handoffs.read_current(workstream)
    if handoff and is_up_to_date(project, workstream, handoff):
        return handoff
    from warmstart.capture.publish import publish  # It loads the fold, which most commands never need.

    try:
        with transaction(project, patience, is_capture=True):
            return publish(project, workstream)
    except documents.NewerFormatError:
        raise
    except (OSError, WarmstartError):
        # A full disk or a stuck lock must not keep the stored handoff from being read.
        if stored := handoff or versions.last(workstream):
            return stored
        raise


def with_git(project: Project, workstream: Workstream, handoff: dict[str, Any], now: Snapshot) -> dict[str, Any]:
    if "git" not in handoff:  # An old version stands in, and only its text is known.
        return handoff
    known = _texts_in(handoff["git"])
    now = map_strings(lambda text: text if text in known else clean(text), now, ("root", "head", "id", "problem"))
    stored = {shown["text"]: shown for shown in handoff["items"] if shown["kind"] in observed.KINDS}
    fresh = [*observed.git_items(now, workstream.base, handoff["git"]), *_drift(workstream, project.checkout)]
    fresh += [*_left_elsewhere(now, handoff["git"]), *_not_on_this_machine(now, handoff.get("pulled"))]
    fresh += _edits_gone(now, handoff)
    fresh = map_strings(project.erased.scrubbed, fresh, ("section", "kind"))
    fresh = [stored.get(shown["text"]) or _measured(shown) for shown in fresh]
    outdated = list(observed.KINDS)
    if now["status"] or now["head"] != handoff["git"]["head"]:
        outdated.append("logged")
    kept = [shown for shown in handoff["items"] if shown["kind"] not in outdated]
    items = page.in_order([*(shown for shown in fresh if shown["text"] not in handoff["hidden"]), *kept])
    return handoff if items == handoff["items"] else within(handoff, items, *handoffs.room(project))


def _drift(workstream: Workstream, checkout: Checkout) -> list[Item]:
    if not (workstream.head and checkout.head) or checkout.head == workstream.head:
        return []
    if checkout.label != workstream.branch:
        text = f"Another branch is checked out now, at {checkout.head[:7]}: stop and ask which one to work on."
    else:
        text = f"HEAD has moved from {workstream.head[:7]} to {checkout.head[:7]} since: check `git log` first."
    return [page.item("change", text)]


def _left_elsewhere(now: Snapshot, last: Snapshot) -> list[Item]:
    if last["root"] == now["root"] or not (last["status"] and last["status"]["count"] and os.path.isdir(last["root"])):
        return []
    return [page.item("change", f"The last session ran in {last['root']}, and left uncommitted changes there.")]


def _edits_gone(now: Snapshot, handoff: dict[str, Any]) -> list[Item]:
    """Files that the log says were edited, and that git shows neither as changed nor as committed since."""
    outline = handoff.get("outline")
    last: Snapshot = handoff["git"]
    status = now["status"]
    if not (outline and status and last["status"]) or status["count"] > len(status["files"]):
        return []
    is_same_place = (now["root"], now["branch"], now["head"]) == (last["root"], last["branch"], last["head"])
    # A commit's time is rounded down to the second.
    has_later_commit = any(commit["at"] + 1 >= outline["edited_since"] for commit in now["commits"])
    if not is_same_place or has_later_commit or handoff.get("pulled"):
        return []
    changed = tuple(file["path"] for file in status["files"])
    paths = [path for path in outline["edited"] if not path.startswith(("/", "..", *changed))]
    ignored = answer(now["root"], "-c", "core.quotePath=off", "check-ignore", "--", *paths).split("\n") if paths else []
    gone = [path for path in paths if path not in ignored and not _is_in_other_repository(now["root"], path)]
    if not gone:
        return []
    names = ", ".join(gone[:_MOST_NAMED]) + (" and more" if len(gone) > _MOST_NAMED else "")
    return [page.item("change", f"The agent's edits to {names} are not in place: git shows no change and no commit.")]


def _is_in_other_repository(root: str, path: str) -> bool:
    return any(os.path.exists(f"{root}/{folder}/.git") for folder in PurePath(path).parents[:-1])


def _not_on_this_machine(now: Snapshot, pulled: dict[str, Any] | None) -> list[Item]:
    if not pulled:
        return []
    lines, commit = [], pulled["head"]
    if commit and commit != now["head"]:
        is_here = answer(now["root"], "rev-parse", "--quiet", "--verify", f"{commit}^{{commit}}")
        state = (
            "which is not the one checked out: check `git log`" if is_here else "which is not on this machine: fetch it"
        )
        lines.append(f"{pulled['author']} worked at commit {commit[:7]}, {state} first.")
    if paths := ", ".join(pulled["uncommitted"]):
        lines.append(f"{pulled['author']} left uncommitted changes that are not on this machine: {paths}")
    return [page.item("change", line) for line in lines]


def _texts_in(seen: Snapshot) -> set[str]:
    paths = [file["path"] for file in seen["status"]["files"]] if seen["status"] else []
    return {*paths, *(commit["subject"] for commit in seen["commits"])}


def _measured(shown: Item) -> Item:
    tokens = estimate(f"- {page.line_of(shown)}\n") + 1
    return {**shown, "rank": page.OBSERVED_RANK, "tokens": tokens}


def within(handoff: dict[str, Any], items: list[Item], budget: int, cap: int) -> dict[str, Any]:
    """The lines that got room last give it up first."""
    items = list(items)
    others = handoff["tokens"] - sum(shown["tokens"] for shown in handoff["items"])
    while True:
        renewed: Any = {**handoff, "items": items, "tokens": others + sum(shown["tokens"] for shown in items)}
        renewed["text"] = page.write(renewed)
        if not items or (renewed["tokens"] <= budget and len(renewed["text"]) <= cap):
            return dict(renewed)
        items.remove(max(items, key=lambda shown: shown["rank"]))
