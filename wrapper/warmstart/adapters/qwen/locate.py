"""Where Qwen Code keeps its transcripts: projects/<the directory, with dashes>/chats/<id>.jsonl."""

import os

from warmstart.adapters.locating import Locator, ProcessWatch, Trail, dashed
from warmstart.adapters.qwen import config
from warmstart.adapters.qwen.spec import session_id_for
from warmstart.launcher.files import stems


class Logs(Locator):
    def transcripts(self, trail: Trail) -> list[str]:
        """The log holds neither the system text nor the hook's, so no marker is looked for in it."""
        found = []
        for session in (*trail.reported, session_id_for(trail.marker)):
            if os.path.isabs(session) and os.path.isfile(session):
                found.append(session)
            else:  # It is an id, or the session has moved to another directory.
                found += _named(trail.logs, os.path.basename(session).removesuffix(".jsonl"))[:1]
        return list(dict.fromkeys(found))

    def past_transcripts(self, root: str = "", session: str = "") -> list[str]:
        logs = self.spec.logs_folder()
        if session and not root:
            return _named(logs, os.path.basename(session))
        folders = [f"{logs}/{name}/chats" for name in stems(logs) if name.startswith(dashed(root))]
        # A name with a second dot is that of a file which accompanies a log.
        return [
            f"{folder}/{stem}.jsonl"
            for folder in filter(os.path.isdir, folders)
            for stem in stems(folder, ".jsonl")
            if "." not in stem
        ]

    def watch(self, pid: int) -> ProcessWatch:
        from warmstart.adapters.qwen.live_session import LiveSession  # It loads psutil, which commands do without.

        return LiveSession(pid, f"{config.own_folder()}/sessions")


def _named(logs: str, session: str) -> list[str]:
    return [path for folder in stems(logs) if os.path.isfile(path := f"{logs}/{folder}/chats/{session}.jsonl")]
