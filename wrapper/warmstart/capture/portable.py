"""A handoff as a file for somebody else. It holds only what its reader can see."""

import re
import zlib
from pathlib import Path
from typing import Any

from warmstart.errors import WarmstartError
from warmstart.handoff.markdown.page import POINTERS
from warmstart.store.project import Project
from warmstart.store.rooted import ROOT, plant, uproot, without_home
from warmstart.system import files
from warmstart.system.errorlog import log_error
from warmstart.text.terms import plain

HEADER = f"<!-- warmstart export, format {files.FORMAT}. {ROOT} is your checkout. Load it with: agent import FILE"
STATE_FOLDER = ".agent-handoff"


def exported(handoff: dict[str, Any]) -> str:
    """Without the history's path, which leads nowhere on another machine."""
    body = "\n".join(line for line in handoff["text"].split("\n") if not line.startswith(POINTERS)).rstrip()
    identity = " ".join(
        [f"workstream:{handoff.get('id', '')}", *(f"dropped:{one}" for one in handoff.get("dropped", []))]
    )
    return f"{HEADER} ({identity}) -->\n{without_home(uproot(body, handoff['root']))}\n"


def identity_in(text: str) -> tuple[str, list[str]]:
    """The id of the workstream that it came from, if it says, and the fingerprints of the lines dropped there."""
    header = text.partition("-->")[0] if text.lstrip().startswith("<!--") else ""
    return "".join(re.findall(r"workstream:([0-9a-f]{16})\b", header)[:1]), re.findall(r"dropped:(\w{8})", header)


def fingerprint(line: str, root: str) -> str:
    return f"{zlib.crc32(plain(uproot(line, root)).encode()):08x}"


def looks_exported(text: str) -> bool:
    return bool(re.match(r"\s{0,100}(<!-- ?warmstart export|# ?handoff)", text, re.IGNORECASE))


def imported(text: str, path: str, root: str) -> str:
    """The handoff's Markdown, with its paths under `root` and its lines where they were."""
    header = re.match(r"\s{0,100}<!-- ?warmstart export, format (\d{1,9}).*", text, re.IGNORECASE)
    if header and int(header[1]) > files.FORMAT:
        raise files.NewerFormatError(path, int(header[1]))
    return plant(text[header.end() if header else 0 :], root)


def write_state_file(project: Project, handoff: dict[str, Any]) -> None:
    """Optional, so its failure is logged and fails no capture."""
    folder = Path(project.checkout.root, STATE_FOLDER)
    try:
        if folder.is_symlink():
            raise WarmstartError(f"{folder} is a symbolic link, which could lead out of the project")
        folder.mkdir(0o700, exist_ok=True)
        files.write_bytes(f"{folder}/.gitignore", b"*\n", durable=False)
        files.write_bytes(f"{folder}/state.md", exported(handoff).encode(), durable=False)
    except (OSError, WarmstartError) as error:
        log_error(project.home, "writing the state file", error)


def remove_state_file(project: Project, workstream_id: str) -> None:
    path = Path(project.checkout.root, STATE_FOLDER, "state.md")
    if (
        path.is_file()
        and not path.parent.is_symlink()
        and identity_in(path.read_text(errors="replace"))[0] == workstream_id
    ):
        path.unlink()
