"""Private files that are replaced whole or not at all, and quick looks at other files."""

from __future__ import annotations

import os
import stat

from warmstart.errors import WarmstartError

FORMAT = 3
UNFINISHED = ".unfinished"
MAX_TEXT_BYTES = 1 << 20
_LARGE_PRIME = (1 << 127) - 1


def new_id() -> str:
    return os.urandom(8).hex()


def is_id(text: str) -> bool:
    return len(text) == 16 and not text.strip("0123456789abcdef")


def checksum(data: bytes) -> str:
    """Tells texts apart without `hashlib`, which is slow to import. It is no defence against a forger."""
    return f"{int.from_bytes(b'1' + data) * 3**79 % _LARGE_PRIME:x}"


def write_bytes(path: str, data: bytes, durable: bool = True, mode: int = 0o600) -> None:
    """`durable` is for what cannot be rebuilt after a power cut."""
    folder = os.path.dirname(path)
    make_folder(folder)
    temporary = f"{path}.{new_id()}{UNFINISHED}"
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(temporary, path)
    except OSError as error:
        remove(temporary)
        error.filename = path
        raise
    if durable:
        sync(folder)


def sync(path: str) -> None:
    fd = os.open(path, os.O_RDONLY)
    try:
        os.fsync(fd)
    finally:
        os.close(fd)


def make_folder(path: str) -> None:
    """`os.makedirs` would give the private mode to the last folder only."""
    if not os.path.isdir(path):
        make_folder(os.path.dirname(path))
        try:
            os.mkdir(path, 0o700)
        except FileExistsError:
            if not os.path.isdir(path):
                raise


def remove(path: str) -> None:
    try:
        os.unlink(path)
    except FileNotFoundError:
        pass


def stamp(path: str) -> int:
    """A number that changes when the file does. 0 if it is missing, or out of reach."""
    try:
        state = os.stat(path)
    except OSError:
        return 0
    return state.st_mtime_ns + state.st_size


def stems(folder: str, suffix: str = "") -> list[str]:
    """The sorted names in `folder` that end in `suffix`, without it."""
    try:
        return sorted(name.removesuffix(suffix) for name in os.listdir(folder) if name.endswith(suffix))
    except FileNotFoundError:
        return []


def read_small(path: str) -> bytes:
    """A text file that a person wrote. Anything else is refused."""
    # Without O_NONBLOCK, opening a named pipe would wait for a writer.
    with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as file:
        if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            raise WarmstartError(f"{path} is not a regular file", "Replace it with a text file.")
        data = file.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise WarmstartError(f"{path} is larger than the limit of 1 MiB", "Shorten it.")
    return data


def remove_with_folders(paths: list[str]) -> None:
    """A folder goes only if that empties it, and never the one for briefings, which other launches write to."""
    for path in paths:
        try:
            remove(path)
            if not os.path.dirname(path).endswith("/briefings"):
                os.rmdir(os.path.dirname(path))
        except OSError:
            pass


def working_directory() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        raise WarmstartError("the working directory has been deleted", "Change to one that exists.") from None
