import os
import tempfile
from pathlib import Path

import pytest

from real.world import World


@pytest.fixture
def w():
    if not (clis := os.environ.get("WARMSTART_TEST_CLIS")):
        pytest.skip("the real CLIs are not installed; tests/real/run installs them")
    # Codex refuses to set up its helpers under /tmp.
    with tempfile.TemporaryDirectory(dir="/var/tmp", ignore_cleanup_errors=True) as root:
        world = World(Path(root).resolve(), Path(clis), Path(os.environ.get("WARMSTART_TEST_NEW_CLIS", clis)))
        yield world
        world.close()
