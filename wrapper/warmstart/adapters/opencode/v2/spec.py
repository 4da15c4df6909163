"""Launching OpenCode 2, as of 2.2.5. Its shared service keeps one launch's environment, so ours has its own server."""

from __future__ import annotations

import os

from warmstart.adapters.opencode import config
from warmstart.adapters.opencode.spec import RESUMING, SCRIPTED, SESSION, OpenCode, with_first_message, with_negations
from warmstart.launcher.arguments import Arguments, arities
from warmstart.launcher.spec import CommandLine, Invocation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from warmstart.launcher.program import Program
    from warmstart.launcher.spec import Injection

# With the flags of `run` and `mini`.
ARITIES = arities(
    none=with_negations("""
        -c --continue -h --help -v --version --auto --dangerously-skip-permissions --demo --fork --print-logs --replay
        --standalone --thinking --wizard --yolo
    """),
    one="""
        -f --file -m --model -s --session --agent --completions --format --log-level --prompt --replay-limit --server
        --title
    """,
)
SMALL_TUI = "mini"
SUBCOMMANDS = """
    acp api auth debug mcp models pair plugin reload serve service session stats uninstall update upgrade
""".split()
STANDALONE = "--standalone"
NO_SESSION_HERE = ("-h", "--help", "-v", "--version", "--completions", "--wizard", "--server", "--no-standalone")
PLUGIN_FOLDER = "v2"


class OpenCode2(OpenCode):
    install_hint = "npm install -g @opencode/cli"
    arities = ARITIES
    finishes_turns_after_quit = True

    def classify(self, args: list[str], program: Program) -> Invocation:
        return _classify(self.parse(args))

    def inject(self, args: list[str], program: Program, injection: Injection) -> CommandLine:
        parsed = self.parse(args)
        words = with_first_message(parsed, _classify(parsed), injection.message)
        layer = {}
        if injection.system:
            layer["instructions"] = [injection.file]
        if injection.with_hook:
            layer["plugins"] = [f"{injection.integration}/{PLUGIN_FOLDER}"]
        if not layer:
            return CommandLine(words)
        env, files = config.for_one_launch(layer, injection.file)
        # The plugin moves the briefing here, and gives it by itself. Where a policy forbids plugins, the file serves.
        files[injection.file.removesuffix(".md") + ".held"] = ""
        return CommandLine(_standalone(self.parse(words)), env, injection.system, files=files)

    def takes_hook(self, args: list[str], invocation: Invocation, integration: str) -> bool:
        return os.path.isfile(f"{integration}/{PLUGIN_FOLDER}/index.js")


def _classify(parsed: Arguments) -> Invocation:
    words = parsed.bare_words()
    first_word = words[0] if words else ""
    is_scripted = first_word == SCRIPTED
    directory = ""
    if parsed.positionals and first_word not in (SCRIPTED, SMALL_TUI):
        directory = parsed.args[parsed.positionals[0]]
    # A word that names no directory is a subcommand that we do not know, or a mistake.
    is_unknown = not parsed.is_certain or first_word in SUBCOMMANDS or not os.path.isdir(directory or ".")
    wants_service = parsed.last_value(STANDALONE) not in ("", "true")
    if parsed.named(*NO_SESSION_HERE) or wants_service or is_unknown:
        return Invocation("other")
    return Invocation(
        "scripted" if is_scripted else "session",
        resumes=bool(parsed.named(*RESUMING)),
        has_prompt=len(parsed.positionals) > 1 if is_scripted else bool(parsed.named("--prompt")),
        directory=directory,
        session="" if parsed.named("--fork") else parsed.last_value(*SESSION),
    )


def _standalone(parsed: Arguments) -> list[str]:
    """The flag follows the user's words, since it would take a next word such as `yes` for its value."""
    words = list(parsed.args)
    if not parsed.named(STANDALONE):
        words.insert(parsed.options_end, STANDALONE)
    return words


SPEC = OpenCode2()
