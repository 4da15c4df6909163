"""Whether a CLI's hook has been seen to run. All projects share this, as they share the CLI's settings."""

from typing import Any

from warmstart.home import Home
from warmstart.launcher import files
from warmstart.launcher.spec import Spec
from warmstart.system import documents

WORKS, UNTRIED, OFF = "works", "untried", "off"
DECLINED = "{} did not run our hook, so it is given a path to read instead. To try again:  agent setup --ask-again"


def state(home: Home, spec: Spec) -> str:
    """For the CLI's folder as this process's variables name it."""
    return state_in(home, spec, spec.logs_folder(), spec.hook_approval())


def state_in(home: Home, spec: Spec, logs_folder: str, approval: str) -> str:
    """For a hook that needs approval, OFF means that adding it would ask what the user has already answered."""
    last = _load(home, spec).get(logs_folder)
    if not documents.fits(last, {"ran": bool, "approval": str}):
        return UNTRIED
    is_same_approval = approval == last["approval"]
    if last["ran"]:
        return WORKS if is_same_approval else UNTRIED
    # It has run under this approval, so trying again asks nothing.
    return UNTRIED if approval and is_same_approval else OFF


def note_run(home: Home, spec: Spec) -> None:
    _save(home, spec, {"ran": True, "approval": spec.hook_approval()})


def note_miss(home: Home, spec: Spec) -> None:
    """The approval stays the one under which it last ran."""
    last = _load(home, spec).get(spec.logs_folder())
    approval = last["approval"] if documents.fits(last, {"approval": str}) else ""
    _save(home, spec, {"ran": False, "approval": approval})


def forget(home: Home, spec: Spec) -> None:
    files.remove(path_of(home, spec))


def path_of(home: Home, spec: Spec) -> str:
    return f"{home.data}/hooks/{spec.name}.json"


def _load(home: Home, spec: Spec) -> Any:
    """By the CLI's own folder, of which a user can have several, each with its own settings and approvals."""
    document = documents.read(path_of(home, spec), {"folders": dict})
    return document["folders"] if document else {}


def _save(home: Home, spec: Spec, outcome: dict[str, object]) -> None:
    folders = _load(home, spec)
    if folders.get(spec.logs_folder()) != outcome:
        documents.write(path_of(home, spec), {"folders": {**folders, spec.logs_folder(): outcome}}, durable=False)
