"""The time added before the CLI starts."""

import contextlib
import json
import shutil
import time
from functools import partial

from benchmarks import history
from benchmarks.timing import BARE_PYTHON, OnTerminal, in_turns, ms, piped
from tests.support.user import User, until
from warmstart import adapters

ROUNDS = 15
CLIS = tuple(adapters.names())
# As npm installs them, so that each is known without its help.
PACKAGES = {cli: adapters.load(cli).install_hint.split()[-1] for cli in CLIS}


def until_started(user, argv, expect=b"", **env):
    terminal = OnTerminal(user, argv, **env)
    elapsed = terminal.until(b"<started>")
    terminal.end()
    # The watcher's last work must not compete with the next round.
    while user.stored("launches/*.jsonl") or user.processes():
        time.sleep(0.005)
    assert expect in terminal.screen, terminal.screen
    return elapsed


def added(times, name):
    return f"{(times[name] - times['direct']) / times['python']:.1f}×"


def baselines(user, cli="claude"):
    return {
        "python": lambda: OnTerminal(user, BARE_PYTHON).end(),
        "direct": lambda: until_started(user, [user.real / cli]),
    }


def with_history(user):
    for cli in CLIS:
        history.replace_cli(user, cli, "echo '<started>'", PACKAGES[cli])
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


def with_more_clis(user):
    """Two users who differ only in how many CLIs they have, and an OpenCode of the second version."""
    other = User(user.home.parent / "other")
    for cli in CLIS:
        history.replace_cli(other, cli, "echo '<started>'", "@opencode/cli" if cli == "opencode" else PACKAGES[cli])
    for one in (user, other):
        history.replace_cli(one, "claude", "echo '<started>'")
        one.set_up()
        history.add_workstreams(one, 20)
    times = in_turns(
        3 * ROUNDS,
        **baselines(user),
        two=partial(until_started, user, ["claude"], b"current v1"),
        all=partial(until_started, other, ["claude"], b"current v1"),
        second=partial(until_started, other, ["opencode"], b"current v1"),
    )
    what = "Added before `claude` with two CLIs installed, and with all; before OpenCode 2"
    yield (
        what,
        ", ".join(added(times, name) for name in ("two", "all", "second")),
        f"bare Python, {ms(times['python'])}",
    )


def in_repositories(user):
    """By the hook, and then in the system prompt, for which git is asked in the first two repositories."""
    for tracked, untracked in ((500, 0), (1500, 0), (50_000, 0), (500, 100_000)):
        user.project = user.repository(f"files-{tracked}-{untracked}")
        for number in range(tracked):
            user.write(user.project / f"src/part_{number // 50}/module_{number}.py", "")
        user.run("sh", "-ec", "sleep 1; git add -A; git commit -qm Files")
        for number in range(untracked):
            (user.project / f"src/made_{number}").touch()
        with _after_a_session(user):
            by_hook = in_turns(ROUNDS, **baselines(user), ours=partial(until_started, user, ["claude"], b" v1"))
            in_system = partial(until_started, user, ["claude"], b" v1", WARMSTART_INJECT="system")
            times = in_turns(ROUNDS, **baselines(user), ours=in_system)
        what = f"Added before the CLI starts; {tracked:,} files in git"
        if untracked:
            what += f", {untracked:,} untracked"
        result = f"{added(by_hook, 'ours')} by the hook, {added(times, 'ours')} in the system prompt"
        yield what, result, f"bare Python, {ms(times['python'])}"


def with_options(user):
    """The hook has been seen to work, as it has after a user's first launch."""
    top = user.project
    launch = partial(until_started, user, ["claude"], b" v1")

    def measured(ours):
        return added(in_turns(ROUNDS, **baselines(user), ours=ours), "ours")

    def after(change):
        change()
        return launch()

    with _after_a_session(user):
        results = {
            "by default": measured(launch),
            "with `refine`": measured(partial(launch, WARMSTART_REFINE="auto")),
            "with `on_limit`": measured(partial(launch, WARMSTART_ON_LIMIT="switch")),
            "after a commit": measured(partial(after, user.commit)),
        }
        user.write(top / "SOUL.md", "Be brief.\n")
        user.agent("trust")
        results["with a project's layer"] = measured(launch)
        user.project = user.write(top / "src/cart.py", "").parent
        results["in a subfolder"] = measured(launch)
        unprepared = {
            "after a change of settings": measured(partial(after, lambda: user.write(user.data / "config.toml", ""))),
            "by `agent`": measured(partial(until_started, user, ["agent"], b" v1")),
        }
    for what, found in (("", results), (", where no plan is prepared", unprepared)):
        yield f"Added before the CLI starts{what}", ", ".join(f"{r} {name}" for name, r in found.items()), "bare Python"


@contextlib.contextmanager
def _after_a_session(user):
    """After one session of the stand-in, `claude` is a script that only says that it has started."""
    user.work("claude")
    until(lambda: not user.processes())
    (user.real / "claude").rename(user.home / "stand-in")
    history.replace_cli(user, "claude", "echo '<started>'")
    yield
    (user.home / "stand-in").replace(user.real / "claude")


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
