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
        self.name, self.path, self.cache_folder = name, path, cache_folder
        self.model = ""
        """The one that `ask` is to use. Where it is empty, `ask` may put in the CLI's small one."""

    def is_one_version(self) -> bool:
        """False for a version manager's dispatcher, which stays the same file while the CLI behind it changes."""
        real = os.path.realpath(self.path)
        if not (os.path.basename(real).startswith(self.name) and os.access(self.path, os.R_OK)):
            return False
        with open(real, "rb") as file:
            return real.endswith(".js") or file.read(2) != b"#!"

    def help(self) -> str:
        """Empty if it cannot be had. Asked once for each version, where versions can be told apart."""
        if not self.is_one_version():
            return self._ask() or ""
        status = os.stat(self.path)
        identity = f"{os.path.realpath(self.path)} {status.st_ino} {status.st_size} {status.st_ctime_ns}"
        return cache.remembered(f"{self.cache_folder}/{self.name}-help", identity, self._ask) or ""

    def remember_help(self) -> None:
        """At setup, so that the first launch need not wait for it."""
        if self.is_one_version():
            self.help()

    def has_subcommand(self, word: str) -> bool:
        """For subcommands that other versions have. A flag of ours could turn one into a prompt."""
        if not (word.isascii() and word.islower() and word.replace("-", "").isalnum()):
            return False
        for line in self.help().partition("Commands:\n")[2].partition("\n\n")[0].splitlines():
            if line.startswith("  ") and line[2:3].strip():
                aliases = line.partition("[aliases:")[2].strip(" ]").split(", ")
                if word in (*line.split()[0].split("|"), *aliases):
                    return True
        return False

    def _ask(self) -> str | None:
        from warmstart.system.subprocesses import output_of

        return output_of([self.path, "--help"], HELP_TIMEOUT)
