import compileall
import contextlib
import shlex
from pathlib import Path

import click

from warmstart import adapters
from warmstart.adapters.program import Program, find
from warmstart.cli import output, scope
from warmstart.errors import WarmstartError
from warmstart.home import PACKAGE, Home
from warmstart.install import shims, startup_files
from warmstart.install.config_file import set_setting
from warmstart.store import instincts
from warmstart.system.lock import Lock


@click.command()
@click.option("--no-modify-path", is_flag=True, help="Leave the shells' start-up files alone.")
@click.option("--agent", "take_name", is_flag=True, help="Use the name `agent` even if another program has it.")
@click.option("--remove", is_flag=True, help="Undo the setup. Handoffs and settings stay.")
@click.option("--refine/--no-refine", default=None, help="Have a model summarise each session after it ends, or not.")
def setup(no_modify_path: bool, take_name: bool, remove: bool, refine: bool | None) -> None:
    """Write the shims, and put them first on PATH. Safe to repeat."""
    home = scope.home()
    if refine:
        scope.ensure_person("turn on summaries")
    if remove:
        _remove(home)
        return
    # An earlier --agent still holds.
    foreign = "" if take_name or shims.has_agent(home) else shims.foreign_agent()
    shims.write(home, with_agent=not foreign)
    compileall.compile_dir(PACKAGE, quiet=2)  # Not every installer does, and the first launch would pay.
    _upgrade_instincts(home)
    output.text(f"Wrote the shims in {home.bin}")
    if foreign:
        output.text(
            f"{foreign} has the name `agent`, so use `warmstart` instead. To take the name: warmstart setup --agent"
        )
    for cli in adapters.offered():
        if real := find(cli):
            Program(cli, real, home.cache).remember_help()
        output.text(f"{cli}: {real or 'not found. When you want it: ' + adapters.load(cli).install_hint}")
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
    output.text(f"Open a new shell, and type {' or '.join(adapters.offered())} as usual.")


def _offer_summaries(home: Home, choice: bool | None) -> None:
    cost = "one request of up to 20,000 tokens of your quota for each session"
    mentioned = Path(home.data, "summaries-offered")
    if choice is not None:
        set_setting(home, "refine", "auto" if choice else "off")
        output.text(f"A model now summarises your sessions, at {cost}." if choice else "No model is called unasked.")
    elif not mentioned.exists():
        output.text(f"A model can write better handoffs, at {cost}. To turn that on: warmstart setup --refine")
    mentioned.touch(0o600)


def _upgrade_instincts(home: Home) -> None:
    """An earlier release's are redacted again whenever they are read, which would slow each launch."""
    for path in [*Path(home.data).glob("instincts.json"), *Path(home.projects).glob("*/instincts.json")]:
        with contextlib.suppress(OSError, WarmstartError), Lock(str(path.parent)):
            instincts.save(str(path.parent), instincts.load(str(path.parent)))


def _remove(home: Home) -> None:
    for path in startup_files.known(home):
        try:
            if startup_files.remove(home, path):
                output.text(f"Took our lines out of {path}")
        except OSError as error:
            output.text(f"Cannot change {path} ({error.strerror}). Our lines in it do nothing now, and can go.")
    shims.remove(home)
    output.text(f"Removed the shims. Open a new shell. Your handoffs are still in {home.projects}")
