"""The time added before the CLI starts."""

import json
import shutil
from functools import partial

from benchmarks import history
from benchmarks.timing import BARE_PYTHON, OnTerminal, in_turns, ms, piped
from tests.support.user import until

ROUNDS = 41
CLIS = ("claude", "codex", "opencode", "gemini")


def until_started(user, argv, expect=b"", **env):
    terminal = OnTerminal(user, argv, **env)
    elapsed = terminal.until(b"<started>")
    terminal.end()
    until(lambda: not user.stored("launches/*.jsonl"))
    assert expect in terminal.screen, terminal.screen
    return elapsed


def with_history(user):
    for cli in CLIS:
        history.replace_cli(user, cli, "echo '<started>'")
    user.write(user.home / ".gemini/trustedFolders.json", json.dumps({str(user.project): "TRUST_FOLDER"}))
    user.set_up()
    for workstreams, more_transcripts in ((200, 2000), (2000, 18_000)):
        history.add_workstreams(user, workstreams)
        history.add_transcripts(user, more_transcripts)
        times = in_turns(
            ROUNDS,
            python=lambda: OnTerminal(user, BARE_PYTHON).end(),
            direct=lambda: until_started(user, [user.real / "claude"]),
            **{cli: partial(until_started, user, [cli], b"current v1") for cli in CLIS},
        )
        added = [f"`{cli}` {(times[cli] - times['direct']) / times['python']:.1f}×" for cli in CLIS]
        what = f"Added before the CLI starts; {workstreams:,} workstreams, {workstreams * 10:,} transcripts"
        yield what, ", ".join(added), f"bare Python, {ms(times['python'])}"
        if workstreams == 200 and (continues := shutil.which("continues")):
            user.env["PATH"] += f":{shutil.which('node').rpartition('/')[0]}"
            times = in_turns(
                5, python=lambda: piped(user, BARE_PYTHON), other=lambda: piped(user, [continues, "list", "-n", "1"])
            )
            yield (
                "`continues list -n 1`, same history, warm index",
                f"{times['other'] / times['python']:.0f}×",
                "bare Python",
            )


def in_repositories(user):
    """Git is asked in the first two. The last has 100,000 more files, all untracked."""
    for tracked, untracked in ((500, 0), (4000, 0), (50_000, 0), (500, 100_000)):
        user.project = user.repository(f"files-{tracked}-{untracked}")
        for number in range(tracked):
            user.write(user.project / f"src/part_{number // 50}/module_{number}.py", "")
        user.run("sh", "-ec", "sleep 1; git add -A; git commit -qm Files")
        for number in range(untracked):
            (user.project / f"src/made_{number}").touch()
        user.work("claude")
        until(lambda: not user.processes())
        history.replace_cli(user, "codex", "echo '<started>'")
        times = in_turns(
            ROUNDS,
            python=lambda: OnTerminal(user, BARE_PYTHON).end(),
            direct=lambda: until_started(user, [user.real / "codex"]),
            ours=lambda: until_started(user, ["codex"], b" v1"),
        )
        what = f"Added before the CLI starts; {tracked:,} files in git" + f", {untracked:,} untracked" * bool(untracked)
        yield what, f"{(times['ours'] - times['direct']) / times['python']:.1f}×", f"bare Python, {ms(times['python'])}"


def with_options(user):
    """Each against the default, in one repository."""
    history.replace_cli(user, "claude", "echo '<started>'")
    user.seed("current")
    (user.project / "src").mkdir()

    def below():
        top, user.project = user.project, user.project / "src"
        elapsed = until_started(user, ["claude"], b" v1")
        user.project = top
        return elapsed

    def layered():
        path = user.write(user.data / "SOUL.md", "Be brief.\n")
        elapsed = until_started(user, ["claude"], b" v1")
        path.unlink()
        return elapsed

    options = {
        "by default": partial(until_started, user, ["claude"], b" v1"),
        "with `refine`": partial(until_started, user, ["claude"], b" v1", WARMSTART_REFINE="auto"),
        "with `on_limit`": partial(until_started, user, ["claude"], b" v1", WARMSTART_ON_LIMIT="switch"),
        "in a subfolder": below,
        "with a layer": layered,
    }
    imports = {name: partial(piped, user, [*BARE_PYTHON[:-1], f"import {name}"]) for name in ("json", "signal", "os")}
    times = in_turns(
        ROUNDS,
        python=lambda: OnTerminal(user, BARE_PYTHON).end(),
        direct=lambda: until_started(user, [user.real / "claude"]),
        **options,
        **imports,
    )
    result = ", ".join(f"{(times[name] - times['direct']) / times['python']:.1f}× {name}" for name in options)
    yield "Added before the CLI starts", result, f"bare Python, {ms(times['python'])}"
    result = ", ".join(f"{(times[name] - times['os']) / times['python']:.1f}×" for name in ("json", "signal"))
    yield "Saved by importing `_json` and `_signal` instead of `json` and `signal`", result, "bare Python"


def bypassed(user):
    history.replace_cli(user, "claude", "echo '<started>'")
    times = in_turns(
        ROUNDS,
        python=lambda: piped(user, BARE_PYTHON),
        direct=lambda: piped(user, [user.real / "claude"]),
        piped=lambda: piped(user, ["claude"]),
        direct_on_terminal=lambda: until_started(user, [user.real / "claude"]),
        off=lambda: until_started(user, ["claude"], WARMSTART="off"),
    )
    added = [(times["piped"] - times["direct"]), (times["off"] - times["direct_on_terminal"])]
    result = ", ".join(f"{seconds / times['python']:.2f}×" for seconds in added)
    yield "Added without a terminal, and with `WARMSTART=off`", result, f"bare Python, {ms(times['python'])}"
