"""The click group. A command's module is imported only when it runs."""

import importlib

import click
from click.shell_completion import CompletionItem

from warmstart import adapters
from warmstart.cli.commands import COMMANDS, GROUPS, module_of

_EXAMPLES = [
    ("{} --resume auth-refactor", "Go back to older work"),
    ("{} --new api-v2", "Start separate work"),
    ("{} note --help", "More about a command"),
    (f"WARMSTART=off {adapters.DEFAULT}", "One session without warmstart"),
]


def _complete_names(ctx: click.Context, param: click.Parameter, incomplete: str) -> list[str]:
    from warmstart.cli import completion  # It loads the store, which the help does without.

    return completion.names(ctx, param, incomplete)


def _complete_modes(ctx: click.Context, param: click.Parameter, incomplete: str) -> list[str]:
    from warmstart.cli import completion

    return completion.modes(ctx, param, incomplete)


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(module_of(cmd_name))
        commands = (value for value in vars(module).values() if isinstance(value, click.Command))
        command = next(command for command in commands if command.name == cmd_name)
        _, examples = COMMANDS[cmd_name]
        lines = [f"  {ctx.find_root().info_name} {cmd_name} {args}".rstrip() for args in examples]
        command.epilog = "\n".join(["\b", "For example:", *lines])  # After \b, click keeps the lines as they are.
        return command

    def format_usage(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write(f"Usage: {ctx.command_path} COMMAND [ARGS]...\n")
        formatter.write(f"       {ctx.command_path} [OPTIONS] [CLI] [CLI ARGS]...\n")

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title, group in GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), summary) for name, (summary, _) in group.items()])
        with formatter.section("Options, to start a CLI on chosen work"):
            formatter.write_dl(list(filter(None, (param.get_help_record(ctx) for param in self.get_params(ctx)))))
        with formatter.section("For example"):
            formatter.write_dl([(example.format(ctx.command_path), meaning) for example, meaning in _EXAMPLES], 40)
        formatter.write_paragraph()
        formatter.write_text(f"CLI is one of {', '.join(adapters.names())}. It defaults to the one last used.")

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        if incomplete.startswith("-"):
            return click.Command.shell_complete(self, ctx, incomplete)
        is_launch = any(value not in (None, False) for value in ctx.params.values())
        words = [*([] if is_launch else COMMANDS), *adapters.names()]
        return [CompletionItem(word) for word in words if word.startswith(incomplete)]


# The launch options are declared here for the help and for completion; launch_options.py parses them.
@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--mode", metavar="MODE", shell_complete=_complete_modes, help="dev, review, research or your own.")
@click.option("--resume", metavar="[NAME]", shell_complete=_complete_names, help="Pick up a workstream, or choose one.")
@click.option("--new", metavar="[NAME]", help="Start a separate workstream.")
@click.option("--go", is_flag=True, help="Have the agent act on the handoff at once.")
@click.option("--dry-run", is_flag=True, help="Show what would be run and injected.")
@click.option("--json", is_flag=True, help="With --dry-run: print JSON.")
@click.version_option(package_name="warmstart", message="warmstart %(version)s")
def app(**_: object) -> None:
    """Start your agent CLI as you always do, and it is given a handoff from your last session.

    A workstream is one piece of work, across sessions and CLIs. Its handoff says what the goal is, and what is done
    and left. An instinct holds for all work.
    """
