"""Reads the words of `agent [OPTIONS] [CLI] [ARGS]`. Not with click, since all after our options is the CLI's."""

import difflib

from warmstart import adapters
from warmstart.errors import UsageError
from warmstart.home import Home
from warmstart.launcher.request import Request
from warmstart.text.suggestions import unknown

SWITCHES = ("--go", "--dry-run", "--json")
WITH_NAME = ("--resume", "--new")
OPTIONS = ("--mode", *WITH_NAME, *SWITCHES)


def parse(home: Home, words: list[str]) -> Request:
    """Our options, then a CLI's name, then its arguments. Each of the three may be missing."""
    request, rest = Request(), list(words)
    while rest and rest[0].partition("=")[0] in OPTIONS:
        _take_option(home, request, rest)
    if request.resume is not None and request.new is not None:
        raise UsageError("--resume continues a workstream and --new starts one", "Give only one of them.")
    if request.json and not request.dry_run:
        raise UsageError("--json describes a launch, so it needs --dry-run", "A CLI's own flags go after its name.")
    if rest and rest[0] in adapters.names():
        request.cli = rest.pop(0)
    elif rest[:1] == ["--"]:
        del rest[0]
    elif rest:
        _refuse_typo(rest[0])
    request.args = rest
    return request


def _take_option(home: Home, request: Request, rest: list[str]) -> None:
    option, equals, value = rest.pop(0).partition("=")
    if option in SWITCHES:
        if equals:
            raise UsageError(f"{option} takes no value")
        setattr(request, option[2:].replace("-", "_"), True)
        return
    if not equals and rest and not rest[0].startswith("-") and (option == "--mode" or not _is_cli(home, rest[0])):
        value = rest.pop(0)
    if option == "--mode" and not value:
        raise UsageError("--mode needs a value", "For example: agent --mode review")
    setattr(request, option[2:], value)


def _is_cli(home: Home, word: str) -> bool:
    """A workstream may have the name of a CLI that is not installed."""
    return word in adapters.names() and word in adapters.offered(home)


def _refuse_typo(word: str) -> None:
    """Passed on, a slip would reach the model as a prompt, or the CLI as a flag that it does not know."""
    name = word.partition("=")[0]
    what, choices = ("option", list(OPTIONS)) if word.startswith("-") else ("CLI", adapters.names())
    if name != "--model" and difflib.get_close_matches(name[:40].lower(), choices, cutoff=0.8):
        raise UsageError(str(unknown(what, name, choices)), "To pass it to the CLI, put it after the CLI's name.")
