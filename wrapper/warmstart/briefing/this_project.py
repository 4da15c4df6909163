"""What holds for any work in the project: the instincts, its remotes, and how to look up the past."""

import os

from warmstart.handoff.markdown.page import inline
from warmstart.launcher.git_process import answer
from warmstart.store import instinct, layout
from warmstart.store.project import Project
from warmstart.text.patterns import deferred

HEADING = "## This project"
PREFERENCES = "The user's standing preferences. A handoff's rules and today's requests override them."
SEARCH = "To look up what was said or done here before, run `agent search QUESTION` or `agent search --file PATH`."
# Of the characters for preferences. Those that do not fit are the least sure.
_ROOM = 1500
_MOST_REMOTES = 2
# A line of `git remote -v`. Only the host and the path are taken, so no password is.
_REMOTE = deferred(r"(?am)^([\w.-]{1,40})\t(?:\w+://)?(?:\S*@)?([\w.-]{1,80})(?::\d+/|[:/])([\w./~-]{1,120}) \(fetch\)")


def section(project: Project, from_files: list[str], is_at_home: bool) -> str:
    """`from_files` are the preferences in the repository's approved files. Empty if there is nothing to say."""
    known = instinct.load_global(project.home.data)
    if is_at_home:
        known += project.recent.instincts
    given = instinct.injected(known)
    preferences = [one["text"] for one in given if not instinct.is_fix(one)] + from_files
    lines = _within_room(preferences[: instinct.MOST_INJECTED])
    if lines:
        lines.insert(0, PREFERENCES)
    lines += [f"Seen in several sessions: {inline(one['text'])}" for one in given if instinct.is_fix(one)]
    if is_at_home:
        lines += _remotes(project)
    if is_at_home and os.path.exists(f"{project.folder}/{layout.DATABASE}"):
        lines.append(project.home.as_installed(SEARCH))
    return "\n".join([HEADING, *lines]) if lines else ""


def _within_room(texts: list[str]) -> list[str]:
    lines = []
    room = _ROOM
    for text in texts:
        if len(text) <= room:
            lines.append(f"- {inline(text)}")
            room -= len(text)
    return lines


def _remotes(project: Project) -> list[str]:
    """Agents tend to invent the owner of a repository."""
    listed = answer(project.checkout.root, "remote", "-v", patience=0.15) if project.checkout.git_dir else ""
    found = sorted(_REMOTE.findall(listed), key=lambda remote: remote[0] not in ("origin", "upstream"))
    lines = []
    for name, host, path in found[:_MOST_REMOTES]:
        path = path.strip("/").removesuffix(".git")
        if host == "github.com":
            lines.append(f"Remote {name} is on GitHub: `gh --repo {path}`.")
        elif host.strip("."):  # Not a folder on this machine.
            lines.append(f"Remote {name}: {host}/{path}")
    return [project.erased.scrubbed(line) for line in lines]
