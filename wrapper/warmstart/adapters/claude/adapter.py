"""Launching Claude Code."""

from __future__ import annotations

import os

from warmstart.adapters.arguments import Arguments
from warmstart.adapters.claude import flags, hook, locate
from warmstart.adapters.claude.exit_hint import without_spaces
from warmstart.adapters.contract import Adapter, CommandLine, Invocation
from warmstart.handoff.markers import FILE_SUFFIX, without_briefing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from warmstart.adapters.contract import Injection, ProcessWatch
    from warmstart.adapters.program import Program

OWN_FILE_LINE = "Also follow the instructions in this file: "


class Claude(Adapter):
    name = "claude"
    title = "Claude Code"
    install_hint = "npm install -g @anthropic-ai/claude-code"
    # Not CLAUDECODE, which the editor extensions also set in the person's own terminals.
    session_variables = ("CLAUDE_CODE_CHILD_SESSION",)
    instruction_files = ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md")
    has_hook = can_ask = True

    logs_folder = staticmethod(locate.logs_folder)
    transcripts = staticmethod(locate.transcripts)
    past_transcripts = staticmethod(locate.past_transcripts)
    install = staticmethod(hook.plugin_files)
    read_hook = staticmethod(hook.read)
    answer_hook = staticmethod(hook.answer)
    read_access = staticmethod(hook.read_access)
    answer_access = staticmethod(hook.answer_access)

    def classify(self, args: list[str], program: Program) -> Invocation:
        parsed = Arguments(args, flags.ARITIES)
        scripted = bool(parsed.named("-p", "--print"))
        words = [] if scripted else parsed.bare_words()[: 1 if parsed.is_certain else None]
        if parsed.named(*flags.NO_SESSION_HERE) or any(word in flags.SUBCOMMANDS for word in words):
            return Invocation("other")
        if words and program.has_subcommand(words[0]):
            return Invocation("other")
        is_slash_command = any(args[index].startswith(("/", "!")) for index in parsed.positionals[:1])
        worktree = locate.worktree_named(parsed.last_value(*flags.WORKTREE))
        return Invocation(
            "scripted" if scripted else "session",
            resumes=bool(parsed.named(*flags.RESUMING)),
            has_prompt=bool(parsed.positionals),
            takes_message=parsed.is_certain and not is_slash_command,
            directory=worktree,
            new_worktree=bool(parsed.named(*flags.WORKTREE)) and not worktree,
        )

    def inject(self, args: list[str], program: Program, injection: Injection) -> CommandLine:
        parsed = Arguments(args, flags.ARITIES)
        words, ours = list(args), [flags.APPEND_FILE, without_spaces(injection.file)]
        if injection.message and parsed.positionals:
            words[parsed.positionals[0]] = injection.joined(args[parsed.positionals[0]])
        # Of two such flags the last wins, and Remote Control refuses one of each kind, so all is joined in one file.
        # Ours takes the place of theirs, which may be what ends another flag's list of values.
        theirs = [option for option in parsed.named(flags.APPEND_FILE, flags.APPEND_TEXT) if option.value is not None]
        for option in reversed(theirs):
            words[option.start : option.end] = ours
        if injection.message and not parsed.positionals:
            words.insert(0, injection.message)  # First, where no flag can swallow it.
        own_file = _own_file(parsed.last_value(flags.APPEND_FILE))
        parts = [injection.system, _file_text(own_file), parsed.last_value(flags.APPEND_TEXT)]
        env = {} if parsed.named(*flags.NO_HOOKS) else hook.environment(injection.integration)
        command = CommandLine(words if theirs else ours + words, env, "\n\n".join(filter(None, parts)) + "\n")
        if own_file:
            command.leftover = OWN_FILE_LINE + os.path.abspath(own_file)
        return command

    def watcher(self, pid: int) -> ProcessWatch:
        from warmstart.adapters.claude.live_session import LiveSession

        return LiveSession(pid)


def _own_file(path: str) -> str:
    """The exit hint repeats our flag, so the file may be an earlier one of ours, which names the user's."""
    if path.endswith(FILE_SUFFIX) and (text := _file_text(path)).startswith(OWN_FILE_LINE):
        return text.removeprefix(OWN_FILE_LINE).removesuffix("\n")
    return path


def _file_text(path: str) -> str:
    """Of a file of ours, only the user's part carries over."""
    is_ours = path.endswith(FILE_SUFFIX)
    if not path or (is_ours and not os.path.exists(path)):
        return ""
    with open(path, encoding="utf-8", errors="surrogateescape") as file:
        return without_briefing(file.read()) if is_ours else file.read()


ADAPTER = Claude()
