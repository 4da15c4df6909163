"""Feeds our parsers damaged input until the time is up. A crash or a hang ends the run, and names its seed."""

import argparse
import contextlib
import itertools
import json
import signal
import sqlite3
import tempfile
import time
from pathlib import Path
from random import Random

from warmstart import adapters
from warmstart.adapters.transcripts import Reading, identify
from warmstart.capture import portable
from warmstart.cli import launch_options
from warmstart.errors import WarmstartError
from warmstart.handoff.markdown.page import write
from warmstart.handoff.markdown.parse import edits_between, parse
from warmstart.handoff.markdown.render import Frame, lines_of, render
from warmstart.handoff.session.record import Record, Session
from warmstart.handoff.session.recording import extend
from warmstart.handoff.state.fold import fold
from warmstart.home import Home
from warmstart.launcher.program import Program
from warmstart.launcher.spec import Injection
from warmstart.system import textfiles

TESTS = Path(__file__).parent.parent
RECORDED = TESTS / "recorded"
LOGS = sorted(RECORDED.rglob("*.jsonl"))
CHANCES = (0.002, 0.02, 0.1)
HANG_SECONDS = 10
SCRAPS = [
    *"\n\r\0\t\\\"'`<>#-*[]{}=:@…“”汉😀\ud83d\u2028\ufeff",
    "```",
    "\n## ",
    "\n- ",
    "Handoff: rule: ",
    "password=",
]
VALUES = [None, True, 0, -1, 1e300, 10**30, "", [], {}, [[]], [None], {"type": 1}, [{"type": "text"}]]
FRAME = Frame("fuzz", 1, "/home/dev/shop")


def damaged(random, text):
    for _ in range(random.randint(1, 8)):
        start, other = (random.randrange(len(text) + 1) for _ in range(2))
        piece = random.choice([random.choice(SCRAPS), text[other : other + random.randrange(80)]])
        text = text[:start] + piece * random.choice([0, 1, 1, 2, 300]) + text[start + random.choice([0, 1, 40]) :]
    return text


def damaged_value(random, value, chance):
    if random.random() < chance:
        return damaged(random, value) if isinstance(value, str) and random.random() < 0.7 else random.choice(VALUES)
    if isinstance(value, dict):
        return {key: damaged_value(random, item, chance) for key, item in value.items()}
    return [damaged_value(random, item, chance) for item in value] if isinstance(value, list) else value


def state_of(path):
    return fold([Session("fuzz", "CLI", extend(Record(), Reading(identify(str(path)))))])


STATES = [state_of(log) for log in LOGS]
PAGES = [render(lines_of(state, [], FRAME), FRAME) for state in STATES]


def damaged_json(random, text, chance):
    return json.dumps(damaged_value(random, json.loads(text), chance))


def render_all(address):
    write(render(lines_of(state_of(address), [], FRAME), FRAME)).encode()


def logs(recordings, random, folder):
    chance = random.choice(CHANCES)
    lines = random.choice(recordings).read_text().split("\n")[:-1]
    text = "".join(f"{damaged_json(random, line, chance)}\n" for line in lines)
    (path := folder / "log.jsonl").write_text(random.choice([text, damaged(random, text)]), errors="surrogatepass")
    render_all(path)


def damaged_cell(random, value, chance):
    if isinstance(value, str) and value.startswith(("{", "[")) and random.random() > chance:
        return damaged_json(random, value, chance)
    if random.random() > chance:
        return value
    return random.choice([None, -1, 1e300, b"\xff", damaged(random, str(value)).encode(errors="replace").decode()])


def databases(recordings, random, folder):
    """Damages the rows, and sometimes the file's own bytes."""
    chance = random.choice(CHANCES)
    (path := folder / "opencode.db").unlink(missing_ok=True)
    with contextlib.closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
        database.executescript(random.choice(recordings).read_text())
        tables = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        sessions = [
            row
            for table in tables
            if table in ("session", "session_v2")
            for row in database.execute(f"SELECT id FROM {table}")
        ]
        for table in tables:
            rows = database.execute(f"SELECT * FROM {table}").fetchall()
            database.execute(f"DELETE FROM {table}")
            for row in rows:
                cells = [damaged_cell(random, cell, chance) for cell in row]
                with contextlib.suppress(sqlite3.IntegrityError):
                    database.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(cells))})", cells)
        data = bytearray(database.serialize())
    for _ in range(random.choice([0, 0, 0, 20])):
        data[random.randrange(len(data))] = random.randrange(256)
    path.write_bytes(data)
    render_all(f"{path}#{random.choice(sessions)[0]}")


def whole_documents(recordings, random, folder):
    text = damaged_json(random, random.choice(recordings).read_text(), random.choice(CHANCES))
    (path := folder / "session.json").write_text(random.choice([text, damaged(random, text)]), errors="surrogatepass")
    render_all(path)


def reader_of(name):
    """A target that damages the recordings in one folder, of whatever kinds they are."""
    kinds = {logs: "*.jsonl", databases: "*.sql", whole_documents: "*.json"}
    found = {
        kind: sorted(set((RECORDED / name).rglob(pattern)) - set(RECORDED.rglob("*.meta.json")))
        for kind, pattern in kinds.items()
    }
    choices = [(kind, recordings) for kind, recordings in found.items() if recordings]

    def target(random, folder):
        kind, recordings = random.choice(choices)
        kind(recordings, random, folder)

    target.__name__ = name
    return target


def arguments(random, folder):
    cli = random.choice(adapters.names())
    words = [*adapters.load(cli).arities, *launch_options.OPTIONS, cli, "--", "-", "", "resume", "exec", "run", "a b"]
    args = [random.choice(words) for _ in range(random.randrange(8))]
    args = [damaged(random, word).replace("\0", "") if random.random() < 0.2 else word for word in args]
    program, adapter = Program(cli, str(folder / cli), str(folder)), adapters.load(cli)
    with contextlib.suppress(OSError, UnicodeError):  # An argument names a file that cannot be opened.
        if adapter.classify(args, program).kind != "other":
            adapter.inject(args, program, Injection("System", random.choice(["", "First"]), "/file", str(folder)))
    launch_options.parse(Home(str(folder), str(folder)), args)


def exports(random, folder):
    text = portable.exported({"text": write(random.choice(PAGES)), "root": FRAME.root, "at": FRAME.at}, "dev")
    data = damaged(random, text).encode(random.choice(["utf-8", "utf-8-sig", "utf-16"]), "surrogatepass")
    items = parse(portable.imported(textfiles.decode(data, "export.md"), "export.md", FRAME.root))
    write({"title": "", "origin": "", "history": "", "items": items}).encode()


def edited_handoffs(random, folder):
    state, page = random.choice(list(zip(STATES, PAGES, strict=True)))
    edits = edits_between(page["items"], damaged(random, write(page)), random.choice([0, 2e9]))
    write(render(lines_of(state, edits, FRAME), FRAME)).encode()


READERS = [reader_of(path.name) for path in sorted(RECORDED.iterdir()) if path.is_dir()]
TARGETS = {target.__name__: target for target in (*READERS, arguments, exports, edited_handoffs)}


def is_accepted(target, seed, folder):
    try:
        target(Random(seed), folder)
    except WarmstartError:
        return False
    except BaseException as error:
        error.add_note(f"{target.__name__}, seed {seed}")
        raise
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--minutes", type=float, default=10)
    chosen = parser.parse_args()
    signal.signal(signal.SIGPROF, signal.default_int_handler)
    accepted = 0
    with tempfile.TemporaryDirectory() as folder:
        for seed in itertools.count():
            if time.process_time() > 60 * chosen.minutes:
                break
            signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)
            accepted += is_accepted(TARGETS[chosen.target], seed, Path(folder))
    signal.setitimer(signal.ITIMER_PROF, 0)
    print(f"{chosen.target}: {seed:,} inputs, {accepted:,} accepted, no crash and no hang")


if __name__ == "__main__":
    main()
