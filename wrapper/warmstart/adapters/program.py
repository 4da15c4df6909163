"""The real program behind a shim."""

from __future__ import annotations

import os

from warmstart.system import cache

HELP_TIMEOUT = 5.0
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

    def help(self) -> str:
        """The output of `--help`, or an empty text if that fails. It is cached until the program's file changes."""
        if not self.is_one_version():
            return self._run_help() or ""
        status = os.stat(self.path)
        identity = f"{os.path.realpath(self.path)} {status.st_ino} {status.st_size} {status.st_ctime_ns}"
        return cache.remembered(f"{self.cache_folder}/{self.name}-help", identity, self._run_help) or ""

    def remember_help(self) -> None:
        """Caches the help at setup, so that the first launch need not wait for it."""
        if self.is_one_version():
            self.help()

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

    def _run_help(self) -> str | None:
        from warmstart.system.subprocesses import output_of

        return output_of([self.path, "--help"], HELP_TIMEOUT)
