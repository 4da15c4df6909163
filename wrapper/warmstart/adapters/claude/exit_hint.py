"""Claude Code's exit hint drops all flags, the user's too, if the value of one needs quoting (2.1.358)."""

import os

from warmstart.system import files


def without_spaces(path: str) -> str:
    """Another way to the same file, through a link in the cache folder. macOS's data folder has a space."""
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
