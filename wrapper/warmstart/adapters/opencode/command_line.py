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
    is_scripted = words[:1] == [flags.SCRIPTED]
    directory = parsed.last_value("--dir") if is_scripted else "".join(words[:1])
    # The one positional is a directory, so any other word is a subcommand that we do not know, or a mistake.
    is_unknown = not parsed.is_certain or directory in flags.SUBCOMMANDS or not os.path.isdir(directory or ".")
    if parsed.named(*flags.NO_SESSION_HERE) or is_unknown:
        return Invocation("other")
    resumes = bool(parsed.named(*flags.RESUMING))
    return Invocation(
        "scripted" if is_scripted else "session",
        resumes=resumes,
        has_prompt=len(parsed.positionals) > 1 if is_scripted else bool(parsed.named("--prompt")),
        # The TUI drops --prompt when it resumes (1.19.5).
        takes_message=not parsed.named("--command") if is_scripted else not resumes,
        directory=directory,
        session="" if parsed.named("--fork") else parsed.last_value(*flags.SESSION),
    )


def inject(args: list[str], injection: Injection) -> CommandLine:
    parsed, invocation = Arguments(args, flags.ARITIES), classify(args)
    words = _with_message(parsed, invocation, injection) if injection.message else list(args)
    has_plugin = not parsed.named("--pure") and config.loads_plugins_at_once(invocation.directory or ".")
    layer = {"instructions": [injection.file]}
    if has_plugin:
        layer["plugin"] = [_as_url(f"{injection.integration}/plugin.js")]
    command = CommandLine(words, file_text=injection.system)
    if config.has_own_file():
        command.env = config.with_content(layer)
        command.warning = "" if has_plugin else UNBOUND
    else:
        path = injection.file.removesuffix(".md") + ".json"
        command.env, command.files = {config.FILE: path}, {path: config.as_text({"$schema": config.SCHEMA, **layer})}
    return command


def _with_message(parsed: Arguments, invocation: Invocation, injection: Injection) -> list[str]:
    words = list(parsed.args)
    if invocation.kind == "scripted" and invocation.has_prompt:
        words[parsed.positionals[1]] = injection.joined(words[parsed.positionals[1]])
    elif invocation.kind == "scripted":
        words.insert(parsed.positionals[0] + 1, injection.message)
    elif own := parsed.named("--prompt"):
        words[own[-1].start : own[-1].end] = [f"--prompt={injection.joined(own[-1].value or '')}"]
    else:
        words.insert(0, f"--prompt={injection.message}")
    return words


def _as_url(path: str) -> str:
    return "file://" + "".join(
        chr(byte) if 45 <= byte < 123 and byte not in b"?\\" else f"%{byte:02x}" for byte in os.fsencode(path)
    )
