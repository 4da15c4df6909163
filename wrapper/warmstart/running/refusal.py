"""Notices that a CLI would not start with something that we added, so that it can be started without that."""

import copy
import glob
import os
import re

from warmstart.home import Home
from warmstart.launcher import files, journal, ways
from warmstart.launcher.request import Request
from warmstart.launcher.spec import CommandLine
from warmstart.launcher.start import Start
from warmstart.messages import say

_CONTROLS = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
# A help text lists every flag, whichever was wrong.
_HELP_LINE = re.compile(r"(?m)^[ \t]+-.*")
_NAME = re.compile(r"-*([A-Za-z][\w-]{3,})(?:[.=]|\Z)")


def judge(home: Home, request: Request, start: Start, output: bytes | None) -> bool:
    """Whether to start again. `output` is given if the CLI failed before the user had entered anything."""
    said = _HELP_LINE.sub("", _CONTROLS.sub("", (output or b"").decode(errors="replace")))
    named = _named_in(said, _added(home, request, start.command))
    if not named or _has_begun(start):
        # If it fails without our addition too, that was not the cause.
        if request.just_refused and request.is_refusal_lasting and output is None:
            _remember(home, request)
        return False
    way = _way_of(home, request, start, named)
    request.just_refused.append(way)
    if _named_in(said, _names(request.args)):
        request.is_refusal_lasting = False
    journal.note(start.journal, {"refused": True})
    say(f"{request.spec(home).title} refused our {way}, so it is started again without that.")
    return True


def _added(home: Home, request: Request, command: CommandLine) -> set[str]:
    """The words by which an error would name our additions: flags, settings, variables and the hook's folder."""
    words = [word for word in command.args if word not in request.args]
    names = _names(words) - _names(request.args)
    names.update(command.env)
    folder = home.integration(request.cli)
    if any(folder in text for text in (*words, *command.env.values(), *command.files.values())):
        names.add(folder)
    return names


def _names(words: list[str]) -> set[str]:
    """Those of flags, and of settings that are given as NAME=VALUE."""
    found = (_NAME.match(word) for word in words if word.startswith("-") or "=" in word)
    return {match[1] for match in found if match}


def _named_in(said: str, names: set[str]) -> set[str]:
    """A name counts as a whole word, and not as a part of somebody else's path."""
    folders = {name for name in names if name.startswith("/") and name in said}
    return folders | {name for name in names if re.search(rf"(?<![\w/])(?<!\w-){re.escape(name)}(?![\w/-])", said)}


def _way_of(home: Home, request: Request, start: Start, named: set[str]) -> str:
    """The first way that brings one of the `named` additions."""
    for way, field, nothing in (
        (ways.HOOK, "with_hook", False),
        (ways.SYSTEM, "system", ""),
        (ways.MESSAGE, "message", ""),
    ):
        injection = copy.copy(start.injection)
        setattr(injection, field, nothing)
        command = request.spec(home).inject(request.args, request.program(home), injection)
        if way not in request.refused(home) and named - _added(home, request, command):
            return way
    return ways.ANY


def _has_begun(start: Start) -> bool:
    """Whether it ran our hook or logged anything. These modules are slow to import, and most failures name nothing."""
    from warmstart.adapters.locating import locator
    from warmstart.adapters.transcripts import Reading, TranscriptError, identify
    from warmstart.capture.catch_up import revisions
    from warmstart.store import launches

    launch = launches.load(start.journal)
    if not launch or launch.values("process"):
        return True
    try:
        paths = list(revisions(launch))
        if launch.header.resumes:  # It writes to an older log, which nothing may have bound to this launch yet.
            past = locator(launch.header.cli).past_transcripts(launch.header.root)
            paths += [path for path in past if _last_written(path) >= int(start.at)]
        return any(event.at >= int(start.at) for path in paths for event in Reading(identify(path)))
    except TranscriptError:
        return True


def _last_written(address: str) -> float:
    """For a session in a database, that is when any of its files was."""
    path = address if os.path.isfile(address) else address.rpartition("#")[0]
    return max(map(os.path.getmtime, glob.glob(f"{glob.escape(path)}*")), default=0.0)


def _remember(home: Home, request: Request) -> None:
    text = "\n".join(dict.fromkeys(request.refused(home)))
    files.write_bytes(ways.refusals_path(home, request.spec(home)), os.fsencode(text), durable=False)
