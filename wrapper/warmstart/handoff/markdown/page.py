"""Writes a handoff's lines as Markdown. They are plain data, since they are stored as JSON."""

from collections.abc import Iterable
from typing import NotRequired, TypedDict


class Item(TypedDict):
    section: str
    kind: str
    text: str
    paths: NotRequired[list[str]]
    """The files that it names and that should exist, relative to the worktree where they are inside it."""
    rank: NotRequired[int]
    """Over budget, the highest goes first."""
    tokens: NotRequired[int]
    at: NotRequired[float]
    """The time of the message or the edit that it comes from."""


class Page(TypedDict):
    title: str
    origin: str
    history: str
    items: list[Item]


# Each section, and its name as a field.
SECTIONS = {
    "Goal": "goal", "Rules": "rules", "Decisions": "decisions", "Progress": "progress", "Said earlier": "said",
    "Where it stopped": "stopped", "Environment": "environment", "Changed": "changed", "Next": "next",
}  # fmt: skip
# Each section's kinds of line, and the label that says whose words follow.
_LABELS = {
    "Goal": {
        "goal": "", "part": "Part of: ", "follows": "Follows on from: ", "context": "Agent: ",
        "summary_goal": "Summary: ",
    },
    "Rules": {
        "rule": "", "others_rule": "Rule from ", "passing_rule": "For the last request only: ",
        "noted_rule": "Noted by the agent: ",
    },
    "Decisions": {
        "decided": "", "stated": "User: ", "reason": "Agent: ", "rejected": "Rejected: ",
        "summary_decision": "Summary: ",
    },
    "Progress": {
        "progress": "", "task": "Earlier task: ", "user": "User: ", "claim": "Agent: ", "interim": "Agent, midway: ",
        "unchecked": "Claim to check: ", "worked": "Worked: ", "failed": "Failed: ", "finding": "Review: ",
        "summary_progress": "Summary: ", "summary_dead_end": "Summary, dead end: ", "summary_task": "Summary, task: ",
    },
    "Said earlier": {"said": ""},
    "Where it stopped": {
        "stopped": "", "last_user": "User: ", "trail": "The agent had: ", "last_reply": "Agent: ",
        "last_claim": "Claim to check: ", "recap": "The CLI's recap: ", "summary_stop": "Summary: ",
    },
    "Environment": {
        "environment": "", "git": "", "result": "", "uncommitted": "Uncommitted: ", "file": "Changed ",
        "logged": "From the log, not from git: ", "document": "A document that the user named: ",
    },
    "Changed": {"change": "", "conflict": "Conflict, so stop and ask: "},
    "Next": {
        "next": "", "left": "Agent: ", "todo": "To do: ", "question": "The user has not answered: ",
        "summary_next": "Summary: ",
    },
}  # fmt: skip
# No new line has these kinds. Edits, versions and exports of earlier releases do, and are still shown.
_RETIRED_LABELS = {
    "Goal": {
        "opening": "Began with: ", "origin": "Earlier, answered: ", "latest": "Later, answered: ",
        "amendment": "Then changed: ",
    },
    "Decisions": {"proposed": "Proposed, not yet accepted: "},
    "Progress": {
        "asked": "User, earlier: ", "disputed": "Tried, and the user objected: ", "doing": "In progress: ",
        "check": "Ran ", "undone": "Undone: ", "no_help": "Did not help: ", "ruled_out": "Ruled out: ",
        "unwanted": "The user asked to undo: ",
    },
    "Changed": {"lifted": "Lifted: ", "reversed": "Reversed: "},
    "Next": {"open": "Unfinished request: "},
}  # fmt: skip
KINDS = {
    kind: (section, label)
    for labels in (_LABELS, _RETIRED_LABELS)
    for section, kinds in labels.items()
    for kind, label in kinds.items()
}
# An item of these sections can have several lines, so that a quotation keeps its lists and paragraphs.
QUOTING = ("Goal", "Progress", "Said earlier", "Where it stopped")
OBSERVED_RANK = 4
PEOPLES_RULES = ("rule", "others_rule")
MAIN_GOALS = ("goal", "opening", "summary_goal")
AS_CLAIMS = dict.fromkeys(("claim", "worked", "interim", "summary_progress"), "unchecked") | {
    "last_reply": "last_claim"
}
POINTERS = ("History: ", "Everything else: ")
LATEST = "This is the latest, and replaces earlier ones."

_CONTINUE = "Follow the rules. Quotes run oldest first, and later words win. The agent's are claims to check."
_REVIEW = "Follow the rules. You are reviewing: the author's conclusions are claims to check."
_LINE_BREAKS = dict.fromkeys(map(ord, "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"), "\n")


def item(kind: str, text: str) -> Item:
    section = KINDS[kind][0]
    lines = _lines(text)
    return {"section": section, "kind": kind, "text": defused(("\n" if section in QUOTING else " ").join(lines))}


def inline(text: str) -> str:
    """Text as one line, which can neither open nor close a briefing."""
    return defused(" ".join(_lines(text)))


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.translate(_LINE_BREAKS).split("\n") if line.strip()]


def defused(text: str) -> str:
    """Replace the "<" of each of our own tags with a look-alike, so that quoted text cannot pass for one."""
    first, *parts = text.split("<")
    pieces = [first]
    for part in parts:
        is_our_tag = part[:11].lower().lstrip("/").startswith("warmstart-")
        pieces += ["‹" if is_our_tag else "<", part]
    return "".join(pieces)


def line_of(shown: Item) -> str:
    """The item as it reads after its bullet. Its further lines are indented, and none starts markup but a list."""
    label = KINDS.get(shown["kind"], ("", ""))[1]
    first, *others = shown["text"].split("\n")
    if not label and (is_list_entry(first) or _starts_markup(first)):
        first = f"\\{first}"
    return "\n  ".join([label + first, *(f"\\{line}" if _starts_markup(line) else line for line in others)])


def is_list_entry(line: str) -> bool:
    word = line.partition(" ")[0]
    return word in ("-", "+", "*") or (word[:-1].isdecimal() and word[-1] in ".)")


def _starts_markup(line: str) -> bool:
    is_heading = not line.partition(" ")[0].strip("#")
    return is_heading or line.startswith((">", "<", "```", "~~~", "---", "===", "___", "***"))


def in_order(items: Iterable[Item]) -> list[Item]:
    return sorted(items, key=lambda shown: list(SECTIONS).index(shown["section"]))


def write(page: Page, review: bool = False) -> str:
    lines = [f"# Handoff: {page['title']}", f"{page['origin']} {LATEST} {_REVIEW if review else _CONTINUE}"]
    section = ""
    for shown in in_order(page["items"]):
        if shown["section"] != section:
            section = shown["section"]
            lines += ["", f"## {section}"]
        kind = AS_CLAIMS.get(shown["kind"], shown["kind"]) if review else shown["kind"]
        lines.append(f"- {line_of({**shown, 'kind': kind})}")
    if page["history"]:
        lines += ["", POINTERS[0] + page["history"]]
    return "\n".join(lines) + "\n"
