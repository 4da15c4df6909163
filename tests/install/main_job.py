"""Runs the main job in a HOME where warmstart has been installed, through that HOME's own shell set-up."""

import contextlib
import sys
from pathlib import Path

from tests.support.user import User

with contextlib.closing(User(Path(sys.argv[1]).resolve())) as user:
    del user.env["WARMSTART_HOME"]
    user.work("bash -ic claude")
    briefing = user.peek("bash -ic codex-review").briefing
    assert "Do not touch billing/." in briefing and "Mode: review" in briefing, briefing
    assert user.spawn("bash -ic 'agent show --briefing'").end() == 0
