"""The lines for what is settled or still open: rules, decisions, notes, findings, checks and next steps."""

from collections.abc import Iterator
from posixpath import join

from warmstart.handoff.markdown.authors import attributed
from warmstart.handoff.markdown.budget import WHOLE, Line, Rank, fixed
from warmstart.handoff.markdown.quoted import quoted_list
from warmstart.handoff.session.messages import is_open_question, reply_pieces
from warmstart.handoff.state.findings import is_stale
from warmstart.handoff.state.stances import relation
from warmstart.handoff.state.state import EXTRACTS, Check, Fact, Review, State
from warmstart.text.clipping import clipped
from warmstart.text.excerpts import Piece
from warmstart.text.terms import subject

_OLD_RULES_BYTES = 700
_PROMINENT = 4
_TODOS = 6
_FILES = 4
_ONLY_FOR_THEIR_TASK = ("left", "worked", *EXTRACTS)
_LATER_WORDS = ("later_choice", "objection")
_RESULTS = {True: "passed", False: "failed", None: "was run, with its status hidden"}


def rules(state: State) -> Iterator[Line]:
    """Rules from before the present work share a small allowance. The oldest beyond it get only spare room."""
    allowance = _OLD_RULES_BYTES
    lines = []
    for rule in reversed(state.rules):
        if rule.at < state.fresh_start:
            allowance -= len(rule.text.encode())
        kind = "passing_rule" if rule.scope == "turn" else "rule"
        line = fixed(kind, rule.at, rule.text, Rank.RULES if allowance > 0 else Rank.SPARE, "user")
        line.ends_with_task = rule.scope != "standing"
        lines.append(attributed(line, rule.author))
    return reversed(lines)


def facts(state: State, quoted: set[float], goal: str) -> Iterator[Line]:
    """`quoted` has the times of the messages that are quoted anyway."""
    standing = {rule.text for rule in state.rules}
    for index, fact in enumerate(state.facts):
        is_old = fact.at < state.fresh_start
        if fact.kind.startswith("summary_") or _is_overruled(state, fact):
            continue
        if is_old and fact.kind in _ONLY_FOR_THEIR_TASK and fact.rule not in standing:
            continue
        if (fact.kind == "said" and fact.at in quoted and not is_old) or (fact.kind == "stated" and fact.text == goal):
            continue
        newer = sum(other.kind == fact.kind for other in state.facts[index + 1 :])
        if fact.kind == "left":
            rank = Rank.NEXT
        elif is_old and fact.kind not in ("noted_rule", "mention"):
            rank = Rank.EARLIER
        elif newer < _PROMINENT or fact.kind in _LATER_WORDS:  # Later words get room before what they are about.
            rank = Rank.SETTLED
        else:
            rank = Rank.FULLER
        yield _fact(fact, rank)


def _is_overruled(state: State, fact: Fact) -> bool:
    """Whether it is a rule or a decision of the agent's that contradicts or repeats a rule of the user's."""
    return fact.kind in ("noted_rule", "reason") and any(
        relation(rule.text, fact.text) != "unrelated" for rule in state.rules
    )


def _fact(fact: Fact, rank: Rank) -> Line:
    if fact.about:
        return fixed(fact.kind, fact.at, f"“{fact.about}” User: “{fact.text}”", rank, "user")
    kind = "stated" if fact.kind == "later_choice" else EXTRACTS.get(fact.kind, fact.kind)
    line = fixed(kind, fact.at, fact.text, rank, "user" if kind in ("stated", "said") else "agent")
    line.is_extract = fact.kind in EXTRACTS
    return line


def findings(review: Review | None) -> Iterator[Line]:
    if not review:
        return
    sizes = [(Rank.OBSERVED, 200), (Rank.SETTLED, WHOLE)]
    if is_stale(review):
        sizes = [(Rank.RECENT, 200), (Rank.WHOLE, WHOLE)]
    for finding in review.findings:
        yield Line("finding", review.at, finding.pieces, sizes, before=f"{finding.number}. ")


def checks(state: State) -> Iterator[Line]:
    """Every failure that nothing has cleared, and the latest other results."""
    failed = [check for check in state.checks if check.passed is False]
    others = [check for check in state.checks if check.passed is not False]
    for check in sorted([*failed[-3:], *others[-3:]], key=lambda check: check.at):
        is_main = check in failed[-2:] or (check in others[-2:] and not check.files_changed)
        yield fixed("result", check.at, _result(check), Rank.OBSERVED if is_main else Rank.EARLIER)


def _result(check: Check) -> str:
    command = clipped(check.text, 130)
    if check.folder:
        command = f"cd {check.folder} && {command}"
    result = f"`{command}` {_RESULTS[check.passed]}"
    if check.is_rerun:
        return f"{result}, then was run again with its status hidden"
    if check.files_changed:
        return f"{result}, and files have changed since"
    return result


def logged_git(state: State, root: str, at: float) -> Iterator[Line]:
    """The agent's last commit and its edits since, from the log, for where git cannot be asked."""
    repository = state.repository
    if repository.commit is not None:
        commit = quoted_list([repository.commit]) or "its work"
        pushed = "and pushed" if repository.is_pushed else "with no push since"
        yield fixed("logged", at, f"the agent last committed {commit}, {pushed}", Rank.OBSERVED)
    if paths := repository.edited[-_FILES:]:
        names = ", ".join(join(root, path) for path in paths)
        if len(repository.edited) > _FILES:
            names += f" and {len(repository.edited) - _FILES} more"
        before = "edited, with no commit by the agent since: "
        yield Line("logged", at, (Piece(names),), [(Rank.OBSERVED, WHOLE)], before, paths=paths)


def next_steps(state: State) -> Iterator[Line]:
    if not (last := state.last_work):
        return
    if last.ending != "finished":
        yield fixed("next", last.at, "Finish the turn under “Where it stopped”.", Rank.NEXT)
    closing = [piece for piece in reply_pieces(last.reply) if any(map(str.isalnum, piece.text))][-2:]
    if asked := [piece.text for piece in closing if is_open_question(piece.text)]:
        # "Want me to do that?" needs the sentence before it.
        text = " ".join(asked if subject(" ".join(asked)) else [piece.text for piece in closing])
        yield fixed("question", last.at, clipped(text, 240), Rank.NEXT)
    if state.review and not is_stale(state.review):
        yield fixed("next", last.at, _review_step(state.review), Rank.NEXT)
    for todo in [todo for todo in state.todos if todo.status != "completed"][:_TODOS]:
        text = clipped(todo.text, 200)
        if todo.status == "in_progress":
            text = f"(begun) {text}"
        yield fixed("todo", last.at, text, Rank.OBSERVED)


def _review_step(review: Review) -> str:
    """Findings are called open only while nothing has followed the review."""
    if review.turns_with_edits:
        return "Files have changed since the review. Read what followed it, and check which findings still hold."
    if review.is_answered:
        return "The user has written since the review. Read what followed it before you act on a finding."
    numbers = ", ".join(str(finding.number) for finding in review.findings)
    return f"Open review findings: {numbers}."
