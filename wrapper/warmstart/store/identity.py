"""Which project a checkout belongs to. An id in git's common directory survives a move and spans worktrees."""

import hashlib
import os

from warmstart.home import Home
from warmstart.launcher import files
from warmstart.system import documents
from warmstart.system.checkout import Location, locate

ID_FILE = "warmstart-id"


def project_id(home: Home, checkout: Location) -> str:
    """Outside git, and in a copy that has not claimed an id yet, it is made from the path."""
    kept = kept_id(checkout.common_dir)
    if kept and not _is_copy(home, checkout.common_dir, kept):
        return kept
    made = kept + (checkout.common_dir.removesuffix("/.git") or checkout.root)
    while True:
        made = hashlib.sha256(os.fsencode(made)).hexdigest()[:16]
        # After `git init` a folder's id is its repository's, which may since have moved and left the path to another.
        if not (documents.read(f"{home.projects}/{made}/project.json", {}) or {}).get("claimed") or kept:
            return made


def claim_id(home: Home, checkout: Location, wanted: str) -> str:
    path, kept = f"{checkout.common_dir}/{ID_FILE}", kept_id(checkout.common_dir)
    try:
        if not os.path.exists(path):
            # Link, not rename: of several first launches at once, one must win and the others must see its id.
            files.write_bytes(proposal := f"{path}.{files.new_id()}", f"{wanted}\n".encode(), mode=0o644)
            try:
                os.link(proposal, path)
            finally:
                files.remove(proposal)
        elif kept and (own := project_id(home, checkout)) != kept:
            files.write_bytes(path, f"{own}\n".encode(), mode=0o644)
    except OSError:
        pass  # Somebody was first, or the repository is read-only and its path must do.
    return project_id(home, checkout)


def kept_id(common_dir: str) -> str:
    try:
        with open(f"{common_dir}/{ID_FILE}" if common_dir else "", "rb") as file:
            kept = file.read(64).decode(errors="replace").strip()
    except OSError:
        return ""
    return kept if files.is_id(kept) else ""


def id_file_mark(common_dir: str) -> str:
    """A move within one disk keeps it, and no copy does. Empty if there is no such file."""
    try:
        state = os.stat(f"{common_dir}/{ID_FILE}" if common_dir else "")
    except OSError:
        return ""
    return f"{state.st_ino} {state.st_ctime_ns}"


def _is_copy(home: Home, common_dir: str, kept: str) -> bool:
    """After a move, the repository that last used the id is gone. After a copy, it is still there."""
    if not (about := documents.read(f"{home.projects}/{kept}/project.json", {"root": str})):
        return False
    if about.get("original") == id_file_mark(common_dir):  # Even if a copy, made after a move, was used first.
        return False
    other = about.get("git") or locate(about["root"], ignored_too=True).common_dir
    if other == common_dir or kept_id(other) != kept or os.path.samefile(other, common_dir):
        return False
    # Store format 1 let a copy use the id too, so there the last user need not be the original.
    return "git" in about or os.stat(f"{common_dir}/{ID_FILE}").st_ctime >= os.stat(f"{other}/{ID_FILE}").st_ctime
