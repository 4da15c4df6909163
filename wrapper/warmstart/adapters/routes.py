"""Where a session's requests went: the flags, variables and settings that chose its provider, endpoint and account.

A summary is made only if all of them are still the same. Their values can be secrets, so only digests are kept.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, Protocol, TypeVar, cast

from msgspec import Struct
from msgspec.json import Decoder

from warmstart import adapters
from warmstart.adapters.jsonl.lines import Lines
from warmstart.adapters.jsonl.logfile import open_log
from warmstart.errors import WarmstartError, describe
from warmstart.launcher.arguments import Option
from warmstart.launcher.program import Program

T = TypeVar("T")

_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")


class Route(Struct, frozen=True, omit_defaults=True):
    flags: tuple[str, ...] = ()
    """The launch's flags that a summary must repeat."""
    digests: dict[str, str] = {}
    """A digest of each variable's or setting's value, by its name."""
    problem: str = ""
    """Why no summary can be sent the same way, if there is a reason."""


class Question(Struct, frozen=True):
    """One request to a CLI's model, without tools and without a transcript of its own."""

    instructions: str
    text: str
    schema: dict[str, Any]
    timeout: float
    directory: str
    """The CLI runs here, so that the project's settings hold."""
    flags: tuple[str, ...] = ()
    transcript: str = ""
    """The session whose provider and model are to be used, if any."""


class SummaryModule(Protocol):
    """What `adapters/NAME/summary.py` offers, where its adapter says `can_ask`. Each may raise WarmstartError."""

    def routing_flags(self, args: list[str]) -> list[str]:
        """The flags among `args` that bear on where requests go."""

    def routing_settings(self, directory: str, flags: tuple[str, ...]) -> dict[str, object]:
        """The variables and settings that bear on where requests go, each under a name that a person would know."""

    def ask(self, program: Program, question: Question) -> object:
        """The decoded JSON reply."""


def summary_module(cli: str) -> SummaryModule:
    return cast(SummaryModule, adapters.part(cli, "summary"))


def route_of(cli: str, args: list[str], directory: str, salt: str) -> Route:
    if not adapters.load(cli).can_ask:
        return Route()
    try:
        flags = tuple(summary_module(cli).routing_flags(args))
        return Route(flags, _digests(cli, directory, flags, salt))
    except (OSError, WarmstartError) as error:
        return Route(problem=describe(error))


def ensure_unchanged(route: Route, cli: str, directory: str, salt: str) -> None:
    """Raises WarmstartError unless a request would now go where the session's requests went."""
    if route.problem:
        raise WarmstartError(route.problem)
    if not os.path.isdir(directory):
        raise WarmstartError(f"its folder is gone, with any settings in it: {directory}")
    now = _digests(cli, directory, route.flags, salt)
    changed = sorted(name for name in {*now, *route.digests} if now.get(name) != route.digests.get(name))
    if changed:
        raise WarmstartError(f"since it began, this has changed: {', '.join(changed)}")


def variables(prefixes: tuple[str, ...] = (), suffixes: tuple[str, ...] = ()) -> dict[str, object]:
    """The environment variables whose names have one of these prefixes or suffixes, and those that name a proxy."""
    return {
        name: value
        for name, value in os.environ.items()
        if name.startswith(prefixes) or name.endswith(suffixes) or name.upper() in _PROXIES
    }


def picked(layers: Iterable[dict[str, Any]], keys: Iterable[str]) -> list[dict[str, Any]]:
    """Only those keys of each layer of settings. Layers that have none are left out."""
    wanted = set(keys)
    parts = ({key: value for key, value in layer.items() if key in wanted} for layer in layers)
    return list(filter(None, parts))


def as_word(option: Option) -> str:
    """An option with a long name, as one argument: `--name` or `--name=value`."""
    return option.name if option.value is None else f"{option.name}={option.value}"


def folders_above(directory: str) -> Iterator[str]:
    """The directory itself, and then each of its parents."""
    yield directory
    while directory != os.path.dirname(directory):
        directory = os.path.dirname(directory)
        yield directory


def logged(transcript: str, kind: type[T]) -> Iterator[T]:
    """A log's records, with only the fields that the type `kind` declares."""
    with open_log(transcript) as log:
        yield from chain.from_iterable(Lines(log, Decoder(kind)))


def _digests(cli: str, directory: str, flags: tuple[str, ...], salt: str) -> dict[str, str]:
    """A digest of each setting. It has 8 hex digits: too few to recover a value, and enough to show a change."""
    settings = summary_module(cli).routing_settings(directory, flags)
    return {
        name: hashlib.sha256(json.dumps([salt, value], sort_keys=True, default=str).encode()).hexdigest()[:8]
        for name, value in settings.items()
        if value
    }
