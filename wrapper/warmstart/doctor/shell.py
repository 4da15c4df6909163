"""Does typing a CLI's name run our shim?"""

import os
import shlex
import shutil
import sys
from collections.abc import Iterator

from warmstart import adapters
from warmstart.doctor.finding import Finding
from warmstart.home import Home
from warmstart.install import shell_probe, shims
from warmstart.launcher.program import is_shim


def check_shell(home: Home) -> Iterator[Finding]:
    shell, names = os.environ.get("SHELL") or "/bin/sh", adapters.offered(home)
    # Terminals start a login shell on macOS, and a plain one on Linux. tmux and ssh start a login shell on both.
    usual = sys.platform == "darwin"
    answers = shell_probe.what_runs(shell, names, login=usual) if os.access(shell, os.X_OK) else None
    if answers is None:
        yield Finding("shell", "note", f"{shell} did not answer", "Check by hand that `command -v` names our shims.")
        return
    findings = [_judged(home, shell, cli, answer) for cli, answer in answers.items()]
    yield from findings
    if all(finding.status == "ok" for finding in findings):
        for cli, answer in (shell_probe.what_runs(shell, names, login=not usual) or {}).items():
            if (other := _judged(home, shell, cli, answer)).status != "ok":
                yield other._replace(check=f"{'plain' if usual else 'login'} shell: {cli}", status="note")
        if not all(is_shim(shutil.which(name) or "") for name in names):
            yield Finding("this shell", "note", "the shims are not first on its PATH", "Open a new shell.")


def _judged(home: Home, shell: str, cli: str, answer: str) -> Finding:
    check, shim = f"shell: {cli}", f"{home.bin}/{cli}"
    if os.path.isabs(answer) and is_shim(answer):
        return Finding(check, "ok", f"{shell} runs our shim")
    if os.path.isabs(answer) or not answer:
        script = shlex.quote(f"{shims.shell_folder(home)}/env.{'fish' if shell.endswith('fish') else 'sh'}")
        fix = f"Run `warmstart setup`, or end your shell's start-up file with: source {script}"
        return Finding(check, "problem", f"{shell} runs {answer or 'nothing'}, not our shim", fix)
    is_alias = answer.startswith("alias")
    if is_alias and (shim in answer or answer.partition("=")[2].strip("'").split()[:1] == [cli]):
        return Finding(check, "ok", f"{answer}, which leads to our shim")
    fix = f"Remove it from your shell's start-up file, or have it run {shlex.quote(shim)}"
    return Finding(check, "problem", f"in {shell}, {cli} is {answer if is_alias else 'a function or an alias'}", fix)
