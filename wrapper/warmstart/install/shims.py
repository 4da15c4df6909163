"""Writes the shims from the templates in `shims/`."""

import encodings
import os
import re
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

from warmstart import adapters
from warmstart.adapters.hooks import hook_of
from warmstart.briefing import modes
from warmstart.capture import apps
from warmstart.errors import WarmstartError
from warmstart.home import PACKAGE, Home
from warmstart.launcher import files, program

OWNERSHIP = "# Written by `warmstart setup`, which will overwrite any change."
AGENT = "agent"
SHELL_FILES = ("env.sh", "interactive.bash", "interactive.zsh", "env.fish")


def shell_folder(home: Home) -> str:
    return f"{home.data}/shell"


def foreign_agent() -> str:
    """Cursor's CLI is also called `agent`."""
    return program.find(AGENT)


def has_agent(home: Home) -> bool:
    return _is_ours(Path(home.bin, AGENT))


def write(home: Home, with_agent: bool) -> list[str]:
    """Returns the commands' names."""
    if os.pathsep in home.data:
        raise WarmstartError(f'{home.data} has a ":", so it cannot be on PATH', "Set WARMSTART_HOME to another folder.")
    commands = ["warmstart", AGENT] if with_agent else ["warmstart"]
    offered = adapters.offered(home)
    scripts = {name: _script(home, "agent.sh", NAME=name) for name in commands}
    for cli in adapters.names():
        adapter = adapters.load(cli)
        for mode in ("", *modes.personal(home)) if cli in offered else ():
            script = _script(home, "cli.sh", CLI=cli, MODE=mode, INSTALL_HINT=adapter.install_hint)
            scripts[f"{cli}-{mode}" if mode else cli] = script
        if adapter.hook:
            for path, text in hook_of(cli).files(home.integration(cli), _script(home, "hook.sh", CLI=cli)).items():
                _put(path, text)
    for path in (f"{home.bin}/{name}" for name in scripts):
        if os.path.lexists(path) and not _is_ours(Path(path)):
            raise WarmstartError(f"{path} was not written by warmstart, so it is left alone", "Move it, and try again.")
    _put(f"{home.bin}/{program.SHIM_FOLDER_MARK}", "\n")
    for name, script in scripts.items():
        _put(f"{home.bin}/{name}", script, 0o700)
    for stale in Path(home.bin).iterdir():
        if stale.name not in scripts and _is_ours(stale):
            stale.unlink()
    for name in SHELL_FILES:
        _put(
            f"{shell_folder(home)}/{name}",
            _fill(name, BIN=home.bin, SHELL_FOLDER=shell_folder(home), COMMANDS=commands),
        )
    return list(scripts)


def remove(home: Home) -> None:
    for path in Path(home.bin).glob("*"):
        if _is_ours(path):
            path.unlink()
    # WARMSTART_HOME can be any folder, so only our own names in it go.
    for folder in (*map(home.integration, adapters.names()), f"{home.cache}/plans"):
        shutil.rmtree(folder, ignore_errors=True)
    cached = ["swept", *(f"{cli}-help.txt" for cli in adapters.names())]
    paths = [
        f"{home.bin}/{program.SHIM_FOLDER_MARK}",
        apps.setup_mark(home),
        *(f"{home.cache}/{name}" for name in cached),
    ]
    files.remove_with_folders(paths + [f"{shell_folder(home)}/{name}" for name in SHELL_FILES])


def fish_word(word: str) -> str:
    return "'" + word.replace("\\", "\\\\").replace("'", "\\'") + "'"


def _is_ours(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return OWNERSHIP.encode() in file.read(200)


def _put(path: str, text: str, mode: int = 0o600) -> None:
    files.write_bytes(path, os.fsencode(text), mode=mode)


def _script(home: Home, template: str, **values: str) -> str:
    # dash would drop exported functions from the CLI's environment. With -p, bash passes them on and runs none of
    # the user's start-up code.
    interpreter = "/bin/bash -p" if os.access("/bin/bash", os.X_OK) else "/bin/sh"
    python = _fill(
        "python.sh",
        PYTHON=sys.executable,
        REAL_PYTHON=os.path.realpath(sys.executable),
        BOOT=f"{PACKAGE}/boot.py",
        LANDMARKS=_landmarks(),
        MARK=f"{home.bin}/{program.SHIM_FOLDER_MARK}",
        IMPORT_PATH=os.pathsep.join(_import_path()),
        DATA=home.data,
        CONFIG=home.config,
    )
    return f"#!{interpreter}\n{OWNERSHIP}\n{python}\n{_fill(template, BIN=home.bin, **values)}"


def _fill(template: str, **values: str | list[str]) -> str:
    quote = fish_word if template.endswith(".fish") else shlex.quote
    words = {key: [value] if isinstance(value, str) else value for key, value in values.items()}
    text = Path(PACKAGE, "shims", template).read_text(encoding="utf-8")
    return re.sub(r"@([A-Z_]+)@", lambda match: " ".join(map(quote, words[match[1]])), text)


def _landmarks() -> list[str]:
    """Files without which this Python cannot start."""
    library = f"{sysconfig.get_config_var('LIBDIR')}/{sysconfig.get_config_var('INSTSONAME')}"
    candidates = [encodings.__file__, f"{sys.prefix}/pyvenv.cfg", library]
    return [path for path in candidates if os.path.isfile(path) and not path.endswith(".a")]


def _import_path() -> list[str]:
    """The shims skip `site`, which takes a quarter of Python's start, so they name the folders that it would add."""
    installed = [path for path in sys.path if os.path.basename(path) in ("site-packages", "dist-packages")]
    return list(dict.fromkeys([os.path.dirname(PACKAGE), *installed]))
