"""Where Copilot CLI keeps its transcripts: session-state/ID/events.jsonl."""

import os

from warmstart.adapters.locating import Locator, Trail
from warmstart.adapters.transcripts import TranscriptError, identify


class Logs(Locator):
    # A resumed session gets its marker wherever the file had got to.
    marker_within = 256 << 20

    def transcripts(self, trail: Trail) -> list[str]:
        """The hook reports each session by its path. Only without it is the marker looked for."""
        if reported := [path for path in trail.reported if os.path.isabs(path)]:
            return list(filter(os.path.isfile, reported))
        return _without_nested(super().transcripts(trail))

    def is_of(self, path: str, session: str) -> bool:
        return os.path.basename(os.path.dirname(path)).startswith(session)


def _without_nested(paths: list[str]) -> list[str]:
    """A Copilot CLI that a tool call starts inherits our instructions, marker and all. It is scripted, and later."""
    if len(paths) < 2:
        return paths
    found = []
    for path in paths:
        try:
            found.append(identify(path))
        except TranscriptError:
            continue
    found.sort(key=lambda transcript: transcript.started)
    return [transcript.path for transcript in found if transcript is found[0] or not transcript.scripted]
