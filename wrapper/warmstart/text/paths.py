"""Paths as a log has them. It can come from another system, so no file is touched."""

import ntpath
import posixpath
from types import ModuleType


def system_of(path: str) -> ModuleType:
    return ntpath if ntpath.splitdrive(path)[0] else posixpath


def absolute(path: str, cwd: str) -> str:
    system = system_of(cwd or path)
    return path if system.isabs(path) or ntpath.splitdrive(path)[0] else str(system.normpath(system.join(cwd, path)))
