"""Stands before boot.py in the tests' shims, and notes which line follows which. Run alone, it merges the notes.

Starting coverage.py in each of some thousand short processes would triple the tests' time.
"""

import atexit
import marshal
import opcode
import os
import resource
import sys

REPOSITORY = os.path.abspath(f"{__file__}/../../..")
FOLDER = f"{REPOSITORY}/.cache/coverage"
PACKAGE = f"{REPOSITORY}/wrapper/warmstart/"
YIELD = opcode.opmap["YIELD_VALUE"]
arcs = {}


def follow(frame, _event, _value):
    code, last = frame.f_code, frame.f_lineno
    if not code.co_filename.startswith(PACKAGE):
        return None
    add = arcs.setdefault(code.co_filename, set()).add

    def step(frame, event, _value):
        nonlocal last
        if event == "line":
            add((last, last := frame.f_lineno))
        elif event == "return" and code.co_code[frame.f_lasti] != YIELD:
            add((last, -code.co_firstlineno))
        return step

    # A generator goes on from its last line, and a call comes from outside.
    last = last if last and last != code.co_firstlineno else -code.co_firstlineno
    return step


def save():
    if resource.getrlimit(resource.RLIMIT_FSIZE)[0] != resource.RLIM_INFINITY:  # A test's stand-in for a full disk.
        return
    try:
        with open(f"{FOLDER}/{os.urandom(8).hex()}.arcs", "wb") as file:
            marshal.dump(arcs, file)
    except OSError:
        pass  # A test has forbidden writing.


def saving_first(leave):
    return lambda *args: (save(), leave(*args))


def merge():
    from pathlib import Path

    import coverage

    for path in Path(FOLDER).glob("*.arcs"):
        try:
            found = marshal.loads(path.read_bytes())
        except (EOFError, ValueError):  # A test killed its writer.
            continue
        for name, pairs in found.items():
            arcs.setdefault(name, set()).update(pairs)
    data = coverage.CoverageData(f"{FOLDER}/data")
    data.read()
    data.add_arcs(arcs)


if sys.argv[1:]:
    del sys.argv[0]
    atexit.register(save)
    os._exit, os.execv, os.execve = map(saving_first, (os._exit, os.execv, os.execve))
    with open(sys.argv[0], "rb") as boot:
        program = compile(boot.read(), sys.argv[0], "exec")
    sys.settrace(None if os.environ.get("TESTS_UNTRACED") else follow)
    exec(program, {"__name__": "__main__"})
else:
    merge()
