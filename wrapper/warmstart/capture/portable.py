"""A handoff as a file for somebody else. It holds only what its reader can see."""

import getpass
import re
import zlib
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from warmstart.errors import WarmstartError
from warmstart.handoff.markdown.page import POINTERS, inline
from warmstart.launcher import files
from warmstart.launcher.git_process import answer
from warmstart.store.project import Project
from warmstart.store.rooted import ROOT, plant, uproot, without_home
from warmstart.system import documents
from warmstart.text.redact import clean
from warmstart.text.terms import plain

FORMAT = 2
HEADER = f"<!-- warmstart export, format {FORMAT}. {ROOT} is your checkout. Load it with: agent import FILE"
STATE_FOLDER = ".agent-handoff"


class Identity(NamedTuple):
    """What an export's first line says. Each field may be empty."""

    workstream: str
    author: str
    dropped: list[str]
    """The fingerprints of the lines that were dropped there."""
    at: float
    """The time of the handoff."""


def exported(handoff: dict[str, Any], author: str) -> str:
    """Without the history's path, which leads nowhere on another machine."""
    body = "\n".join(line for line in handoff["text"].split("\n") if not line.startswith(POINTERS)).rstrip()
    words = [f"workstream:{handoff.get('id', '')}", f"by:{quote(author, safe='')}", f"at:{handoff['at']:.3f}"]
    words += [f"dropped:{line}" for line in handoff.get("dropped", [])]
    return f"{HEADER} ({' '.join(words)}) -->\n{without_home(uproot(body, handoff['root']))}\n"


def identity_in(text: str) -> Identity:
    header = text.partition("-->")[0] if text.lstrip().startswith("<!--") else ""
    workstream = re.search(r"workstream:([0-9a-f]{16})\b", header)
    author = re.search(r"\bby:([^\s)]+)", header)
    at = re.search(r"\bat:(\d{1,12}\.\d+)", header)
    return Identity(
        workstream[1] if workstream else "",
        as_name(unquote(author[1])) if author else "",
        re.findall(r"dropped:(\w{8})", header),
        float(at[1]) if at else 0.0,
    )


def author_here(project: Project) -> str:
    return as_name(answer(project.checkout.root, "config", "user.name") or getpass.getuser())


def as_name(text: str) -> str:
    """Fit to stand before a colon, on one line."""
    return inline(clean(text).replace(":", " "))[:60].strip() or "unknown"


def fingerprint(line: str, root: str) -> str:
    return f"{zlib.crc32(plain(uproot(line, root)).encode()):08x}"


def looks_exported(text: str) -> bool:
    return bool(re.match(r"\s{0,100}(<!-- ?warmstart export|# ?handoff)", text, re.IGNORECASE))


def imported(text: str, path: str, root: str) -> str:
    """The handoff's Markdown, with its paths under `root` and its lines where they were."""
    header = re.match(r"\s{0,100}<!-- ?warmstart export, format (\d{1,9}).*", text, re.IGNORECASE)
    if header and int(header[1]) > FORMAT:
        raise documents.NewerFormatError(path, int(header[1]), FORMAT)
    return plant(text[header.end() if header else 0 :], root)


def write_state_file(project: Project, handoff: dict[str, Any]) -> None:
    """Optional, so its failure is logged and fails no capture."""
    folder = Path(project.checkout.root, STATE_FOLDER)
    try:
        if folder.is_symlink():
            raise WarmstartError(f"{folder} is a symbolic link, which could lead out of the project")
        folder.mkdir(0o700, exist_ok=True)
        files.write_bytes(f"{folder}/.gitignore", b"*\n", durable=False)
        files.write_bytes(f"{folder}/state.md", exported(handoff, author_here(project)).encode(), durable=False)
    except (OSError, WarmstartError) as error:
        project.home.log_error("writing the state file", error)


def remove_state_file(project: Project, workstream_id: str) -> None:
    path = Path(project.checkout.root, STATE_FOLDER, "state.md")
    if (
        path.is_file()
        and not path.parent.is_symlink()
        and identity_in(path.read_text(errors="replace")).workstream == workstream_id
    ):
        path.unlink()
