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
    has_hook = True
    can_ask = True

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
        is_scripted = bool(parsed.named("-p", "--print"))
        words = [] if is_scripted else parsed.possible_subcommands()
        if parsed.named(*flags.NO_SESSION_HERE) or any(word in flags.SUBCOMMANDS for word in words):
            return Invocation("other")
        if words and program.has_subcommand(words[0]):
            return Invocation("other")
        prompt = args[parsed.positionals[0]] if parsed.positionals else ""
        worktree = locate.worktree_named(parsed.last_value(*flags.WORKTREE))
        return Invocation(
            "scripted" if is_scripted else "session",
            resumes=bool(parsed.named(*flags.RESUMING)),
            has_prompt=bool(parsed.positionals),
            # A slash command or a shell command works only at the very start of the prompt.
            takes_message=parsed.is_certain and not prompt.startswith(("/", "!")),
            directory=worktree,
            new_worktree=bool(parsed.named(*flags.WORKTREE)) and not worktree,
        )

    def inject(self, args: list[str], program: Program, injection: Injection) -> CommandLine:
        parsed = Arguments(args, flags.ARITIES)
        words = list(args)
        if injection.message and parsed.positionals:
            words[parsed.positionals[0]] = injection.joined(args[parsed.positionals[0]])
        # Claude Code takes only the last flag that appends to the system prompt, and Remote Control refuses a file
        # together with a text. So the user's instructions go into our file, and our flag replaces theirs. It stands
        # in the same place, since their flag may be what ends another flag's list of values.
        our_flag = [flags.APPEND_FILE, without_spaces(injection.file)]
        replaced = [option for option in parsed.named(flags.APPEND_FILE, flags.APPEND_TEXT) if option.value is not None]
        for option in reversed(replaced):
            words[option.start : option.end] = our_flag
        if injection.message and not parsed.positionals:
            words.insert(0, injection.message)  # Before the user's flags, so that none takes it as its value.
        if not replaced:
            words = our_flag + words
        users_file = _users_file(parsed.last_value(flags.APPEND_FILE))
        texts = [injection.system, _users_text(users_file), parsed.last_value(flags.APPEND_TEXT)]
        return CommandLine(
            words,
            env={} if parsed.named(*flags.NO_HOOKS) else hook.environment(injection.integration),
            file_text="\n\n".join(filter(None, texts)) + "\n",
            leftover=OWN_FILE_LINE + os.path.abspath(users_file) if users_file else "",
        )

    def watcher(self, pid: int) -> ProcessWatch:
        from warmstart.adapters.claude.live_session import LiveSession

        return LiveSession(pid)


def _users_file(path: str) -> str:
    """The user's own file of instructions, given the path on the command line.

    The resume command that Claude Code prints at exit repeats our flag. So the path may be that of an earlier
    launch's file, which then holds one line that names the user's.
    """
    if path.endswith(FILE_SUFFIX) and (text := _users_text(path)).startswith(OWN_FILE_LINE):
        return text.removeprefix(OWN_FILE_LINE).removesuffix("\n")
    return path


def _users_text(path: str) -> str:
    """The file's text. If an earlier launch wrote the file, that launch's briefing is left out."""
    is_ours = path.endswith(FILE_SUFFIX)
    if not path or (is_ours and not os.path.exists(path)):
        return ""
    with open(path, encoding="utf-8", errors="surrogateescape") as file:
        text = file.read()
    return without_briefing(text) if is_ours else text


ADAPTER = Claude()
