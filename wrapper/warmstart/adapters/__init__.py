"""All that we know about each CLI. A package here that has a `spec.py` is a CLI, named as its command is.

A launch imports this file and one spec, so both follow the launcher's rules for imports.
"""

from __future__ import annotations

import os
import sys

from warmstart.launcher.program import Program, find

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

    from warmstart.home import Home
    from warmstart.launcher.spec import Spec

DEFAULT = "claude"
_FOLDER = os.path.dirname(__file__)


def names() -> list[str]:
    return sorted(name for name in os.listdir(_FOLDER) if has_part(name, "spec"))


def installed(home: Home, name: str) -> Program | None:
    """None if the name is not on PATH, or is an unrelated program's there."""
    program = Program(name, find(name), home.cache)
    return program if program.path and load(name).for_program(program) else None


def offered(home: Home) -> list[str]:
    """The CLIs that get a shim: all but the optional ones that are not installed."""
    return [name for name in names() if not load(name).is_optional or installed(home, name)]


def has_part(name: str, module: str) -> bool:
    return os.path.isfile(f"{_FOLDER}/{name}/{module}.py")


def part(name: str, module: str) -> ModuleType:
    """One module of a CLI's package, imported only when it is needed."""
    path = f"{__name__}.{name}.{module}"
    __import__(path)
    return sys.modules[path]


def load(name: str) -> Spec:
    spec: Spec = part(name, "spec").SPEC
    return spec


def session_variables() -> list[str]:
    return [variable for name in names() for variable in load(name).session_variables]


def instruction_files(root: str) -> list[str]:
    """Where any CLI would look for a project's instructions."""
    return [f"{root}/{name}" for cli in names() for name in load(cli).instruction_files]
