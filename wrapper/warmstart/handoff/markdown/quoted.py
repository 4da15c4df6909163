"""The lines that quote the conversation: the goal, the progress, what was said earlier, and where it stopped."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from msgspec.structs import replace

from warmstart.handoff.markdown.budget import Line, Rank, fixed
from warmstart.handoff.session.commands import commit_subject, shell
from warmstart.handoff.session.exchanges import Exchange
from warmstart.handoff.session.messages import reply_pieces
from warmstart.handoff.session.record import Step
from warmstart.handoff.state.findings import is_stale
from warmstart.handoff.state.routine import Routine
from warmstart.handoff.state.state import Request, State
from warmstart.handoff.state.tasks import theme
from warmstart.text.clipping import clipped
from warmstart.text.excerpts import Need, Piece, excerpt, joined
from warmstart.text.sentences import asks, has
from warmstart.text.terms import overlap, subject, terms

_GOAL_BYTES = 260
_LATEST = 4
_EXCHANGES = 6
_TASK_EXCHANGES = 14
_EARLIER_TASKS = 5
_OPEN_TASKS = 3
_LAST_COMMANDS = 3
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
    if not state.tasks:
        return
    task = state.tasks[-1]
    yield from _request("goal", task.latest, " (The CLI found this goal met.)" if task.is_met else "")
    if task.stated:
        yield fixed("context", task.latest.at, task.stated, Rank.NEXT)
    earlier = theme(state)
    if earlier and earlier.at != task.opening.at:
        yield from _request("follows", earlier)
    if task.opening.at != task.latest.at:
        yield from _request("part", task.opening)


def _request(kind: str, request: Request, after: str = "") -> Iterator[Line]:
    sizes = [(Rank.GOAL, 120), (Rank.NEXT, _GOAL_BYTES)]
    if request.pieces:
        yield Line("context" if request.by_agent else kind, request.at, request.pieces, sizes, after=after, by="user")
    if request.context:
        yield fixed("context", request.at, request.context, Rank.NEXT)


def conversation(state: State, above: str) -> Iterator[Line]:
    """`above` is the text of the goal and the rules. A message that stands there whole is not quoted again."""
    if not (last := state.last_work):
        return
    spoken = [exchange for exchange, later in pairwise(state.recent) if not _was_retyped(exchange, later)]
    spoken.append(state.recent[-1])
    earlier = [exchange for exchange in spoken if exchange is not last]
    progress = _progress(state, earlier)
    yield from _earlier_tasks(state, min(exchange.at for exchange in [*progress, last]))
    said = set()
    routine = Routine(state.recent)
    for age, exchange in enumerate(reversed(earlier)):
        is_current = exchange.at >= state.fresh_start
        if age and state.is_summarised(exchange) and not _follows_shown_review(state, exchange):
            continue
        if age >= _LATEST and any(map(routine.holds, exchange.message.own)):
            yield _routine(exchange, routine)
            continue
        if exchange in progress or (is_current and (exchange.is_setback or exchange.follows_review)):
            yield from _told(state, exchange, age)
            continue
        text = joined(exchange.message.pieces)
        if text not in said and subject(exchange.words) and not _stands(exchange, above):
            said.add(text)
            yield _said_earlier(state, exchange, with_reply=exchange.at > last.at)
    yield from _stopped(state, last, above)


def _routine(exchange: Exchange, routine: Routine) -> Line:
    """Only what it says beside the routine. Without that, it gets room last."""
    exceptions = routine.exceptions_in(exchange)
    if not exceptions:
        return _message("said", exchange, [(Rank.SPARE, 200)])
    line = _message("said", exchange, [(Rank.SETTLED, 300)])
    return replace(line, pieces=tuple(piece for piece in line.pieces if not routine.holds(piece.text)))


def _progress(state: State, earlier: list[Exchange]) -> list[Exchange]:
    """The exchanges that are quoted with their replies: the latest few, and more of the present task."""
    work = [exchange for exchange in earlier if exchange.role != "aside"]
    began = state.tasks[-1].began if state.tasks else 0
    latest = [exchange for exchange in work[-_EXCHANGES:] if exchange.at >= state.fresh_start]
    return latest + [exchange for exchange in work[-_TASK_EXCHANGES:] if exchange.at >= began]


def _said_earlier(state: State, exchange: Exchange, with_reply: bool) -> Line:
    rank = _rank(exchange) if exchange.at >= state.fresh_start else Rank.EARLIER
    line = _message("said", exchange, [(rank, 200), (Rank.EARLIER, 450), (Rank.SPARE, 900)])
    if with_reply and exchange.reply:
        line.after = f" → Agent: {excerpt(reply_pieces(exchange.reply), 300)}"
    # The rules of earlier work have lines of their own in this section.
    lapsed = {fact.text for fact in state.facts if fact.kind == "said" and fact.at < state.fresh_start}
    return replace(line, pieces=tuple(piece for piece in line.pieces if piece.text not in lapsed))


def _follows_shown_review(state: State, exchange: Exchange) -> bool:
    return bool(exchange.follows_review and state.review and state.review.at < exchange.at)


def _rank(exchange: Exchange) -> Rank:
    """A message that says no to something is the likeliest to bind, and a plain question the least."""
    statements = [text for text in exchange.message.own[:20] if not asks(text) or has(text, "request")]
    if any(has(text, "negation", "limit", "duty") for text in statements):
        return Rank.RECENT
    return Rank.SAID if statements else Rank.EARLIER


def _was_retyped(exchange: Exchange, later: Exchange) -> bool:
    """The user stopped the turn before any work, and sent nearly the same words again."""
    is_dropped = exchange.ending != "finished" and not exchange.trail
    return is_dropped and overlap(terms(exchange.words), terms(later.words)) >= 0.8


def _stands(exchange: Exchange, above: str) -> bool:
    """Whether `above` has the whole message, apart from fillers such as "ok"."""
    pieces = exchange.message.pieces
    return all(
        piece.text in above or (len(pieces) > 1 and len(piece.text) < 12 and not subject(piece.text))
        for piece in pieces
    )


def _earlier_tasks(state: State, until: float) -> Iterator[Line]:
    """Those that ended before `until`, and all that left something open."""
    open_ones = [task for task in state.tasks if task.left][-_OPEN_TASKS:]
    ended = [task for task, later in pairwise(state.tasks) if later.began <= until and task not in open_ones]
    ended = [task for task in ended if not (task.sessions and task.sessions[-1] in state.summarised)]
    # The first task says what all the work was for.
    first = [task for task in ended if task.began >= state.fresh_start][:1]
    for task in [*first, *(task for task in ended[-_EARLIER_TASKS:] if task not in first)]:
        result = ""
        if any(task.commits):
            result = f" → Committed {quoted_list(task.commits)}"
        elif task.outcome:
            result = f" → Agent: {task.outcome}"
        rank = Rank.FULLER if task is ended[-1] else Rank.EARLIER
        if task in first:
            rank = Rank.SETTLED
        yield Line("task", task.began, task.opening.pieces, [(rank, 110)], after=result, by="user")
    for task in open_ones:
        left = "".join(f"\n- {text}" for text in task.left)
        after = f"\nLeft open when other work began:{left}"
        yield Line("task", task.began, task.opening.pieces, [(Rank.OBSERVED, 110)], after=after, by="user")


def _told(state: State, exchange: Exchange, age: int) -> Iterator[Line]:
    """A message and its reply, fuller the later they are. `age` is 0 for the exchange before the last."""
    if _follows_shown_review(state, exchange):
        rank = Rank.SETTLED if state.review and is_stale(state.review) else Rank.OBSERVED  # Ahead of the findings.
    elif age == 0 or exchange.follows_review or (exchange.is_setback and age < _TASK_EXCHANGES):
        rank = Rank.SETTLED
    elif age < _LATEST:
        rank = Rank.RECENT
    else:
        rank = _rank(exchange)
    if exchange.message.pieces:
        yield _message("user", exchange, [(rank, 280), (Rank.FULLER, 550), (Rank.SPARE, 1500)])

    is_reply_needed = age < _LATEST or exchange.is_setback or exchange.follows_review
    sizes = [(rank if is_reply_needed else Rank.FULLER, 170)]
    if age == 0:
        sizes += [(Rank.RECENT, 400), (Rank.FULLER, 700)]
    elif age < 3:
        sizes += [(Rank.FULLER, 330)]
    sizes += [(Rank.WHOLE, 500), (Rank.SPARE, 1500)]
    observed = observed_in(exchange) if age < _LATEST else ""
    after = f" [{observed}]" if observed else ""
    if pieces := _reply(state, exchange):
        yield Line("claim", exchange.at, pieces, sizes, after=after)
    elif remarks := [step.text for step in exchange.trail if step.kind in ("narration", "conclusion")]:
        yield Line("interim", exchange.at, reply_pieces(remarks[-1]), sizes[:2], after=after)
    elif observed:
        yield fixed("interim", exchange.at, f"[{observed}]", rank)


def _stopped(state: State, last: Exchange, above: str) -> Iterator[Line]:
    sizes = [(Rank.STOPPED, 500), (Rank.RECENT, 900), (Rank.SAID, 1600), (Rank.WHOLE, 2400)]
    is_the_goal = bool(state.tasks) and state.tasks[-1].latest.at == last.at and _stands(last, above)
    if is_the_goal and any(other.at >= state.fresh_start for other in state.recent if other is not last):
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
        if facts := observed_in(last, _LAST_COMMANDS):
            yield fixed("stopped", last.at, f"In that turn: {facts}.", Rank.OBSERVED)
    if state.recap:
        yield Line("recap", last.at, reply_pieces(state.recap), [(Rank.SETTLED, 450)])
    if state.was_compacted:
        yield fixed("stopped", last.at, "That session was compacted, and lost details: read files again.", Rank.EARLIER)


def _message(kind: str, exchange: Exchange, sizes: list[tuple[Rank, int]]) -> Line:
    speaker = "(an aside) " if exchange.role == "aside" else _SPEAKERS.get(exchange.via, "")
    line = Line(kind, exchange.at, exchange.message.pieces, sizes, before=speaker, by="user")
    line.needs_its_place = exchange.follows_review or (exchange.is_setback and not exchange.files)
    return line


def _reply(state: State, exchange: Exchange) -> tuple[Piece, ...]:
    """Without a review's findings, which have lines of their own."""
    pieces = reply_pieces(exchange.reply)
    if not state.review or state.review.at != exchange.at:
        return pieces
    listed = tuple(piece.text for finding in state.review.findings for piece in finding.pieces)
    return tuple(piece for piece in pieces if not piece.text.endswith(listed))


def observed_in(exchange: Exchange, most_commands: int = 1) -> str:
    """Of its other commands it has only the last, since a later one often undoes or replaces an earlier."""
    commands = [step for step in exchange.trail if step.kind == "command"]
    deleted = {step.text for step in exchange.trail if step.kind == "deleted"}
    changed = [path for path in exchange.files if path not in deleted and path not in exchange.unlogged]
    facts = [f"{verb} {_names(paths)}" for verb, paths in (("changed", changed), ("deleted", sorted(deleted))) if paths]
    facts += _git_work([step for step in commands if not step.status])
    last_steps = exchange.trail[-2 * _LAST_COMMANDS :]
    last_runs = {step.text: step for step in commands}.values()
    others = [step for step in commands if step in last_steps and step in last_runs and _is_worth_telling(step)]
    facts += [_ran(step) for step in others[-most_commands:]]
    if seen := _seen(exchange):
        facts.append(seen)
    return "; ".join(facts)


def _is_worth_telling(step: Step) -> bool:
    """Checks and git have lines of their own, and a script that was written inline says little by its first words."""
    command = shell(step.text)
    if command.checks:
        return False
    return bool(step.status) or not (command.is_inline or all(part.startswith("git ") for part in command.parts))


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
    """The changes and the commit that git showed, and the log did not."""
    facts = []
    if paths := [path for path in exchange.files if path in exchange.unlogged]:
        facts.append(f"changes to {_names(paths)}")
    if commits := [commit for commit in exchange.commits if commit in exchange.unlogged]:
        facts.append(f"the commit {quoted_list([commits[-1]])}")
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
    if texts:
        texts[-1] = texts[-1].removesuffix(";") + "."
    return tuple(Piece(text, Need.LEAD - number) for number, text in enumerate(texts))


def _ran(step: Step) -> str:
    command = shell(step.text)
    shown = clipped(command.shown, 110)
    if command.runs("commit") and not step.status:
        committed, *pushed = _git_work([step])
        return ", and ".join([f"{committed} {quoted_list([commit_subject(step.text)])}".strip(), *pushed])
    if step.status or (command.hides_status and step.passed is False):
        return f"ran `{shown}` (failed)"
    has_passed = step.passed if command.hides_status else step.status == 0
    return f"ran `{shown}` (ok)" if has_passed else f"ran `{shown}`"


def _names(paths: Sequence[str]) -> str:
    """A path outside the worktree stays whole, since that is worth knowing."""
    distinct = list(dict.fromkeys(paths))
    names = [path if len(distinct) < 3 or path.startswith("/") else path.rpartition("/")[2] for path in distinct]
    more = f" and {len(names) - _FILES_NAMED} more" if len(names) > _FILES_NAMED else ""
    return ", ".join(names[-_FILES_NAMED:]) + more


def quoted_list(subjects: Sequence[str]) -> str:
    return ", ".join(f"“{clipped(text, 90)}”" for text in subjects if text)
