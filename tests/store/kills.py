"""Runs a command that is killed at its first change of a file, then afresh at its second, and so on."""

import shutil
import sys
from itertools import count

RUN = "from warmstart.cli.main import main; main()"
KILL_AT_STEP = f"""
import os, sys
left = int(sys.argv.pop())
def dying(change):
    def changed(*paths, **options):
        global left
        if (left := left - 1) < 0:
            os._exit(9)
        return change(*paths, **options)
    return changed
os.replace, os.rename, os.unlink = map(dying, (os.replace, os.rename, os.unlink))
{RUN}
"""


def killed_at_each_write(user, *command, stride=1):
    """Yields after each run, with the store as the kill left it."""
    shutil.copytree(user.data / "store", user.home / "before")
    for step in count(0, stride):
        shutil.rmtree(user.data / "store")
        shutil.copytree(user.home / "before", user.data / "store")
        status = user.run(sys.executable, "-c", KILL_AT_STEP, *command, step, status=None).returncode
        assert status in (0, 9)
        yield
        if status == 0:
            assert step > 5
            return
