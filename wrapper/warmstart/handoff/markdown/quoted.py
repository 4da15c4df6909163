"""The lines that quote the conversation: the goal, the progress, what was said earlier, and where it stopped."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec.structs import replace

from warmstart.handoff.markdown.budget import Line, Rank, fixed
from warmstart.handoff.session.commands import commit_subject, shell
from warmstart.handoff.session.exchanges import Exchange
from warmstart.handoff.session.messages import reply_pieces
from warmstart.handoff.session.record import Step
from warmstart.handoff.state.state import Request, State
from warmstart.handoff.state.tasks import theme
from warmstart.text.excerpts import Need, Piece, clipped, excerpt, joined
from warmstart.text.sentences import asks, has
from warmstart.text.terms import overlap, subject, terms

_GOAL_BYTES = 260
_EXCHANGES = 6
_TASK_EXCHANGES = 14
_EARLIER_TASKS = 5
_FILES_NAMED = 5
ENDINGS = {
    "limit": "A usage limit cut this turn off.",
    "interrupt": "The user interrupted this turn.",
    "open": "The session ended in the middle of this turn.",
}
_SPEAKERS = {
    "plan": "(a plan that they approved) ",
    "summary": "(the CLI's summary) ",
    "delegation": "(written by an agent) ",
}


def goal(state: State) -> Iterator[Line]:
    for task in state.tasks[-1:]:
        yield from _request("goal", task.latest, " (The CLI found this goal met.)" * task.is_met)
        if task.stated:
            yield fixed("context", task.latest.at, task.stated, Rank.NEXT)
        for request in {
            one.at: one for one in (theme(state), task.opening) if one and one.at != task.latest.at
        }.values():
            yield from _request("part" if request == task.opening else "follows", request)


def _request(kind: str, request: Request, after: str = "") -> Iterator[Line]:
    sizes = [(Rank.GOAL, 120), (Rank.NEXT, _GOAL_BYTES)]
    yield Line("context" if request.by_agent else kind, request.at, request.pieces, sizes, after=after, by="user")
    if request.context:
        yield fixed("context", request.at, request.context, Rank.NEXT)


def conversation(state: State, above: str) -> Iterator[Line]:
    """`above` is the text of the goal and the rules. A message that stands there whole is not quoted again."""
    if not (last := state.last_work):
        return
    spoken = [
        one for one, later in zip(state.recent, [*state.recent[1:], None], strict=True) if not _was_retyped(one, later)
    ]
    work = [one for one in spoken if one.role != "aside" and one is not last]
    began = state.tasks[-1].began if state.tasks else 0
    told = [one for one in work[-_EXCHANGES:] if one.at >= state.fresh_start] + [
        one for one in work[-_TASK_EXCHANGES:] if one.at >= began
    ]
    yield from _earlier_tasks(state, min(one.at for one in [*told, last]))
    said = set()
    lapsed = {fact.text for fact in state.facts if fact.kind == "said" and fact.at < state.fresh_start}
    for age, exchange in enumerate(one for one in reversed(spoken) if one is not last):
        if age and state.is_summarised(exchange):
            continue
        before = next((one for one in reversed(work) if one.at < exchange.at), None)
        is_setback = exchange.at >= state.fresh_start and bool(exchange.verdict or (before and before.verdict))
        if exchange in told or is_setback:
            yield from _told(state, exchange, age, is_setback)
        elif (
            (text := joined(exchange.message.pieces)) not in said
            and subject(exchange.words)
            and not _stands(exchange, above)
        ):
            said.add(text)
            rank = _rank(exchange) if exchange.at >= state.fresh_start else Rank.EARLIER
            line = _message("said", exchange, [(rank, 200), (Rank.EARLIER, 450), (Rank.SPARE, 900)])
            if exchange.at > last.at and exchange.reply:
                line.after = f" → Agent: {excerpt(reply_pieces(exchange.reply), 300)}"
            yield replace(line, pieces=tuple(piece for piece in line.pieces if piece.text not in lapsed))
    yield from _stopped(state, last, above)


def without_rules(line: Line, rules: set[str]) -> Line:
    """A rule stands once, so a message that gave it points there."""
    if line.kind not in ("user", "said") or not any(piece.text in rules for piece in line.pieces):
        return line
    pieces: list[Piece] = []
    for is_rule, run in groupby(line.pieces, key=lambda piece: piece.text in rules):
        pieces += [Piece("(see Rules)", Need.KEY)] if is_rule else run
    return replace(line, pieces=tuple(pieces))


def _rank(exchange: Exchange) -> Rank:
    """A message that says no to something is the likeliest to bind, and a plain question the least."""
    statements = [text for text in exchange.message.own[:20] if not asks(text) or has(text, "request")]
    if any(has(text, "negation", "limit", "duty") for text in statements):
        return Rank.RECENT
    return Rank.SAID if statements else Rank.EARLIER


def _was_retyped(exchange: Exchange, later: Exchange | None) -> bool:
    is_dropped = exchange.ending != "finished" and not exchange.trail
    return bool(later and is_dropped and exchange.words and overlap(terms(exchange.words), terms(later.words)) >= 0.8)


def _stands(exchange: Exchange, above: str) -> bool:
    pieces = exchange.message.pieces
    return all(
        piece.text in above or (len(pieces) > 1 and len(piece.text) < 12 and not subject(piece.text))
        for piece in pieces
    )


def _earlier_tasks(state: State, until: float) -> Iterator[Line]:
    ended = [task for task, later in zip(state.tasks, state.tasks[1:], strict=False) if later.began <= until]
    ended = [task for task in ended if not (task.sessions and task.sessions[-1] in state.summarised)]
    for task in ended[-_EARLIER_TASKS:]:
        result = (
            f"Committed {quoted_list(task.commits)}" if any(task.commits) else task.outcome and f"Agent: {task.outcome}"
        )
        rank = Rank.FULLER if task is ended[-1] else Rank.EARLIER
        yield Line(
            "task", task.began, task.opening.pieces, [(rank, 110)], after=f" → {result}" if result else "", by="user"
        )


def _told(state: State, exchange: Exchange, age: int, is_setback: bool) -> Iterator[Line]:
    """Fuller the later it is."""
    first = (
        Rank.SETTLED
        if age < 1 or (is_setback and age < _TASK_EXCHANGES)
        else Rank.RECENT
        if age < 4
        else _rank(exchange)
    )
    if exchange.message.pieces:
        yield _message("user", exchange, [(first, 280), (Rank.FULLER, 550), (Rank.SPARE, 1500)])
    growth = [(Rank.RECENT, 400), (Rank.FULLER, 700)] if age < 1 else [(Rank.FULLER, 330)] if age < 3 else []
    sizes = [(first if age < 4 or is_setback else Rank.FULLER, 170), *growth, (Rank.WHOLE, 500), (Rank.SPARE, 1500)]
    facts = observed_in(exchange) if age < 4 else ""
    if pieces := _reply(state, exchange):
        yield Line(exchange.verdict or "claim", exchange.at, pieces, sizes, after=facts and f" [{facts}]")
    elif words := [step.text for step in exchange.trail if step.kind in ("narration", "conclusion")]:
        yield Line(
            exchange.verdict or "interim",
            exchange.at,
            reply_pieces(words[-1]),
            sizes[:2],
            after=facts and f" [{facts}]",
        )
    elif facts:
        yield fixed(exchange.verdict or "interim", exchange.at, f"[{facts}]", first)


def _stopped(state: State, last: Exchange, above: str) -> Iterator[Line]:
    sizes = [(Rank.STOPPED, 500), (Rank.RECENT, 900), (Rank.SAID, 1600), (Rank.WHOLE, 2400)]
    is_the_goal = bool(state.tasks) and state.tasks[-1].latest.at == last.at and _stands(last, above)
    if is_the_goal and any(one.at >= state.fresh_start for one in state.recent if one is not last):
        yield fixed("stopped", last.at, "The user's last message is the request under Goal.", Rank.STOPPED)
    elif last.message.pieces and not is_the_goal:
        yield _message("last_user", last, sizes)
    if last.ending != "finished":
        outcome = "" if last.trail or last.unlogged else " Nothing was done yet."
        yield fixed("stopped", last.at, ENDINGS[last.ending] + outcome, Rank.NEXT)
        if trail := trail_of(last.trail):
            yield Line("trail", last.at, trail, [(Rank.STOPPED, 1000), (Rank.RECENT, 1600), (Rank.WHOLE, 2400)])
        if seen := _seen(last):
            yield fixed("stopped", last.at, f"In that turn {seen}.", Rank.OBSERVED)
    else:
        if pieces := _reply(state, last):
            yield Line(
                "last_reply",
                last.at,
                pieces,
                [(Rank.STOPPED, 700), (Rank.RECENT, 1300), (Rank.FULLER, 2000), (Rank.WHOLE, 2600)],
            )
        if facts := observed_in(last):
            yield fixed("stopped", last.at, f"In that turn: {facts}.", Rank.OBSERVED)
    if state.recap:
        yield Line("recap", last.at, reply_pieces(state.recap), [(Rank.SETTLED, 450)])
    if state.was_compacted:
        yield fixed("stopped", last.at, "That session was compacted, and lost details: read files again.", Rank.EARLIER)


def _message(kind: str, exchange: Exchange, sizes: list[tuple[Rank, int]]) -> Line:
    speaker = "(an aside) " if exchange.role == "aside" else _SPEAKERS.get(exchange.via, "")
    return Line(kind, exchange.at, exchange.message.pieces, sizes, before=speaker, by="user")


def _reply(state: State, exchange: Exchange) -> tuple[Piece, ...]:
    """Without a review's findings, which have lines of their own."""
    listed = {piece.text for finding in state.findings if finding.at == exchange.at for piece in finding.pieces}
    return tuple(
        piece
        for piece in reply_pieces(exchange.reply)
        if not listed or not any(piece.text.endswith(text) for text in listed)
    )


def observed_in(exchange: Exchange) -> str:
    commands = {step.text: step for step in exchange.trail if step.kind == "command"}.values()
    failed = [step for step in commands if step.status and not shell(step.text).checks]
    deleted = {step.text for step in exchange.trail if step.kind == "deleted"}
    changed = [path for path in exchange.files if path not in deleted and path not in exchange.unlogged]
    facts = [f"{verb} {_names(paths)}" for verb, paths in (("changed", changed), ("deleted", sorted(deleted))) if paths]
    facts += _git_work([step for step in commands if not step.status])
    facts += [_ran(step) for step in failed[-1:] if step in exchange.trail[-3:]]
    return "; ".join([*facts, *filter(None, [_seen(exchange)])])


def _git_work(commands: Sequence[Step]) -> list[str]:
    """How the agent commits shows how the user wants it done."""
    done = {}
    for step in commands:
        if (command := shell(step.text)).runs("commit"):
            done["commit"] = "amended the commit" if "--amend" in step.text else "committed"
        if command.runs("push"):
            done["push"] = "force-pushed" if "--force" in step.text else "pushed"
    return list(done.values())


def _seen(exchange: Exchange) -> str:
    paths, commits = (
        [one for one in known if one in exchange.unlogged] for known in (exchange.files, exchange.commits)
    )
    facts = [f"changes to {_names(paths)}"] * bool(paths) + [f"the commit {quoted_list(commits[-1:])}"] * bool(commits)
    return f"git showed {' and '.join(facts)}" if facts else ""


def trail_of(steps: Sequence[Step]) -> tuple[Piece, ...]:
    """The latest steps get room first."""
    texts: list[str] = []
    latest = [step for step in steps if step.kind in ("narration", "conclusion", "approved")][-2:]
    for kind, run in groupby(steps, key=lambda step: step.kind):
        if kind in ("changed", "deleted"):
            texts.append(f"{'edited' if kind == 'changed' else 'deleted'} {_names([step.text for step in run])};")
        elif kind == "command":
            texts += [f"{_ran(step)};" for step in run]
        else:
            verb = "had this plan approved:" if kind == "approved" else "said"
            texts += [f"{verb} “{excerpt(reply_pieces(step.text), 750 if step in latest else 220)}”;" for step in run]
    texts[-1:] = [f"{text[:-1]}." for text in texts[-1:]]
    return tuple(Piece(text, Need.LEAD - number) for number, text in enumerate(texts))


def _ran(step: Step) -> str:
    command = shell(step.text)
    shown = clipped(" && ".join(command.parts), 110)
    if command.runs("commit") and not step.status:
        committed, *pushed = _git_work([step])
        return ", and ".join([f"{committed} {quoted_list([commit_subject(step.text)])}".strip(), *pushed])
    passed = step.passed if command.hides_status else None if step.status is None else True
    result = " (failed)" if step.status or passed is False else " (ok)" if passed else ""
    return f"ran `{shown}`{result}"


def _names(paths: Sequence[str]) -> str:
    """A path outside the worktree stays whole, since that is worth knowing."""
    distinct = list(dict.fromkeys(paths))
    names = [path if len(distinct) < 3 or path.startswith("/") else path.rpartition("/")[2] for path in distinct]
    more = f" and {len(names) - _FILES_NAMED} more" if len(names) > _FILES_NAMED else ""
    return ", ".join(names[-_FILES_NAMED:]) + more


def quoted_list(subjects: Sequence[str]) -> str:
    return ", ".join(f"“{clipped(text, 90)}”" for text in subjects if text)
