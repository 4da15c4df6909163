"""Lines that background work leaves for the user. The next exit or launch on a terminal shows them."""

import os

from warmstart.launcher import files


def leave(project_folder: str, line: str) -> None:
    files.write_bytes(f"{project_folder}/notices/{files.new_id()}.txt", line.encode(errors="replace"))


def take(project_folder: str) -> list[str]:
    """Each is given once. Without a terminal to show them on, they wait."""
    lines = []
    folder = f"{project_folder}/notices"
    for stem in files.stems(folder, ".txt") if os.isatty(2) else []:
        try:
            with open(f"{folder}/{stem}.txt", "rb") as file:
                lines.append(file.read().decode(errors="replace"))
            os.unlink(f"{folder}/{stem}.txt")
        except OSError:
            pass  # Another terminal took it, or the store is read-only.
    return lines
