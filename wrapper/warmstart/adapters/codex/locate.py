"""Where Codex keeps its transcripts, which it calls rollouts."""

import os
import time
from typing import Any

from warmstart.adapters.codex.markup import IMPORT_MARK
from warmstart.adapters.codex.rollout_names import TIME_END, is_rollout, thread_of
from warmstart.adapters.jsonl.marked import carries_marker
from warmstart.adapters.locating import Locator, ProcessWatch, Trail
from warmstart.handoff.markers import BRIEFING_OPEN
from warmstart.launcher.files import stems

# Names hold the local time, which can go back by an hour in autumn.
CLOCK_SLACK = 3660


class Logs(Locator):
    def transcripts(self, trail: Trail) -> list[str]:
        """`trail.reported` has the paths seen open, and the id of a thread resumed by name."""
        since = time.localtime(trail.at - CLOCK_SLACK)
        first_name = time.strftime("rollout-%Y-%m-%dT%H-%M-%S", since)
        known = {path for path in trail.reported if os.path.isfile(path)}
        # A reported thread whose file has moved, or of which only the id is known, may have begun on any day.
        lost = {thread_of(name) if "/" in name else name for name in set(trail.reported) - known}
        recent = _rollouts(trail.logs, "" if lost else time.strftime("%Y/%m/%d", since))
        for path in recent:
            is_candidate = path not in known and os.path.basename(path) >= first_name
            if is_candidate and carries_marker(path, trail.marker, self.is_injected):
                known.add(path)
        threads = lost | set(map(thread_of, known))
        # A backtrack continues its thread in a new file, without the marker, and that file replaces the earlier.
        ours = sorted(known.union(path for path in recent if thread_of(path) in threads), key=_order)
        return list({thread_of(path): path for path in ours}.values())

    def past_transcripts(self, root: str = "", session: str = "") -> list[str]:
        latest = {thread_of(path): path for path in sorted(_rollouts(self.spec.logs_folder(), ""), key=_order)}
        return [path for thread, path in latest.items() if session in ("", thread)]

    def app_folders(self, root: str, since: float) -> list[str]:
        """One for each day."""
        moments = range(int(since) - CLOCK_SLACK, int(time.time()) + 86400, 86400 // 2)
        days = dict.fromkeys(time.strftime("%Y/%m/%d", time.localtime(moment)) for moment in moments)
        return [f"{self.spec.logs_folder()}/sessions/{day}" for day in days]

    def is_copy(self, path: str) -> bool:
        """Whether Codex's `/import` made this rollout, and no message has followed the mark that ends it."""
        with open(path, "rb") as file:
            file.seek(max(0, os.path.getsize(path) - 8192))
            _, mark, after = file.read().rpartition(IMPORT_MARK.encode())
        return bool(mark) and b'"user' not in after.lower()

    def is_injected(self, record: Any) -> bool:
        if record["type"] != "response_item":
            return False
        message = record["payload"]
        return bool(message["role"] == "developer" or message["content"][0]["text"].startswith(BRIEFING_OPEN))

    def watch(self, pid: int) -> ProcessWatch:
        from warmstart.adapters.codex.open_rollouts import OpenRollouts  # It loads psutil, which commands do without.

        return OpenRollouts(pid)


def _order(path: str) -> str:
    """A thread's first file sorts first, and the rollout ids of the others rise with time."""
    return os.path.basename(path)[TIME_END:]


def _rollouts(home: str, first_day: str) -> list[str]:
    """The rollouts in sessions/YYYY/MM/DD/ from `first_day` on, and all archived ones. An empty day means any."""
    dates = [""]  # As "2026/", then "2026/12/", then "2026/12/25/".
    for _ in ("year", "month", "day"):
        longer = (f"{date}{name}/" for date in dates for name in stems(f"{home}/sessions/{date}") if name.isdecimal())
        dates = [date for date in longer if date >= f"{first_day}/"[: len(date)]]
    folders = [*(f"{home}/sessions/{date}" for date in dates), f"{home}/archived_sessions/"]
    return [folder + name for folder in folders for name in stems(folder) if is_rollout(name)]
