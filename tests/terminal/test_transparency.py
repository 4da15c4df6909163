import contextlib
import ctypes
import multiprocessing
import sys

import pytest

from terminal.cases import CASES
from terminal.rig import TOOLS, Rig, prepare

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the rig reads /proc")
PR_SET_CHILD_SUBREAPER = 36


@pytest.fixture(scope="module")
def stubs(tmp_path_factory):
    root = tmp_path_factory.mktemp("stubs")
    prepare(root)
    return root


def observe(stubs, shims, name, results):
    """In a process of its own, which adopts every orphan, so that none goes unseen."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    for tool, through in [(TOOLS[0], None), *((tool, shims) for tool in TOOLS)]:
        with contextlib.closing(Rig(stubs, tool, through)) as rig:
            results.put(CASES[name](rig))


@pytest.mark.parametrize("name", CASES)
def test_a_shim_cannot_be_told_from_the_program(stubs, installation, name):
    processes = multiprocessing.get_context("fork")
    results = processes.SimpleQueue()
    observer = processes.Process(target=observe, args=(stubs, installation / "bin", name, results))

    observer.start()
    observer.join()

    assert observer.exitcode == 0
    directly = results.get()
    assert [results.get() for _ in TOOLS] == [directly] * len(TOOLS)
