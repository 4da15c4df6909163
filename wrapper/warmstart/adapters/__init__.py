"""All that we know about each CLI. A package here that has an `adapter.py` is a CLI, named as its command is."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

    from warmstart.adapters.contract import Adapter

DEFAULT = "claude"


def names() -> list[str]:
    folder = os.path.dirname(__file__)
    return sorted(name for name in os.listdir(folder) if os.path.isfile(f"{folder}/{name}/adapter.py"))


def offered() -> list[str]:
    """The CLIs that get a shim: all but the optional ones that are not installed."""
    from warmstart.adapters.program import find

    return [name for name in names() if not load(name).is_optional or find(name)]


def part(name: str, module: str) -> ModuleType:
    """One module of a CLI's package, imported only when needed: `reader` is too heavy for a launch."""
    path = f"{__name__}.{name}.{module}"
    __import__(path)  # Importing `importlib` would slow a launch.
    return sys.modules[path]


def load(name: str) -> Adapter:
    adapter: Adapter = part(name, "adapter").ADAPTER
    return adapter


def declared_by_all(attribute: str, cache_folder: str) -> list[str]:
    """Every adapter's values for a tuple such as `instruction_files`. Cached, since importing them all is slow."""
    from warmstart.system import cache, files

    def gather() -> list[str]:
        return [value for name in names() for value in getattr(load(name), attribute)]

    if not os.path.isdir(os.path.dirname(cache_folder)):  # Before setup, `extract` must create no data folder.
        return gather()
    stamps = [files.stamp(f"{os.path.dirname(__file__)}/{name}/adapter.py") for name in names()]
    return cache.remembered(f"{cache_folder}/{attribute}", repr(stamps), gather)
