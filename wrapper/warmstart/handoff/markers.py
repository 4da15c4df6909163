"""How our own text is marked in a conversation, so that it is never extracted again."""

BRIEFING_OPEN = "<warmstart-briefing"
BRIEFING_CLOSE = "</warmstart-briefing>"

# First messages that we send for the user. Each is one line. Transcripts keep them, so the prefixes never change.
WAIT_PREFIX = "[warmstart: restate]"
GO_PREFIX = "[warmstart: go]"
WAIT = f"{WAIT_PREFIX} From the handoff, restate the goal and the rules in a few lines. Then wait for me."
GO = f"{GO_PREFIX} Pick up the work in the handoff now, as your mode describes."

NOTE_PREFIX = "Handoff:"
REMEMBER = "remember"
REMEMBER_EVERYWHERE = "remember everywhere"
NOTE_KINDS = ("goal", "rule", "decided", "rejected", "worked", "failed", "next", "drop")
# Only the agent's replies have the last two. A person has `agent remember`.
AGENTS_NOTE_KINDS = (*NOTE_KINDS, REMEMBER, REMEMBER_EVERYWHERE)


def opening_tag(launch_id: str) -> str:
    """The briefing's first line, by which a launch also recognises its own transcripts."""
    return f'{BRIEFING_OPEN} launch="{launch_id}">'


def without_briefing(text: str) -> str:
    """What follows the briefing in one of our files: the user's own instructions."""
    return text.partition(BRIEFING_CLOSE)[2].strip() if text.startswith(BRIEFING_OPEN) else text
