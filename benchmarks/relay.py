"""What the relay costs while a session runs."""

import os
import statistics
import time

import psutil

from benchmarks import history
from benchmarks.timing import OnTerminal, in_turns

KEYS = 2000
IDLE_SECONDS = 5


def keys_and_idling(user):
    history.replace_cli(user, "claude", "stty raw -echo; printf '<started>'; exec cat")
    direct, relayed = (OnTerminal(user, [program]) for program in (user.real / "claude", "claude"))
    for terminal in (direct, relayed):
        terminal.until(b"<started>")
    time.sleep(2)
    times = in_turns(15, direct=lambda: round_trip(direct), relayed=lambda: round_trip(relayed))
    yield (
        "A key's round trip",
        f"{times['relayed'] / times['direct']:.1f}×",
        f"a direct PTY, {times['direct'] * 1e6:.0f} µs",
    )

    time.sleep(2)
    family = [wrapper := psutil.Process(relayed.pid), *wrapper.children(recursive=True)]
    before = wake_ups(family)
    time.sleep(IDLE_SECONDS)
    yield f"Wake-ups in {IDLE_SECONDS} idle seconds", str(wake_ups(family) - before), "none"
    ours = [process.memory_full_info() for process in family if process.name() != "cat"]
    yield (
        "Memory during a session",
        f"{sum(getattr(info, 'pss', info.uss) for info in ours) / 1e6:.0f} MB",
        f"in {len(ours)} processes",
    )


def round_trip(terminal):
    samples = []
    for _ in range(KEYS):
        start = time.perf_counter()
        os.write(terminal.master, b"k")
        os.read(terminal.master, 1)
        samples.append(time.perf_counter() - start)
    return statistics.median(samples)


def wake_ups(processes):
    return sum(sum(process.num_ctx_switches()) for process in processes)
