"""Adds our lines to the shells' start-up files, so that taking them out restores each file byte for byte."""

import os
import re
import shlex
from pathlib import Path

from warmstart.home import Home
from warmstart.install.shims import fish_word, shell_folder
from warmstart.system import documents

BEGIN, END = "# >>> warmstart >>>", "# <<< warmstart <<<"
# The block owns the newline before it, so a file that lacked a final one lacks it again afterwards.
BLOCK = re.compile(rf"\n?{BEGIN}\r?\n[^\n]*\n{END}(?:\r?\n)?".encode())


def wanted() -> list[Path]:
    """The files of the user's shell, and of any other shell that they have configured."""
    home, shell = Path.home(), os.path.basename(os.environ.get("SHELL", ""))
    zsh = Path(os.environ.get("ZDOTDIR") or home)
    fish = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "fish")
    # Bash reads only the first of these that exists, so making .bash_profile would hide the user's .profile.
    login = next(
        (path for name in (".bash_profile", ".bash_login") if (path := home / name).exists()), home / ".profile"
    )
    paths = []
    if shell not in ("zsh", "fish") or (home / ".bashrc").exists():
        paths += [home / ".bashrc", login]
    if shell == "zsh" or (zsh / ".zshrc").exists():
        paths += [zsh / ".zshrc", zsh / ".zprofile"]
    if shell == "fish" or fish.is_dir():
        paths.append(fish / "conf.d/warmstart.fish")
    return paths


def line_for(home: Home, path: Path) -> str:
    if path.suffix == ".fish":
        script = fish_word(f"{shell_folder(home)}/env.fish")
        return f"if test -f {script}; source {script}; end"
    script = shlex.quote(f"{shell_folder(home)}/env.sh")
    return f"if [ -f {script} ]; then . {script}; fi"


def add(home: Home, path: Path) -> bool:
    """Whether the file had to change. Raises OSError if it cannot be written."""
    block = os.fsencode(f"\n{BEGIN}\n{line_for(home, path)}\n{END}\n")
    before = path.read_bytes() if path.exists() else b""
    after = BLOCK.sub(lambda _: block, before) if BLOCK.search(before) else before + block
    target = Path(os.path.realpath(path))
    created = [str(new) for new in (target, *target.parents) if not new.exists()]
    touched = _touched(home)
    documents.write(_manifest(home), {"files": touched | {str(path): touched.get(str(path)) or created}})
    if after != before:
        _rewrite(target, after)
    return after != before


def known(home: Home) -> list[Path]:
    return list(dict.fromkeys([*map(Path, _touched(home)), *wanted()]))


def remove(home: Home, path: Path) -> bool:
    """Whether the file had to change."""
    before = path.read_bytes() if path.exists() else b""
    # Where the user has added lines after ours, and none ends before it, two of theirs must not run together.
    after = BLOCK.sub(lambda m: b"\n" * (m.end() < len(before) and before[: m.start()][-1:] not in b"\n"), before)
    touched = _touched(home)
    created = touched.pop(str(path), [])
    if after == before:
        return False
    if after or not created:
        _rewrite(Path(os.path.realpath(path)), after)
    else:
        os.unlink(created[0])
        for folder in created[1:]:
            if os.path.isdir(folder) and not os.listdir(folder):
                os.rmdir(folder)
    documents.write(_manifest(home), {"files": touched})
    return True


def _manifest(home: Home) -> str:
    return f"{home.data}/startup-files.json"


def _touched(home: Home) -> dict[str, list[str]]:
    """Each file that has our lines, with the paths that we had to create for it."""
    return dict((documents.read(_manifest(home), {"files": dict}) or {"files": {}})["files"])


def _rewrite(target: Path, content: bytes) -> None:
    """In place, which keeps links, owner and mode; and never emptied first, so a full disk cannot wipe the file."""
    if target.exists() and not target.stat().st_mode & 0o222:
        raise PermissionError(13, "Read-only file", str(target))  # Root could write it, but the user said not to.
    target.parent.mkdir(parents=True, exist_ok=True)
    with open(os.open(target, os.O_WRONLY | os.O_CREAT, 0o644), "wb") as file:
        file.write(content)
        file.truncate()
