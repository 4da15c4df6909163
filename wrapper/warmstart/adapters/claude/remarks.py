"""What Claude Code records about a session beside its messages: titles, recaps, goals and pull requests."""

import re

from warmstart.adapters.claude.records import ClaudeLine
from warmstart.adapters.claude.tools import content_text
from warmstart.adapters.claude.user_text import inside
from warmstart.adapters.readers import mapping, string
from warmstart.handoff.events import Remark

RECORDS = frozenset(["ai-title", "custom-title", "pr-link", "system"])
_RECAP_ADVICE = re.compile(r" ?\([\w ]{1,20} recaps in /config\)$")


def remark_in(at: float, record: ClaudeLine) -> Remark | None:
    if title := string(record.customTitle or record.aiTitle):
        return Remark(at, "title", title)
    if address := string(record.prUrl):
        return Remark(at, "pull_request", address)
    if record.subtype == "away_summary":
        return Remark(at, "recap", _RECAP_ADVICE.sub("", content_text(record.content)))
    if mapping(record.commandRun).get("command") == "recap":
        recap = inside("local-command-stdout", content_text(record.content))
        return Remark(at, "recap", recap) if recap else None
    if record.attachment and record.attachment.met is True:
        # A goal that the user cleared is logged as met, too (2.1.358).
        return Remark(at, "goal_cleared" if record.attachment.sentinel else "goal_met")
    return None
