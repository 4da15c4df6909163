"""Launching OpenCode 1, as of 1.19.5. The briefing comes through a layer of config that lasts for one launch."""

from __future__ import annotations

import os

from warmstart.adapters.opencode import config
from warmstart.launcher import ways
from warmstart.launcher.arguments import Arguments, arities
from warmstart.launcher.spec import CommandLine, Invocation, Spec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from warmstart.launcher.program import Program
    from warmstart.launcher.spec import Injection


def with_negations(switches: str) -> str:
    """Both versions take `--no-NAME` for any long flag that has no value."""
    return f"{switches} {switches.replace('--', '--no-')}"


# With the flags of `run`.
ARITIES = arities(
    none=with_negations("""
        -c --continue -h --help -v --version -i --interactive --auto --dangerously-skip-permissions --demo --fork --mdns
        --mini --print-logs --pure --replay --share --thinking --yolo
    """),
    one="""
        -m --model -s --session -p --password -u --username --agent --attach --command --dir --format --hostname
        --log-level --mdns-domain --port --prompt --replay-limit --title --variant
    """,
    many="-f --file --cors",
)
SCRIPTED = "run"
SUBCOMMANDS = """
    acp agent attach auth completion console db debug export generate github help import mcp models plug plugin pr
    providers serve session stats uninstall upgrade web
""".split()
NO_SESSION_HERE = ("-h", "--help", "-v", "--version", "--attach")
SESSION = ("-s", "--session")
RESUMING = ("-c", "--continue", *SESSION)
USUAL_DATABASE = "opencode.db"
UNBOUND = "OpenCode can load no plugin here and OPENCODE_CONFIG is set, so this session will need: agent import"


class OpenCode(Spec):
    name = "opencode"
    title = "OpenCode"
    install_hint = "npm install -g opencode-ai"
    is_optional = True
    session_variables = ("OPENCODE_PID", "OPENCODE_SESSION_ID")
    instruction_files = ("AGENTS.md", "CLAUDE.md")
    arities = ARITIES
    briefs_resumed = True
    reads_own_files_only = True
    hook = "replaces"
    logs_variable = "XDG_DATA_HOME"
    logs_home = "~/.local/share"
    logs_below = "opencode"
    has_database = True
    can_ask = True

    def classify(self, args: list[str], program: Program) -> Invocation:
        return _classify(self.parse(args))

    def inject(self, args: list[str], program: Program, injection: Injection) -> CommandLine:
        parsed = self.parse(args)
        words = with_first_message(parsed, _classify(parsed), injection.message)
        layer = {"instructions": [injection.file]}
        if injection.with_hook:
            layer["plugin"] = [_as_url(f"{injection.integration}/plugin.js")]
        env, files = config.for_one_launch(layer, injection.file)
        is_unbound = config.has_own_file() and not injection.with_hook
        return CommandLine(words, env, injection.system, files=files, warning=UNBOUND if is_unbound else "")

    def takes_hook(self, args: list[str], invocation: Invocation, integration: str) -> bool:
        return os.path.isfile(f"{integration}/hook.sh") and _loads_plugin(self.parse(args), invocation)

    def for_program(self, program: Program) -> Spec | None:
        if not is_version_2(program):
            return SPEC
        from warmstart.adapters.opencode.v2 import spec

        return spec.SPEC

    def logs_folder(self) -> str:
        """The database, which holds every project's sessions. Another release channel has its own beside it."""
        return os.path.join(super().logs_folder(), os.environ.get("OPENCODE_DB") or USUAL_DATABASE)


def is_version_2(program: Program) -> bool:
    """By its npm package, or else by its help, which is cached. Only version 2 has this flag."""
    if program.is_from("@opencode/cli"):
        return True
    return not program.is_from("opencode-ai") and "--standalone" in program.help()


def _classify(parsed: Arguments) -> Invocation:
    words = parsed.bare_words()
    first_word = words[0] if words else ""
    resumes = bool(parsed.named(*RESUMING))
    is_scripted = first_word == SCRIPTED
    if is_scripted:
        directory = parsed.last_value("--dir")
        has_prompt = len(parsed.positionals) > 1
        takes_message = not parsed.named("--command")
    else:
        directory = first_word
        has_prompt = bool(parsed.named("--prompt"))
        takes_message = not resumes  # The TUI drops --prompt when it resumes (1.19.5).
    # A word that names no directory is a subcommand that we do not know, or a mistake.
    is_unknown = not parsed.is_certain or directory in SUBCOMMANDS or not os.path.isdir(directory or ".")
    if parsed.named(*NO_SESSION_HERE) or is_unknown:
        return Invocation("other")
    return Invocation(
        "scripted" if is_scripted else "session",
        resumes=resumes,
        has_prompt=has_prompt,
        takes_message=takes_message,
        directory=directory,
        session="" if parsed.named("--fork") else parsed.last_value(*SESSION),
    )


def _loads_plugin(parsed: Arguments, invocation: Invocation) -> bool:
    return not parsed.named("--pure") and config.loads_plugins_at_once(invocation.directory or ".")


def with_first_message(parsed: Arguments, invocation: Invocation, message: str) -> list[str]:
    """The arguments, with our message put before the user's prompt."""
    words = list(parsed.args)
    if not message:
        return words
    if invocation.kind == "scripted" and invocation.has_prompt:
        words[parsed.positionals[1]] = ways.before_prompt(message, words[parsed.positionals[1]])
    elif invocation.kind == "scripted":
        words.insert(parsed.positionals[0] + 1, message)
    elif prompt_options := parsed.named("--prompt"):
        last = prompt_options[-1]
        words[last.start : last.end] = [f"--prompt={ways.before_prompt(message, last.value or '')}"]
    else:
        words.insert(parsed.options_end, f"--prompt={message}")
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


SPEC = OpenCode()
