"""Keeps the user's flags in the resume command that Claude Code prints at exit.

That command drops all flags if the value of any needs quoting (2.1.358), as a path with a space does.
"""

import os

from warmstart.launcher import files


def without_spaces(path: str) -> str:
    """A path to the same file that has no space, through a link in the cache folder. macOS's data folder has one."""
    folder, name = os.path.split(path)
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    link = f"{cache}/warmstart/{os.path.basename(os.path.dirname(folder))}"
    if " " not in path or " " in link:
        return path
    try:
        if os.path.realpath(link) != os.path.realpath(folder):
            files.make_folder(os.path.dirname(link))
            files.remove(link)
            os.symlink(folder, link)
    except OSError:
        return path
    return f"{link}/{name}"
