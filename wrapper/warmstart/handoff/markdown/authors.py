"""Another person's words carry their name, so that they never stand as the user's own."""

from msgspec.structs import replace

from warmstart.handoff.markdown.budget import Line, Rank
from warmstart.handoff.markdown.page import Item
from warmstart.text.patterns import deferred

# The kinds of line that would read as the user's words. The agent's claims need no name.
_SPOKEN = ("passing_rule", "noted_rule", "user", "last_user", "said", "stated", "decided", "next")
_NAME_IN_BRACKETS = deferred(r"\A\(by [^\n]{1,60}?\) ")


def attributed(line: Line, author: str) -> Line:
    if not author:
        return line
    line = replace(line, author=author, sizes=[(max(rank, Rank.RULES), size) for rank, size in line.sizes])
    if line.kind == "rule":
        return replace(line, kind="others_rule", before=f"{author}: ")
    if line.kind in _SPOKEN and not _NAME_IN_BRACKETS.match(line.text()):
        return replace(line, before=f"(by {author}) {line.before}")
    return line


def without_name(shown: Item) -> str:
    """The line's text as its author saw it."""
    if shown["kind"] == "others_rule":
        return shown["text"].partition(": ")[2]
    return _NAME_IN_BRACKETS.sub("", shown["text"])
