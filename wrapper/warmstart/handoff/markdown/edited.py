"""Lays edits over the lines. A person's outrank the user's messages, which outrank the agent and a model's edits."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from warmstart.handoff.markdown import imported
from warmstart.handoff.markdown.authors import attributed
from warmstart.handoff.markdown.budget import Line, Rank, fixed
from warmstart.handoff.markdown.page import KINDS, MAIN_GOALS
from warmstart.handoff.state.edits import Edit
from warmstart.handoff.state.notes import LINE_KINDS
from warmstart.handoff.state.stances import relation, stance
from warmstart.handoff.state.state import State
from warmstart.text.clipping import CUT
from warmstart.text.excerpts import Piece
from warmstart.text.patterns import deferred
from warmstart.text.redact import clean
from warmstart.text.sentences import asks, has, sentences
from warmstart.text.terms import plain, terms

_RANKS = {"Goal": Rank.GOAL, "Rules": Rank.RULES}
_MODELS_KINDS = {**LINE_KINDS, "goal": "context", "progress": "claim"}
_PASSING = ("Where it stopped", "Next")
_OBSERVED = ("git", "uncommitted", "logged")
_SAME_START = 30
_LIST_MARKER = deferred(r"^(?:[-+*]|\d{1,9}[.)]) ")


def edited(lines: list[Line], edits: Iterable[Edit], state: State) -> list[Line]:
    """Drops come before the adds of the same moment, which reword them."""
    for edit in sorted(dict.fromkeys(edits), key=lambda edit: (edit.at, edit.action == "add")):
        if not (text := clean(edit.text).strip()):
            continue
        if edit.action == "drop":
            lines = [kept for line in lines if (kept := _without(line, replace(edit, text=text)))]
        elif new := _added(replace(edit, text=text), state):
            if new.is_imported:
                lines = imported.joined_to(lines, new)
            else:
                lines = [*(line for line in lines if not _replaces(new, line)), new]
    return [line for line in imported.in_turn(lines) if not _is_overruled(line, lines)]


def _without(line: Line, drop: Edit) -> Line | None:
    """The line itself goes, and so do its sentences where another line quotes them. A similar line stays."""
    section = KINDS.get(drop.kind, ("", ""))[0]
    is_binding = line.section == "Rules" or line.kind in MAIN_GOALS
    if (drop.by == "model" and line.by != "agent") or (is_binding and section not in ("", line.section)):
        return line
    if drop.author and line.author != drop.author and (line.section == "Rules" or line.by == "person"):
        return line
    if line.section == "Rules" and line.by == "user" and line.at > drop.at:  # They have given the order again.
        return line
    whole, dropped, is_earlier = plain(line.text()), plain(drop.text), line.at <= drop.at
    is_telling = is_earlier or len(terms(drop.text)) > 1
    is_shortened = (
        CUT in drop.text and is_earlier and line.kind == drop.kind and whole.startswith(dropped[:_SAME_START])
    )
    is_recalled = line.section == "Changed" and line.text().startswith(f"“{drop.text}”")
    is_same = whole == dropped if dropped.strip() else line.text() == drop.text
    if is_shortened or is_recalled or (is_telling and is_same):
        return None
    # A listed rule has a lead-in, which its quotation lacks.
    named = set()
    if is_telling:
        lines = (_LIST_MARKER.sub("", text) for text in drop.text.split("\n"))
        named = {plain(sentence) for text in lines for sentence in sentences(text)}
        named.add(plain(drop.text.partition(": ")[2] or drop.text))

    def is_named(piece: Piece) -> bool:
        return plain(piece.text) in named or (
            not section and is_earlier and len(dropped) > 2 and dropped in plain(piece.text)
        )

    pieces = tuple(piece for piece in line.pieces if not is_named(piece))
    return replace(line, pieces=pieces) if pieces else None


def _added(edit: Edit, state: State) -> Line | None:
    kind = edit.kind if edit.kind in KINDS else "progress"
    section = KINDS[kind][0]
    later = [exchange for exchange in state.recent if exchange.at > edit.at and exchange.role == "work"]
    has_moved_on = state.fresh_start > edit.at or any(has(exchange.words, "new_task") for exchange in later)
    if has_moved_on and not edit.author and later and all(exchange.author for exchange in later):
        # Only somebody else has moved on, so the user's note stays beside their work.
        has_moved_on, kind = False, "follows" if kind in MAIN_GOALS else kind
    is_aged = any(exchange.files for exchange in later) and (edit.imported or edit.by == "model")
    if (section in ("Goal", *_PASSING) and has_moved_on) or (section == "Next" and is_aged):
        return None
    if kind == "passing_rule" and later:
        return None
    if section == "Where it stopped" and later:
        kind, edit = "progress", replace(edit, text=KINDS[kind][1] + edit.text)
    if kind in _OBSERVED:  # Those are replaced whenever git is asked.
        kind, edit = "environment", replace(edit, text=KINDS[kind][1] + edit.text)
    if edit.by == "model":
        return attributed(fixed(_MODELS_KINDS.get(kind, kind), edit.at, edit.text, Rank.SETTLED), edit.author)
    if edit.imported:
        rank = imported.RANKS.get(KINDS[kind][0], Rank.SETTLED)
        rank = Rank.EARLIER if is_aged and section not in _RANKS else rank
    else:
        rank = _RANKS.get(section, Rank.NEXT)
    line = replace(fixed(kind, edit.at, edit.text, rank, "person"), is_imported=edit.imported)
    return attributed(line, edit.author)


def _replaces(new: Line, old: Line) -> bool:
    """An added line replaces its double, and an added goal the goal. A rule that says the opposite replaces nothing."""
    if (new.by != "person" and old.by != "agent") or (old.by == "person" and old.at == new.at):
        return False
    if new.author and old.section == "Rules" and old.author != new.author:
        return False
    if new.section == old.section and plain(new.text()) == plain(old.text()):
        return True
    return new.kind in MAIN_GOALS and old.section == "Goal"


def _is_overruled(line: Line, lines: Sequence[Line]) -> bool:
    """Whenever it was noted, a rule of the agent's does not stand against one of the user's."""
    theirs = (other.text() for other in lines if other.kind == "rule")
    return line.kind == "noted_rule" and any(relation(rule, line.text()) == "opposed" for rule in theirs)


def conflicts(lines: Sequence[Line], state: State) -> Iterator[Line]:
    """Where a rule still stands, though something later went against it."""
    for rule in (line for line in lines if line.kind == "rule"):
        text, later = rule.text(), [exchange for exchange in state.recent[-10:] if exchange.at >= rule.at]
        against = [f"{path} was changed" for exchange in later for path in exchange.files if _protects(text, path)]
        if rule.by == "person":
            firm = (said for exchange in later for said in exchange.message.own[:20] if not asks(said))
            against += [f"the user later said “{said}”" for said in firm if relation(said, text) == "opposed"]
        if against and not any(other.at > rule.at and has(other.text, "permit") for other in state.rules):
            yield fixed("conflict", later[-1].at, f"“{text}” stands, but {against[-1]}", Rank.NEXT)


def _protects(rule: str, path: str) -> bool:
    """Whether a rule such as "do not touch billing/" covers a path."""
    ban = stance(rule)
    names = (word.strip("`.,'\"") for word in re.findall(r"[!-~]+", rule))
    covers = (path == name or (name.endswith("/") and path.startswith(name)) for name in names)
    return "edit" in ban.senses and bool(ban.refused) and not ban.wanted and any(covers)
