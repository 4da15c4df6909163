"""Whether a hook that needs the user's approval has run before. All projects share this, as they share the approval."""

from __future__ import annotations

from warmstart.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from warmstart.adapters.contract import Adapter
    from warmstart.home import Home

WORKS, UNTRIED, OFF = "works", "untried", "off"


def state(home: Home, adapter: Adapter) -> str:
    """OFF means that adding the hook would ask the user a question that they have answered."""
    last = _load(home, adapter).get(adapter.logs_folder())
    if not files.fits(last, {"ran": bool, "approval": str}):
        return UNTRIED
    approval = adapter.hook_approval()
    is_same_approval = approval == last["approval"]
    if last["ran"]:
        return WORKS if is_same_approval else UNTRIED
    # It has run under this approval, so trying again asks nothing.
    return UNTRIED if approval and is_same_approval else OFF


def note_run(home: Home, adapter: Adapter) -> None:
    _save(home, adapter, {"ran": True, "approval": adapter.hook_approval()})


def note_miss(home: Home, adapter: Adapter) -> None:
    """The approval stays the one under which it last ran."""
    last = _load(home, adapter).get(adapter.logs_folder())
    _save(home, adapter, {"ran": False, "approval": last["approval"] if files.fits(last, {"approval": str}) else ""})


def forget(home: Home, adapter: Adapter) -> None:
    files.remove(_path(home, adapter))


def _load(home: Home, adapter: Adapter) -> Any:
    """By the CLI's own folder, of which a user can have several, each with its own approvals."""
    return (files.read(_path(home, adapter), {"folders": dict}) or {"folders": {}})["folders"]


def _save(home: Home, adapter: Adapter, outcome: dict[str, object]) -> None:
    folders = _load(home, adapter)
    if folders.get(adapter.logs_folder()) != outcome:
        files.write(_path(home, adapter), {"folders": {**folders, adapter.logs_folder(): outcome}}, durable=False)


def _path(home: Home, adapter: Adapter) -> str:
    return f"{home.data}/hooks/{adapter.name}.json"
