"""The lines for what is settled or still open: rules, decisions, notes, findings, checks and next steps."""

from collections.abc import Iterator
from posixpath import join

from warmstart.handoff.markdown.authors import attributed
from warmstart.handoff.markdown.budget import WHOLE, Line, Rank, fixed
from warmstart.handoff.markdown.quoted import quoted_list
from warmstart.handoff.session.messages import is_open_question, reply_pieces
from warmstart.handoff.state.stances import relation
from warmstart.handoff.state.state import Check, Fact, State
from warmstart.text.excerpts import Piece, clipped
from warmstart.text.terms import subject

_OLD_RULES_BYTES = 700
_PROMINENT = 4
_TODOS = 6
_FILES = 4
_STATUSES = {"open": "", "asked": "(being fixed) ", "deferred": "(put off by the user) "}


def rules(state: State) -> Iterator[Line]:
    """Those from earlier lines of work must leave room for this one."""
    room, lines = _OLD_RULES_BYTES, []
    for rule in reversed(state.rules):
        room -= len(rule.text.encode()) if rule.at < state.fresh_start else 0
        kind = "passing_rule" if rule.scope == "turn" else "rule"
        line = fixed(kind, rule.at, rule.text, Rank.RULES if room > 0 else Rank.SPARE, "user")
        lines.append(attributed(line, rule.author))
    return reversed(lines)


def facts(state: State, quoted: set[float], goal: str) -> Iterator[Line]:
    """`quoted` has the times of the messages that are quoted anyway."""
    for number, fact in enumerate(state.facts):
        is_old = fact.at < state.fresh_start
        if fact.kind.startswith("summary_"):
            continue
        if (is_old and fact.kind in ("left", "ruled_out", "reversed", "worked")) or _is_overruled(state, fact):
            continue
        if (fact.kind == "said" and fact.at in quoted and not is_old) or (fact.kind == "stated" and fact.text == goal):
            continue
        later = sum(other.kind == fact.kind for other in state.facts[number + 1 :])
        rank = Rank.SETTLED if later < _PROMINENT else Rank.FULLER
        rank = Rank.NEXT if fact.kind == "left" else Rank.EARLIER if is_old and fact.kind != "noted_rule" else rank
        yield _fact(fact, rank)


def _is_overruled(state: State, fact: Fact) -> bool:
    """No rule or decision of the agent's stands against the user's rules, or doubles one."""
    return fact.kind in ("noted_rule", "reason") and any(
        relation(rule.text, fact.text) != "unrelated" for rule in state.rules
    )


def _fact(fact: Fact, rank: Rank) -> Line:
    if fact.about:
        return fixed(fact.kind, fact.at, f"“{fact.about}” User: “{fact.text}”", rank, "user")
    return fixed(fact.kind, fact.at, fact.text, rank, "user" if fact.kind in ("stated", "said") else "agent")


def findings(state: State) -> Iterator[Line]:
    for finding in state.findings:
        if finding.status in _STATUSES:
            sizes = [(Rank.OBSERVED, 200), (Rank.SETTLED, WHOLE)]
            yield Line("finding", finding.at, finding.pieces, sizes, f"{finding.number}. {_STATUSES[finding.status]}")
    for status, outcome in (("fixed", "Done, at the user's request"), ("declined", "Declined by the user")):
        if closed := [finding for finding in state.findings if finding.status == status]:
            numbers = ", ".join(str(finding.number) for finding in closed)
            yield fixed("finding", closed[0].at, f"{outcome}: {numbers}.", Rank.OBSERVED)


def checks(state: State) -> Iterator[Line]:
    """Every failure that nothing has cleared, and the latest other results."""
    failed = [check for check in state.checks if check.passed is False]
    others = [check for check in state.checks if check.passed is not False]
    for check in sorted([*failed[-3:], *others[-3:]], key=lambda check: check.at):
        is_main = check in failed[-2:] or (check in others[-2:] and not check.files_changed)
        yield fixed("result", check.at, _result(check), Rank.OBSERVED if is_main else Rank.EARLIER)


def _result(check: Check) -> str:
    command = f"cd {check.folder} && " * bool(check.folder) + clipped(check.text, 130)
    result = {True: "passed", False: "failed", None: "was run, with its status hidden"}[check.passed]
    rerun = ", then was run again with its status hidden" * check.is_rerun
    return f"`{command}` {result}{rerun}{', and files have changed since' * (check.files_changed and not rerun)}"


def logged_git(state: State, root: str, at: float) -> Iterator[Line]:
    """For where git cannot be asked."""
    repository = state.repository
    if repository.commit is not None:
        pushed = "and pushed" if repository.is_pushed else "with no push since"
        yield fixed(
            "logged",
            at,
            f"the agent last committed {quoted_list([repository.commit]) or 'its work'}, {pushed}",
            Rank.OBSERVED,
        )
    if paths := repository.edited[-_FILES:]:
        more = f" and {len(repository.edited) - _FILES} more" * (len(repository.edited) > _FILES)
        before = "edited, with no commit by the agent since: "
        yield Line(
            "logged",
            at,
            (Piece(", ".join(join(root, path) for path in paths) + more),),
            [(Rank.OBSERVED, WHOLE)],
            before,
            paths=paths,
        )


def next_steps(state: State) -> Iterator[Line]:
    if not (last := state.last_work):
        return
    if last.ending != "finished":
        yield fixed("next", last.at, "Finish the turn under “Where it stopped”.", Rank.NEXT)
    closing = reply_pieces(last.reply)[-2:]
    if asked := [piece.text for piece in closing if is_open_question(piece.text)]:
        # "Want me to do that?" needs the sentence before it.
        text = " ".join(asked if subject(" ".join(asked)) else [piece.text for piece in closing])
        yield fixed("question", last.at, clipped(text, 240), Rank.NEXT)
    if waiting := [finding for finding in state.findings if finding.status in ("open", "asked")]:
        since = " Files have changed since, so check which still hold." * bool(waiting[0].edits_since)
        yield fixed(
            "next", last.at, f"Open review findings: {', '.join(str(one.number) for one in waiting)}.{since}", Rank.NEXT
        )
    for todo in [todo for todo in state.todos if todo.status != "completed"][:_TODOS]:
        yield fixed(
            "todo", last.at, "(begun) " * (todo.status == "in_progress") + clipped(todo.text, 200), Rank.OBSERVED
        )
