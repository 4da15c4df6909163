"""An exported handoff as edits. If it comes back to the workstream that it left, only what is new in it counts."""

from warmstart.capture.portable import fingerprint
from warmstart.handoff.markdown.authors import without_name
from warmstart.handoff.markdown.page import Item, item
from warmstart.handoff.state.edits import Edit
from warmstart.store import edits, handoffs, versions
from warmstart.store.rooted import plant, uproot
from warmstart.store.workstream import Workstream
from warmstart.text.terms import plain

_MOST_VERSIONS = 200
_STOPPED = "Where it stopped"


def edits_from(items: list[Item], dropped: list[str], target: Workstream, root: str, author: str) -> list[Edit]:
    """`dropped` has the fingerprints of the lines that the sender took out. `author` is empty for the user's own."""
    # These describe the sender's checkout; ours are added afresh. Their uncommitted files are only changed ones here.
    kept = [
        item("file", shown["text"]) if shown["kind"] == "uncommitted" else shown
        for shown in items
        if shown["kind"] not in ("environment", "change")
    ]
    known = set(map(plain, [*_lines_ever_shown(target, root), *(edit.text for edit in edits.load(target, root))]))
    new = [shown for shown in kept if plain(without_name(shown)) not in known]
    if any(shown["section"] == _STOPPED for shown in new):  # It takes the place of ours, so it is taken whole.
        new = [shown for shown in kept if shown in new or shown["section"] == _STOPPED]
    current = (handoffs.read_current(target) or {"items": []})["items"]
    gone = [shown for shown in current if fingerprint(without_name(shown), root) in dropped]
    if author:  # Another person takes back only their own lines.
        theirs = {plain(edit.text) for edit in edits.load(target, root) if edit.author == author}
        gone = [shown for shown in gone if plain(without_name(shown)) in theirs]
    return [
        *(Edit(0, "drop", shown["kind"], shown["text"], author=author) for shown in gone),
        *(Edit(0, "add", shown["kind"], shown["text"], author=author) for shown in new),
    ]


def _lines_ever_shown(workstream: Workstream, root: str) -> list[str]:
    lines = []
    for number in versions.numbers(workstream)[-_MOST_VERSIONS:]:
        if version := versions.load(workstream, number):
            lines += [plant(uproot(without_name(shown), version["root"]), root) for shown in version["items"]]
    return lines
