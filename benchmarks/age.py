"""What a capture costs in a young workstream and in an old one."""

from msgspec.structs import replace

from benchmarks.big_logs import write_log
from benchmarks.history import project_of
from benchmarks.timing import in_turns, ms, with_usage
from warmstart.store import layout, names, sessions
from warmstart.store.transactions import transaction

AGES = (25, 1000, 2000)


def shifted(record, seconds):
    turns = (
        replace(turn, at=turn.at + seconds, steps=tuple(replace(step, at=step.at + seconds) for step in turn.steps))
        for turn in record.turns
    )
    return replace(record, started=record.started + seconds, ended=record.ended + seconds, turns=tuple(turns))


def grow(user, name, count):
    """Copies of a session of 2 MB, five hours apart. Returns what folding them all from the start takes."""
    write_log("claude", log := user.home / "session.jsonl", 2)
    user.agent("import", log, "--as", name, cwd=user.repository(name))
    project = project_of(user, user.home / name)
    workstream = names.find(project, name)
    original = sessions.load(project.folder, *sessions.keys(workstream))
    with transaction(project):
        for number in range(1, count):
            copy = replace(original, record=shifted(original.record, -number * 18_000))
            sessions.save(workstream, f"claude-{number}", copy)
    layout.mark_stale(project.folder, workstream.id)
    return with_usage(user, ["agent", "show", name], user.home / name)


def captures(user):
    rebuilds, peaks = {age: grow(user, f"age-{age}", age) for age in AGES}, dict.fromkeys(AGES, 0)

    def capture(age):
        project = user.home / f"age-{age}"
        user.start("claude", cwd=project).say("Retry the cart queue.", edit="cart.py").kill_everything()
        usage = with_usage(user, ["agent", "list"], project)
        peaks[age] = max(peaks[age], usage.megabytes)
        return usage.cpu

    times = in_turns(9, **{str(age): lambda age=age: capture(age) for age in AGES})
    young = times[str(AGES[0])]
    for age in AGES[1:]:
        result = f"{times[str(age)] / young:.2f}×, {peaks[age]:.0f} MB"
        yield f"CPU of a capture at {age:,} sessions", result, f"at {AGES[0]} sessions, {ms(young)}"
    rebuild = rebuilds[AGES[-1]]
    yield (
        f"Rebuilding the cache of {AGES[-1]:,} sessions",
        f"{rebuild.cpu / young:.0f}×, {rebuild.megabytes:.0f} MB",
        "the same",
    )
