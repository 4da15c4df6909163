"""A workstream's handoff as of now. Normally this only reads what the last exit rendered."""

from __future__ import annotations

from warmstart.errors import WarmstartError
from warmstart.store import handoffs, workstreams
from warmstart.system import files
from warmstart.system.lock import PATIENCE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from warmstart.store.project import Project
    from warmstart.store.workstreams import Workstream
    from warmstart.system.checkout import Checkout


def current_handoff(project: Project, workstream: Workstream, patience: float = PATIENCE) -> dict[str, Any]:
    current = handoffs.read_current(workstream)
    if not current or current["made_for"] != handoffs.circumstances(project, workstream):
        from warmstart.capture.publish import publish

        try:
            with project.lock(patience):
                current = publish(project, workstreams.load(project.folder, workstream.id) or workstream)
        except (OSError, WarmstartError) as error:
            # A full disk or a stuck lock must not keep the stored handoff from being read.
            if not current or isinstance(error, files.NewerFormatError):
                raise
    if notice := _drift(workstream, project.checkout):
        current["items"].append({"section": "Changed", "kind": "change", "text": notice})
        for field in ("text", "review_text"):
            current[field] = _with_change(current[field], notice)
    return current


def _drift(workstream: Workstream, checkout: Checkout) -> str:
    if not (workstream.head and checkout.head) or checkout.head == workstream.head:
        return ""
    if checkout.label != workstream.branch:
        return f"Another branch is checked out now, at {checkout.head[:7]}: stop and ask which one to work on."
    return f"HEAD has moved from {workstream.head[:7]} to {checkout.head[:7]} since: check `git log` first."


def _with_change(text: str, line: str) -> str:
    if "\n## Changed\n" in text:
        return text.replace("\n## Changed\n", f"\n## Changed\n- {line}\n", 1)
    ends = (text.rfind(ending) for ending in ("\n## Next\n", "\nEverything else:"))
    place = next((index for index in ends if index >= 0), len(text))
    return f"{text[:place]}\n## Changed\n- {line}\n{text[place:]}"
