import compileall
import shlex
import sys
from pathlib import Path

import click

from warmstart import adapters
from warmstart.capture import apps
from warmstart.cli import output, past_sessions, scope
from warmstart.errors import UsageError, WarmstartError, describe
from warmstart.home import PACKAGE, Home
from warmstart.install import removal, shims, startup_files
from warmstart.install.config_file import set_setting
from warmstart.launcher import files, ways
from warmstart.launcher.program import Program, find
from warmstart.launcher.spec import Spec
from warmstart.store import hook_history
from warmstart.store.migration import migrate

ABOUT_IMPORT = (
    "They stay on this machine. You can search them, and a launch is given the work\nof the last 7 days on its branch."
)
IMPORT_LATER = "To bring them in later:  agent import --all"
ABOUT_SUMMARIES = (
    "Handoffs quote your sessions, and call no model. Your CLI's model can also\n"
    "summarise each session, which keeps more of the reasons and the dead ends."
)
SUMMARY_COST = "A summary costs one request of up to 20,000 tokens of your quota."


@click.command()
@click.option("--no-modify-path", is_flag=True, help="Leave the shells' start-up files alone.")
@click.option("--agent", "take_name", is_flag=True, help="Use the name `agent` even if another program has it.")
@click.option("--remove", is_flag=True, help="Undo the setup. Handoffs and settings stay.")
@click.option("--purge", is_flag=True, help="With --remove: also delete all that warmstart has stored, and itself.")
@click.option("--refine/--no-refine", default=None, help="Have a model summarise each session after it ends, or not.")
@click.option("--ask-again", is_flag=True, help="Try again a hook or flag that you or a CLI refused.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask: bring in past sessions, or with --purge, delete.")
def setup(
    no_modify_path: bool, take_name: bool, remove: bool, purge: bool, refine: bool | None, ask_again: bool, yes: bool
) -> None:
    """Write the shims, and put them first on PATH. Safe to repeat.

    The first time that it runs on a terminal, it offers to bring in your past sessions.
    """
    home = scope.home()
    if purge and not remove:
        raise UsageError("--purge goes with --remove", "To delete everything:  agent setup --remove --purge")
    if refine:
        scope.ensure_person("turn on summaries")
    if remove:
        scope.ensure_person("undo the setup")
        _remove(home, purge, yes)
        return
    # An earlier --agent still holds.
    foreign = "" if take_name or shims.has_agent(home) else shims.foreign_agent()
    for cli in adapters.names():
        Program(cli, find(cli), home.cache).renew_help(after=0)
    shims.write(home, with_agent=not foreign)
    apps.note_setup(home)
    compileall.compile_dir(PACKAGE, quiet=2)  # Not every installer does, and the first launch would pay.
    migrate.redact_global_instincts(home.data)
    output.text(f"Wrote the shims in {home.bin}")
    if foreign:
        output.text(
            f"{foreign} has the name `agent`, so use `warmstart` instead. To take the name: warmstart setup --agent"
        )
    for cli in adapters.offered(home):
        if (real := find(cli)) and not adapters.load(cli).is_optional:
            Program(cli, real, home.cache).help()  # Cached now, so that the first launch need not wait for it.
        output.text(f"{cli}: {real or 'not found. When you want it: ' + adapters.load(cli).install_hint}")
        _announce_hook(home, adapters.load(cli), ask_again)
    if no_modify_path:
        next_step = f"Put that folder first on PATH, as this does: . {shlex.quote(shims.shell_folder(home))}/env.sh"
    else:
        _put_on_path(home)
        next_step = "Open a new shell, and start your CLI as usual."
    _tell_of_summaries(home, refine)
    _offer_past_sessions(home, yes)
    output.text(home.as_installed(f"\n{next_step}\nTo see what it will be told:  agent status"))


def _put_on_path(home: Home) -> None:
    for path in startup_files.wanted():
        try:
            output.text(f"{'Added three lines to' if startup_files.add(home, path) else 'Already set up:'} {path}")
        except OSError as error:
            output.text(f"Cannot change {path} ({error.strerror}). Add this line to it yourself:")
            output.text(f"  {startup_files.line_for(home, path)}")


def _offer_past_sessions(home: Home, yes: bool) -> None:
    offered = Path(home.data, "import-offered")
    is_watched = sys.stdin.isatty() and sys.stdout.isatty() and sys.stderr.isatty()
    if scope.author() != "person" or not (yes or (is_watched and not offered.exists())):
        return
    try:
        if found := past_sessions.of_all_projects(home):
            output.text(f"\n{past_sessions.describe_all(found)}\n{ABOUT_IMPORT}")
            if yes or click.confirm("Bring them in?"):
                past_sessions.bring_in_all(found)
            else:
                output.note(IMPORT_LATER)
    except (click.Abort, KeyboardInterrupt):  # The setup itself is complete, so this is no failure.
        output.note(f"\n{IMPORT_LATER}")
    except (OSError, WarmstartError) as error:
        output.note(f"Cannot bring in past sessions: {describe(error)}. {IMPORT_LATER}")
    offered.touch(0o600)


def _announce_hook(home: Home, adapter: Spec, ask_again: bool) -> None:
    if ask_again:
        files.remove(ways.refusals_path(home, adapter))
    if adapter.hook != "adds_if_approved":
        return
    if ask_again:
        hook_history.forget(home, adapter)
    state = hook_history.state(home, adapter)
    if state == hook_history.OFF:
        output.text(f"  {home.as_installed(hook_history.DECLINED.format(adapter.title))}")
    elif not adapter.hook_approval():
        output.text(f"  {adapter.title} will ask you once to trust a hook of ours, which gives it the handoff.")


def _tell_of_summaries(home: Home, choice: bool | None) -> None:
    mentioned = Path(home.data, "summaries-offered")
    if choice is not None:
        set_setting(home, "refine", "auto" if choice else "off")
        output.text(
            f"A model now summarises your sessions.\n{SUMMARY_COST}" if choice else "No model is called unasked."
        )
    elif not mentioned.exists():
        output.text(f"\n{ABOUT_SUMMARIES}\n{SUMMARY_COST}")
        output.text(home.as_installed("That is off. To turn it on:  agent setup --refine"))
    mentioned.touch(0o600)


def _remove(home: Home, purge: bool, yes: bool) -> None:
    if purge:
        removal.ensure_idle(home)
        scope.confirm(f"Delete the program, its settings and all that it has stored, in {home.data}?", yes)
    for path in startup_files.known(home):
        try:
            if startup_files.remove(home, path):
                output.text(f"Took our lines out of {path}")
        except OSError as error:
            output.text(f"Cannot change {path} ({error.strerror}). Our lines in it do nothing now, and can go.")
    shims.remove(home)
    if purge:
        output.text("Deleting…")
        for folder in removal.purge(home):
            output.text(f"Your own files are still in {folder}")
        output.text("Deleted all that warmstart had stored. The CLIs' own transcripts are untouched.")
    else:
        output.text(f"Your handoffs are still in {home.projects}")
        output.text(f"To delete them too:  {shlex.quote(sys.executable)} -m warmstart setup --remove --purge")
    output.text("Your CLIs now start without warmstart.")
