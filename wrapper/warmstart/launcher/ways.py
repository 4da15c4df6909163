"""The ways to give text that several CLIs share: as a first message, and in a file that a flag names."""

from __future__ import annotations

import os

from warmstart.launcher import files
from warmstart.launcher.journal import BRIEFING_SUFFIX

TYPE_CHECKING = False
if TYPE_CHECKING:
    from warmstart.home import Home
    from warmstart.launcher.arguments import Arguments
    from warmstart.launcher.spec import Spec

OWN_FILE_LINE = "Also follow the instructions in this file: "
# What a CLI can refuse. With ANY, nothing at all is added to its command line.
HOOK, SYSTEM, MESSAGE, ANY = "hook", "system prompt", "first message", "additions"


def refusals_path(home: Home, spec: Spec) -> str:
    """A user can have several folders of one CLI, each under its own policy."""
    return f"{home.data}/refused/{spec.name}/{files.checksum(os.fsencode(spec.logs_folder()))}"


def refused(home: Home, spec: Spec) -> list[str]:
    """The ways with which this CLI would not start."""
    path = refusals_path(home, spec)
    return files.read_small(path).decode(errors="replace").splitlines() if os.path.isfile(path) else []


def prompt_in(parsed: Arguments, prompt_flags: dict[str, str]) -> str | None:
    """The user's prompt, given as a word or with a flag."""
    if parsed.positionals:
        return parsed.args[parsed.positionals[0]]
    return parsed.last_value(*prompt_flags) if parsed.named(*prompt_flags) else None


def before_prompt(message: str, prompt: str | None) -> str:
    return f"{message}\n\n{prompt}" if prompt else message


def with_message(parsed: Arguments, message: str, prompt_flags: dict[str, str], message_flag: str) -> list[str]:
    """The arguments, with our message put before the user's prompt."""
    words = list(parsed.args)
    if not message:
        return words
    text = before_prompt(message, prompt_in(parsed, prompt_flags))
    if parsed.positionals:
        words[parsed.positionals[0]] = text
    elif options := parsed.named(*prompt_flags):
        last = options[-1]
        words[last.start : last.end] = [f"{prompt_flags[last.name]}={text}"]
    else:
        # Before the user's flags, so that none takes it as its value.
        words.insert(0, f"{message_flag}={text}" if message_flag else text)
    return words


class SystemFile:
    """A CLI takes only the last flag that adds to its system prompt, so the user's instructions go into our file."""

    def __init__(self, parsed: Arguments, file_flag: str, text_flag: str) -> None:
        self._parsed = parsed
        self._file_flag = file_flag
        self._text_flag = text_flag
        path = parsed.last_value(file_flag)
        self.has_earlier_briefing = path.endswith(BRIEFING_SUFFIX)
        """The resume command that a CLI prints at exit can repeat our flag, and so name an earlier launch's file."""
        if self.has_earlier_briefing and (text := _users_text(path)).startswith(OWN_FILE_LINE):
            path = text.removeprefix(OWN_FILE_LINE).removesuffix("\n")
        self._users_file = path
        self.leftover = OWN_FILE_LINE + os.path.abspath(path) if path else ""
        """What our file holds after the exit, so that such a command still leads to the user's file."""

    def args_with(self, path: str) -> list[str]:
        """Our flag stands where the user's stood, since theirs may be what ends another flag's list of values."""
        words = list(self._parsed.args)
        theirs = [option for option in self._parsed.named(self._file_flag, self._text_flag) if option.value is not None]
        for option in reversed(theirs):
            words[option.start : option.end] = [self._file_flag, path]
        return words if theirs else [self._file_flag, path, *words]

    def text_with(self, system: str) -> str:
        texts = [system, _users_text(self._users_file), self._parsed.last_value(self._text_flag)]
        return "\n\n".join(filter(None, texts)) + "\n"


def _users_text(path: str) -> str:
    """The file's text. If an earlier launch wrote the file, that launch's briefing is left out."""
    is_ours = path.endswith(BRIEFING_SUFFIX)
    if not path or (is_ours and not os.path.exists(path)):
        return ""
    with open(path, encoding="utf-8", errors="surrogateescape") as file:
        text = file.read()
    if not is_ours:
        return text
    from warmstart.handoff.markers import without_briefing

    return without_briefing(text)
