"""Launching Codex CLI."""

from __future__ import annotations

from warmstart.adapters import session_start
from warmstart.adapters.arguments import Arguments
from warmstart.adapters.codex import config, flags, hook, locate
from warmstart.adapters.contract import Adapter, CommandLine, Invocation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from warmstart.adapters.contract import HookCall, Injection, ProcessWatch
    from warmstart.adapters.program import Program

SUBCOMMANDS = (*flags.SCRIPTED, *flags.RESUMING, *flags.OTHER_SUBCOMMANDS)


class CodexArguments(Arguments):
    """Tells the subcommands, a session's id and the prompt apart."""

    def __init__(self, args: list[str]) -> None:
        super().__init__(args, flags.ARITIES)
        words = self.bare_words()
        if words[1:] and words[0] in flags.SCRIPTED and words[1] in flags.RESUMING:
            super().__init__(args, flags.ARITIES | flags.IN_SCRIPTED_RESUME)
        words = self.bare_words()
        # A subcommand also counts after a prompt.
        first = next((number for number, word in enumerate(words) if word in SUBCOMMANDS), None)
        self.subcommands = [] if first is None else [words[first]]
        rest = self.positionals if first is None else self.positionals[first + 1 :]
        self.scripted = any(word in flags.SCRIPTED for word in self.subcommands)
        if (
            self.scripted
            and rest
            and rest[0] < self.options_end
            and args[rest[0]] in (*flags.RESUMING, "review", "help")
        ):
            self.subcommands.append(args[rest[0]])
            rest = rest[1:]
        self.resumes = any(word in flags.RESUMING for word in self.subcommands)
        needs_id = self.resumes and not self.named("--last")
        self.opens_picker = needs_id and not rest
        self.session = args[rest[0]] if needs_id and rest else ""
        self.prompt = next(iter(rest[needs_id:]), None)


class Codex(Adapter):
    name = "codex"
    title = "Codex"
    install_hint = "npm install -g @openai/codex"
    session_variables = ("CODEX_THREAD_ID",)
    instruction_files = ("AGENTS.md", "AGENTS.override.md")
    briefs_by_hook = finishes_turns_after_quit = can_ask = True

    answer_hook = staticmethod(session_start.answer)
    hook_approval = staticmethod(hook.approval)
    logs_folder = staticmethod(config.codex_home)
    transcripts = staticmethod(locate.transcripts)
    is_copy = staticmethod(locate.is_copy)
    past_transcripts = staticmethod(locate.past_transcripts)

    def classify(self, args: list[str], program: Program) -> Invocation:
        parsed = CodexArguments(args)
        if parsed.named(*flags.NO_SESSION_HERE) or any(word in flags.OTHER_SUBCOMMANDS for word in parsed.subcommands):
            return Invocation("other")
        if not parsed.subcommands and any(map(program.has_subcommand, parsed.bare_words()[:1])):
            return Invocation("other")
        reads_stdin = parsed.prompt is not None and args[parsed.prompt] == "-"
        return Invocation(
            "scripted" if parsed.scripted else "session",
            resumes=parsed.resumes,
            has_prompt=parsed.prompt is not None,
            takes_message=parsed.is_certain and not parsed.opens_picker and not reads_stdin,
            directory=parsed.last_value(*flags.DIRECTORY),
            session=parsed.session if "resume" in parsed.subcommands else "",
            takes_system=not config.is_managed(),
            new_worktree=bool(parsed.named("--worktree")),
        )

    def inject(self, args: list[str], program: Program, injection: Injection) -> CommandLine:
        parsed = CodexArguments(args)
        words = list(args)
        if injection.message and parsed.prompt is not None:
            words[parsed.prompt] = injection.joined(args[parsed.prompt])
        elif injection.message:
            words += [injection.message] if parsed.options_end < len(args) else ["--", injection.message]
        settings = []
        if injection.with_hook:
            settings += ["-c", hook.setting(injection.integration)]
        if injection.system and not config.is_managed():
            text = "\n\n".join(filter(None, [injection.system, config.own_instructions(parsed)]))
            settings += ["-c", f"{config.INSTRUCTIONS}={config.toml_string(text)}"]
        # Beside the user's last -c: the last one wins, and in 0.130 one after a subcommand discards those before it.
        place = max((option.end for option in parsed.named(*flags.CONFIG) if option.value is not None), default=0)
        words[place:place] = settings
        # Any -c leaves the shared daemon, with a warning unless this flag is given. Older versions refuse the flag.
        needs_flag = not parsed.scripted and not parsed.named("--no-daemon")
        if needs_flag and program.is_one_version() and "--no-daemon" in program.help():
            words.insert(0, "--no-daemon")
        return CommandLine(words)

    def has_own_instructions(self, args: list[str]) -> bool:
        return bool(config.own_instructions(CodexArguments(args)))

    def takes_hook(self, args: list[str], integration: str) -> bool:
        return hook.can_be_added(CodexArguments(args), integration)

    def install(self, folder: str, hook_script: str) -> dict[str, str]:
        return {hook.script_path(folder): hook_script}

    def read_hook(self, payload: dict[str, Any]) -> HookCall:
        # The hook is an argument, so a Codex that a tool call starts does not inherit it.
        return session_start.read(payload, process="launched")

    def watcher(self, pid: int) -> ProcessWatch:
        from warmstart.adapters.codex.open_rollouts import OpenRollouts

        return OpenRollouts(pid)


ADAPTER = Codex()
