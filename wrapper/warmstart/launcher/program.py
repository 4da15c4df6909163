"""The real program behind a shim."""

from __future__ import annotations

import os
import time

from warmstart.launcher import files
from warmstart.launcher.terminal import signals
from warmstart.messages import say

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

NOT_RUNNABLE = 126
NOT_FOUND = 127
# shims/cli.sh breaks loops between shims by this variable.
LAST_SHIM_PID = "WARMSTART_SHIM_PID"
HELP_TIMEOUT = 5.0
HELP_LIFE = 3600
SCRIPT_BYTES = 8192
# A file of this name marks a folder of our shims.
SHIM_FOLDER_MARK = ".warmstart-shims"


def find(name: str) -> str:
    """The first such program on PATH that is no shim of ours, as shims/cli.sh finds it. Empty if there is none."""
    for folder in os.environ.get("PATH", "").split(os.pathsep):
        path = os.path.abspath(os.path.join(folder, name))
        if os.path.isfile(path) and os.access(path, os.X_OK) and not is_shim(path):
            return path
    return ""


def is_shim(path: str) -> bool:
    return os.path.exists(os.path.join(os.path.dirname(os.path.realpath(path)), SHIM_FOLDER_MARK))


class Program:
    def __init__(self, name: str, path: str, cache_folder: str) -> None:
        self.name = name
        self.path = path
        self.cache_folder = cache_folder
        self.model = ""
        """The model for a summary. If it is empty, a summary module's `ask` chooses a model and records it here."""

    def is_one_version(self) -> bool:
        """Whether this file changes when the CLI is upgraded. A version manager's dispatcher does not."""
        real = os.path.realpath(self.path)
        if not (os.path.basename(real).startswith(self.name) and os.access(self.path, os.R_OK)):
            return False
        with open(real, "rb") as file:
            return real.endswith(".js") or file.read(2) != b"#!"

    def is_from(self, *packages: str) -> bool:
        """Whether it lies in one of these npm packages, or is a script that starts one, as pnpm writes."""
        folders = [f"/{package}/" for package in packages]
        if any(folder in os.path.realpath(self.path) for folder in folders):
            return True
        try:
            with open(self.path, "rb") as file:
                start = file.read(SCRIPT_BYTES)
        except OSError:
            return False
        return start.startswith(b"#!") and any(folder.encode() in start for folder in folders)

    def help(self) -> str:
        """The output of `--help`, or an empty text if that fails. It is cached until the program's file changes."""
        if not os.path.isfile(self.path):
            return ""
        kept = files.read_small(self._help_path()) if os.path.isfile(self._help_path()) else b""
        if kept.startswith(self._identity()):
            return kept.removeprefix(self._identity()).decode(errors="replace")
        return self._ask_for_help()

    def renew_help(self, after: float = HELP_LIFE) -> None:
        """A dispatcher may lead to another version by now. This is slow, so no launch waits for it."""
        path = self._help_path()
        if (
            self.path
            and os.path.isfile(path)
            and time.time() - os.path.getmtime(path) > after
            and not self.is_one_version()
        ):
            self._ask_for_help()

    def has_subcommand(self, word: str) -> bool:
        """Whether the help lists this word as a subcommand.

        Another version of the CLI may have subcommands that we do not know, and adding our flags to one could make
        the CLI take it for a prompt.
        """
        if not (word.isascii() and word.islower() and word.replace("-", "").isalnum()):
            return False
        section = self.help().partition("Commands:\n")[2].partition("\n\n")[0]
        for line in section.splitlines():
            if line.startswith("  ") and line[2:3].strip():  # A deeper line continues a description.
                aliases = line.partition("[aliases:")[2].strip(" ]").split(", ")
                if word in (*line.split()[0].split("|"), *aliases):
                    return True
        return False

    def _help_path(self) -> str:
        return f"{self.cache_folder}/{self.name}-help.txt"

    def _identity(self) -> bytes:
        status = os.stat(self.path)
        return os.fsencode(f"{os.path.realpath(self.path)} {status.st_ino} {status.st_size} {status.st_ctime_ns}\n")

    def _ask_for_help(self) -> str:
        from warmstart.system.subprocesses import output_of

        text = output_of([self.path, "--help"], HELP_TIMEOUT)
        if text is not None:
            try:
                kept = self._identity() + text.encode()[: files.MAX_TEXT_BYTES // 2]
                files.write_bytes(self._help_path(), kept, durable=False)
            except OSError:
                pass  # It is asked again next time.
        return text or ""


def become(real: str, args: list[str], extra: dict[str, str], plain_args: list[str] | None = None) -> NoReturn:
    """Replaces this process. `extra` joins its environment, and `plain_args` are for when `args` are too long."""
    signals.undo_python_defaults()
    env = {**os.environ, **extra}
    if LAST_SHIM_PID in env:
        env[LAST_SHIM_PID] = str(os.getpid())
    try:
        os.execve(real, [real, *args], env)
    except OSError as error:
        import errno

        if error.errno == errno.E2BIG and plain_args is not None:
            say("the arguments are too long to add a briefing; starting without a handoff.")
            become(real, plain_args, extra)
        if error.errno == errno.ENOEXEC:  # A script without "#!", which a shell would run itself.
            become("/bin/sh", [real, *args], extra)
        os.write(2, os.fsencode(f"{real}: {error.strerror}\n"))
        os._exit(NOT_FOUND if error.errno == errno.ENOENT else NOT_RUNNABLE)
