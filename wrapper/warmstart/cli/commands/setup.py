import compileall
import shlex
from pathlib import Path

import click

from warmstart import adapters
from warmstart.capture import apps
from warmstart.cli import output, scope
from warmstart.home import PACKAGE, Home
from warmstart.install import shims, startup_files
from warmstart.install.config_file import set_setting
from warmstart.launcher import files, ways
from warmstart.launcher.program import Program, find
from warmstart.launcher.spec import Spec
from warmstart.store import hook_history
from warmstart.store.migration import migrate


@click.command()
@click.option("--no-modify-path", is_flag=True, help="Leave the shells' start-up files alone.")
@click.option("--agent", "take_name", is_flag=True, help="Use the name `agent` even if another program has it.")
@click.option("--remove", is_flag=True, help="Undo the setup. Handoffs and settings stay.")
@click.option("--refine/--no-refine", default=None, help="Have a model summarise each session after it ends, or not.")
@click.option("--ask-again", is_flag=True, help="Try again a hook or flag that you or a CLI refused.")
def setup(no_modify_path: bool, take_name: bool, remove: bool, refine: bool | None, ask_again: bool) -> None:
    """Write the shims, and put them first on PATH. Safe to repeat."""
    home = scope.home()
    if refine:
        scope.ensure_person("turn on summaries")
    if remove:
        scope.ensure_person("undo the setup")
        _remove(home)
        return
    # An earlier --agent still holds.
    foreign = "" if take_name or shims.has_agent(home) else shims.foreign_agent()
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
    _offer_summaries(home, refine)
    if no_modify_path:
        output.text(f"Put that folder first on PATH, as this does: . {shlex.quote(shims.shell_folder(home))}/env.sh")
        return
    for path in startup_files.wanted():
        try:
            output.text(f"{'Added three lines to' if startup_files.add(home, path) else 'Already set up:'} {path}")
        except OSError as error:
            output.text(f"Cannot change {path} ({error.strerror}). Add this line to it yourself:")
            output.text(f"  {startup_files.line_for(home, path)}")
    output.text(f"Open a new shell, and type {' or '.join(adapters.offered(home))} as usual.")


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


def _offer_summaries(home: Home, choice: bool | None) -> None:
    cost = "one request of up to 20,000 tokens of your quota for each session"
    mentioned = Path(home.data, "summaries-offered")
    if choice is not None:
        set_setting(home, "refine", "auto" if choice else "off")
        output.text(f"A model now summarises your sessions, at {cost}." if choice else "No model is called unasked.")
    elif not mentioned.exists():
        output.text(f"A model can write better handoffs, at {cost}. To turn that on: warmstart setup --refine")
    mentioned.touch(0o600)


def _remove(home: Home) -> None:
    for path in startup_files.known(home):
        try:
            if startup_files.remove(home, path):
                output.text(f"Took our lines out of {path}")
        except OSError as error:
            output.text(f"Cannot change {path} ({error.strerror}). Our lines in it do nothing now, and can go.")
    shims.remove(home)
    output.text(f"Removed the shims. Open a new shell. Your handoffs are still in {home.projects}")
