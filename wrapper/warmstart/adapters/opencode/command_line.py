"""Reads OpenCode's arguments, and adds the briefing through a config layer of one launch."""

from __future__ import annotations

import os

from warmstart.adapters.arguments import Arguments
from warmstart.adapters.contract import CommandLine, Injection, Invocation
from warmstart.adapters.opencode import config, flags

UNBOUND = "OpenCode can load no plugin here and OPENCODE_CONFIG is set, so this session will need: agent import"


def classify(args: list[str]) -> Invocation:
    parsed = Arguments(args, flags.ARITIES)
    words = parsed.bare_words()
    first_word = words[0] if words else ""
    resumes = bool(parsed.named(*flags.RESUMING))
    is_scripted = first_word == flags.SCRIPTED
    if is_scripted:
        directory = parsed.last_value("--dir")
        has_prompt = len(parsed.positionals) > 1
        takes_message = not parsed.named("--command")
    else:
        directory = first_word
        has_prompt = bool(parsed.named("--prompt"))
        takes_message = not resumes  # The TUI drops --prompt when it resumes (1.19.5).
    # A word that names no directory is a subcommand that we do not know, or a mistake.
    is_unknown = not parsed.is_certain or directory in flags.SUBCOMMANDS or not os.path.isdir(directory or ".")
    if parsed.named(*flags.NO_SESSION_HERE) or is_unknown:
        return Invocation("other")
    return Invocation(
        "scripted" if is_scripted else "session",
        resumes=resumes,
        has_prompt=has_prompt,
        takes_message=takes_message,
        directory=directory,
        session="" if parsed.named("--fork") else parsed.last_value(*flags.SESSION),
    )


def inject(args: list[str], injection: Injection) -> CommandLine:
    parsed = Arguments(args, flags.ARITIES)
    invocation = classify(args)
    words = _with_message(parsed, invocation, injection) if injection.message else list(args)
    has_plugin = not parsed.named("--pure") and config.loads_plugins_at_once(invocation.directory or ".")
    layer = {"instructions": [injection.file]}
    if has_plugin:
        layer["plugin"] = [_as_url(f"{injection.integration}/plugin.js")]
    if config.has_own_file():  # The variable for a file is taken, so the layer goes into the one for content.
        return CommandLine(words, config.with_content(layer), injection.system, warning="" if has_plugin else UNBOUND)
    path = injection.file.removesuffix(".md") + ".json"
    files = {path: config.as_text({"$schema": config.SCHEMA, **layer})}
    return CommandLine(words, {config.FILE: path}, injection.system, files=files)


def _with_message(parsed: Arguments, invocation: Invocation, injection: Injection) -> list[str]:
    """The arguments, with our message put before the user's prompt."""
    words = list(parsed.args)
    if invocation.kind == "scripted" and invocation.has_prompt:
        words[parsed.positionals[1]] = injection.joined(words[parsed.positionals[1]])
    elif invocation.kind == "scripted":
        words.insert(parsed.positionals[0] + 1, injection.message)
    elif prompt_options := parsed.named("--prompt"):
        last = prompt_options[-1]
        words[last.start : last.end] = [f"--prompt={injection.joined(last.value or '')}"]
    else:
        words.insert(0, f"--prompt={injection.message}")
    return words


def _as_url(path: str) -> str:
    """Percent-encoded here, since importing `urllib` or `pathlib` would slow a launch."""
    url = "file://"
    for byte in os.fsencode(path):
        if ord("-") <= byte <= ord("z") and byte not in b"?\\":
            url += chr(byte)
        else:
            url += f"%{byte:02x}"
    return url
