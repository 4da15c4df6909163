"""Each case returns what it observed, which must be the same through a shim as without one."""

import contextlib
import os
import re
import signal
import termios
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from terminal.rig import ALL_BYTES, NEW_SIZE, SIZE, Rig, brief, descendants


def run(code: str, keys: bytes, rig: Rig, **options: str) -> dict[str, Any]:
    """The plain case: start, type `keys` once the stub is ready, and wait for the end."""
    rig.start(code, **options)
    if keys:
        rig.expect(b"<ready>", keys)
    return rig.finish()


def last_output(rig: Rig) -> object:
    rig.start("ready(); say(b'tail' * 30000); done(); os._exit(0)")
    rig.until("exit", lambda: rig.lines("status"), pause=0.02)  # A slow terminal: buffers are full at exit.
    return rig.finish()


def typeahead(rig: Rig) -> object:
    rig.keys += b"early line\rhalf"
    rig.expect(b"half")
    return run("raw(); ready(); report(hear(16))", b"!", rig), {"echoes": rig.screen.count(b"early line")}


def resize(rig: Rig) -> object:
    rig.start(f"while catch(signal.SIGWINCH) and size()[:2] != {NEW_SIZE[:2]}: pass\nreport(size())")
    rig.expect(b"<ready>")
    rig.resize(NEW_SIZE)
    return rig.finish()


def modes(ending: str, rig: Rig) -> object:
    before = termios.tcgetattr(rig.slave)
    before[0] = before[0] & ~termios.IXON | 0o40000  # IUTF8
    before[6][termios.VERASE] = b"\x08"
    termios.tcsetattr(rig.slave, termios.TCSANOW, before)
    seen = run(f"report(modes == {before}); raw(); {ending}", b"", rig)
    return {"inherited": seen["reports"], "restored": termios.tcgetattr(rig.slave) == before}


def query(rig: Rig) -> object:
    answer = b"\x1b[12;40R\x1b]11;rgb:1e1e/1e1e/2e2e\x1b\\\x1b[?62;4c"
    rig.start(
        "raw(); fd = os.open('/dev/tty', os.O_RDWR); report(os.tcgetpgrp(fd) == os.getpgrp()); ready()\n"
        f"say(b'\\x1b[6n\\x1b]11;?\\x07\\x1b[c', fd); report(hear({len(answer)}, fd)); done()"
    )
    rig.expect(b"\x1b[c", answer)
    return rig.finish()


def job_control(command: str, rig: Rig, *, key: bytes = b"", kill: bool = False) -> object:
    """Suspend twice under an interactive bash: by kill(0, SIGTSTP) from raw mode, or by a typed `key`."""
    step = "ready(); hear(2)" if key else "raw(); ready(); hear(1); cook(); os.kill(0, signal.SIGTSTP)"
    code = f"for _ in 1, 2: {step}; report(size())\nsys.exit(5)"
    rig.start(code, shell="PS1='<prompt>' exec bash --norc --noprofile --noediting +o history -i")
    rig.expect(b"<prompt>", command.replace("TOOL", rig.tool).encode() + b"\r")
    for size in (NEW_SIZE, SIZE):
        rig.expect(b"<ready>", key or b"z")
        rig.expect(b"Stopped")
        rig.resize(size)
        rig.expect(b"<prompt>", b'echo $? >>"$STUB_REPORT"; ' + (b"kill %1\r" if kill else b"fg\r"))
        if kill:
            rig.expect(b"<prompt>")
            rig.until("the killed job to end", lambda: len(descendants()) <= 2)
            return rig.lines()[0]
        if key:
            rig.expect(b"fg\r\n", b"x\r")
    rig.expect(b"<prompt>", b"exit $?\r")
    return rig.finish()


def background(rig: Rig) -> object:
    before = termios.tcgetattr(rig.slave)
    rig.start("ready(); time.sleep(60)", job="background")
    rig.expect(b"<ready>")
    return {"terminal modes untouched": termios.tcgetattr(rig.slave) == before}


def signalled(number: int, rig: Rig) -> object:
    graceful = "report(catch(signal.SIGHUP, signal.SIGINT, signal.SIGTERM)); say(b'saving'); done(); sys.exit(7)"
    rig.start("ready(); time.sleep(60)" if number == signal.SIGKILL else graceful)
    rig.expect(b"<ready>")
    os.kill(int((rig.dir / "pid").read_text()), number)
    seen = rig.finish()
    rig.until("orphans to end", lambda: not descendants())
    return seen


def terminal_closed(rig: Rig) -> object:
    rig.start("report(catch(signal.SIGHUP)); time.sleep(0.3); report('had time to save')")
    rig.expect(b"<ready>")
    os.dup2(os.pipe()[0], rig.master)  # Closes the terminal, leaving a silent descriptor in its place.
    rig.until("orphans to end", lambda: not descendants())
    return rig.lines()


def survivor(rig: Rig) -> object:
    code = "signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])\nif pid := os.fork(): report(pid)\n"
    pid = run(code + "else: signal.sigwait([signal.SIGUSR1]); report('alive')", b"", rig)["reports"][0]
    if pid in descendants():
        os.kill(pid, signal.SIGUSR1)
    rig.until("the grandchild to end", lambda: pid not in descendants())
    return rig.lines()[1:]


def redirected(shell: str, rig: Rig, job: str = "foreground") -> object:
    (rig.project / "in").write_bytes(ALL_BYTES)
    code = (
        f"report([os.isatty(fd) for fd in (0, 1, 2)]); os.isatty(0) or report(hear(9999) == {ALL_BYTES!r})\n"
        f"ready(); say(b'out\\n' if os.isatty(1) else {ALL_BYTES!r}); done()\n"
        f"os.isatty(2) or say({ALL_BYTES!r}, 2); sys.exit(3)"
    )
    seen = run(code, b"", rig, shell=f"set -o pipefail; {shell}", job=job)
    return seen, {name: brief(file.read_bytes()) for name in ("out", "err") if (file := rig.project / name).exists()}


def environment(extra: dict[str, str], rig: Rig) -> object:
    del rig.env["LANG"]  # In the C locale Python adds LC_CTYPE to its own environment.
    rig.env |= extra
    seen = run("report(open('/proc/self/environ', 'rb').read())", b"", rig)
    got = dict(os.fsdecode(item).split("=", 1) for item in seen["reports"][0].split(b"\0") if item)
    changed = {key for key, _ in got.items() ^ rig.env.items()} - {"PWD", "OLDPWD", "SHLVL", "_"}  # Shells set these.
    ours = ("WARMSTART_", "CLAUDE_CODE_PLUGIN_DIRS")
    return {key: got.get(key) for key in sorted(changed) if not key.startswith(ours)}, seen["status"]


def session_args(rig: Rig) -> object:
    args = [b"--model", b"", b"caf\xe9 \xff", b"two\nlines", b"*", b"$HOME 'a' \"b\" \\", b"--", b"-x"]
    rig.start("report(args)", *args)
    got = iter(rig.finish()["reports"][-1])
    return {"lost or out of order": [arg for arg in args if arg not in got]}


def hostile(variables: Sequence[str], rig: Rig) -> object:
    names = "os re json signal select termios tty pty typing site sitecustomize encodings click pexpect warmstart"
    for name in names.split():
        (rig.project / f"{name}.py").write_text("open('imported', 'w'); raise SystemExit(99)\n")
    rig.env |= dict.fromkeys(variables, str(rig.project))
    return run("ready(); done()", b"", rig), {"imported": (rig.project / "imported").exists()}


def idle(rig: Rig) -> object:
    def activity() -> object:  # CPU times and context switches of every thread.
        tasks = (task for pid in descendants() for task in Path(f"/proc/{pid}/task").iterdir())
        with contextlib.suppress(OSError):
            return [((t / "stat").read_text(), re.findall("ctxt.*", (t / "status").read_text())) for t in tasks]
        return object()

    rig.start("raw(); ready(); hear(1)")
    rig.expect(b"<ready>")
    for _ in range(5):  # Start-up work may spill into the first windows; polling spoils them all.
        time.sleep(0.1)
        before = activity()
        time.sleep(1.2)
        if activity() == before:
            return "asleep"
    return "keeps waking up"


def repeated_on_path(rig: Rig) -> object:
    if rig.shims:
        (rig.dir / "alias").symlink_to(rig.shims)
        (rig.dir / rig.tool).symlink_to(rig.shims / rig.tool)
        rig.path[:0] = [rig.dir, rig.shims, rig.dir / "alias"]
    return run("report('once')", b"", rig)


def missing(rig: Rig) -> object:
    del rig.path[-2]  # The stubs' folder.
    return run("", b"", rig, shell="TOOL"), {"message names the tool": rig.tool.encode() in rig.screen}


FLOOD = """raw(); ready(); import zlib; total = crc = 0
while total < 1 << 20:  # Like a redrawing TUI: write a lot, and only then read again.
    say(b'0123456789abcde\\n' * (8192 if total < 1 << 15 else 0)); data = hear(4096)
    total += len(data); crc = zlib.crc32(data, crc)
report((total, crc)); done()"""
HOLDER = "signal.signal(signal.SIGHUP, signal.SIG_IGN)\nif os.fork() == 0:\n    for _ in range({}): {}"
EXACT = "report(args); ready(); say(b'0.0.0\\n'); done()"
FDS = """report((os.umask(0), os.path.basename(os.getcwd()), sorted(os.listdir('/proc/self/fd'))))
report(([open(arg).read() for arg in args if arg.startswith(b'/dev/fd/')], hear(9, 7)))"""
CASES: dict[str, Callable[[Rig], object]] = {
    "idle without wake-ups": idle,
    "all bytes typed": partial(run, f"raw(); ready(); report(hear({len(ALL_BYTES)}) == {ALL_BYTES!r})", ALL_BYTES),
    "all bytes printed": partial(run, f"raw(); ready(); say({ALL_BYTES!r}); done()", b""),
    "line editing and Ctrl-D": partial(run, "ready(); report(hear(99)); say(b'a\\nb'); done()", b"ax\x7fb\r\x04"),
    "Ctrl-C in cooked mode": partial(run, "ready(); hear(1)", b"\x03"),
    "1 MB paste into a flood": partial(run, FLOOD, b"pasted line 123\r" * 65536),
    "last output before exit": last_output,
    "typeahead kept, echoed once": typeahead,
    "initial size and pixels": partial(run, "report(size())", b""),
    "resize and SIGWINCH": resize,
    "termios inherited, restored": partial(modes, "cook()"),
    "termios after child SIGKILL": partial(modes, "os.kill(os.getpid(), signal.SIGKILL)"),
    "query and response": query,
    "self-suspend and fg": partial(job_control, "TOOL"),
    "self-suspend inside a script": partial(job_control, "sh -c 'TOOL; exit $?'"),
    "Ctrl-Z in cooked mode and fg": partial(job_control, "TOOL", key=b"\x1a"),
    "suspended, then kill %1": partial(job_control, "TOOL", kill=True),
    "suspend with no job control": partial(run, "os.kill(0, signal.SIGTSTP); report('went on')", b"", job="leader"),
    "started in the background": background,
    **{f"exit code {n}": partial(run, f"sys.exit({n})", b"") for n in (1, 130, 255)},
    **{f"death by SIG{n}": partial(run, f"signal.raise_signal(signal.SIG{n})", b"") for n in ("TERM", "KILL")},
    **{f"SIG{n} to the shim": partial(signalled, signal.Signals[f"SIG{n}"]) for n in ("TERM", "HUP", "INT", "KILL")},
    "terminal closed": terminal_closed,
    "silent grandchild holds PTY": partial(run, HOLDER.format(1, "time.sleep(60)"), b""),
    "noisy grandchild holds PTY": partial(run, HOLDER.format(6000, "say(b'.'); time.sleep(0.01)"), b""),
    "grandchild outlives session": survivor,
    "stdin piped": partial(redirected, "cat in | TOOL"),
    "stdout piped": partial(redirected, "TOOL | cat >out"),
    "stderr redirected": partial(redirected, "TOOL 2>err"),
    "no terminal at all": partial(redirected, "TOOL <in >out 2>err", job="detached"),
    "SIGPIPE from head": partial(run, "while True: say(b'y\\n')", b"", shell="set -o pipefail; TOOL | head -1"),
    "signal dispositions default": partial(run, "report((ignored, blocked))", b""),
    "ignored signals inherited": partial(run, "report(ignored)", b"", shell="trap '' HUP INT QUIT; exec TOOL"),
    "environment in the C locale": partial(environment, {"EMPTY": "", "ODD": "\udcff\n="}),
    "environment of user's Python": partial(environment, {"LC_CTYPE": "C", "PYTHONUTF8": "0", "PYTHONPATH": "/x"}),
    "umask, cwd and extra fds": partial(run, FDS, b"", shell="umask 027; TOOL <(echo hi) 7< <(echo there)"),
    "odd session arguments": session_args,
    "--version passed exactly": partial(run, EXACT, b"", shell="exec TOOL --version"),
    "mcp serve passed exactly": partial(run, EXACT, b"", shell="TOOL mcp serve; : | TOOL mcp serve"),
    "project shadows modules": partial(hostile, []),
    "hostile PYTHONPATH/HOME": partial(hostile, ["PYTHONPATH", "PYTHONHOME"]),
    "shim repeated on PATH": repeated_on_path,
    "real program missing": missing,
}
