"""Regular expressions that are compiled at their first use. Compiling all of ours takes 50 ms, and most go unused."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, cast


class _Deferred:
    def __init__(self, source: str, flags: int) -> None:
        self._source = source
        self._flags = flags

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self._source, self._flags)

    def __getattr__(self, name: str) -> Any:
        """Called once for each method, which is then an attribute of its own."""
        value = getattr(self.compiled, name)
        setattr(self, name, value)
        return value


_known: list[_Deferred] = []


def deferred(source: str, flags: int = 0) -> re.Pattern[str]:
    _known.append(_Deferred(source, flags))
    return cast("re.Pattern[str]", _known[-1])


def compile_each() -> Iterator[re.Pattern[str]]:
    """Those of the modules that are imported."""
    return (pattern.compiled for pattern in _known)
