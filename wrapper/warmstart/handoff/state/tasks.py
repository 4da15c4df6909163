"""Which messages ask for something of their own, and where one task ends and the next begins."""

from msgspec.structs import replace

from warmstart.handoff.session.commands import shell, workstream_shown
from warmstart.handoff.session.exchanges import Exchange
from warmstart.handoff.session.messages import reply_pieces
from warmstart.handoff.session.record import Turn
from warmstart.handoff.state import decisions, notes, rules
from warmstart.handoff.state.state import Request, State, Task
from warmstart.text.excerpts import Need, Piece, excerpt, joined, within
from warmstart.text.sentences import asks, has
from warmstart.text.terms import overlap, plain, subject, terms

MOST_TASKS = 40
_REQUEST_BYTES = 900
_CONTEXT_BYTES = 200
_TELLING_TERMS = 2
_TERMS_OF_A_TASK = 6
_ONE_WORD = 1
_FEW_WORDS = 3
_WORDS_OF_A_RETURN = 8
# People shorten words, as "statistics" to "stats".
_SHORT_FORM = 4
_RELATED = 0.34
_APART = 0.15
_MOST_REQUESTS = 30
_KEPT = 300
_GOAL_COMMAND = "/goal "


def take(state: State, exchange: Exchange, turn: Turn) -> None:
    if exchange.words == f"{_GOAL_COMMAND}clear":
        _clear_goal(state)
        return
    if exchange.role == "work" or not state.tasks:
        _follow(state, exchange, turn)
    if turn.of_kind("goal_cleared"):
        _clear_goal(state)


def theme(state: State) -> Request | None:
    """The earlier request that the last three exchanges are still about, judged by the words that they share."""
    task = state.tasks[-1]
    used_lately = {exchange.at: terms(f"{exchange.words} {exchange.reply}") for exchange in state.recent[-3:]}
    latest = subject(joined(task.latest.pieces))
    candidates = {
        request.at: request
        for request in state.requests
        if state.fresh_start <= request.at != task.latest.at and overlap(subject(joined(request.pieces)), latest) < 0.8
    }
    # A task that an earlier session committed is over, however much its words come back.
    over = [done for done in state.tasks[:-1] if done.is_committed and task.sessions[-1] not in done.sessions]
    candidates = {at: request for at, request in candidates.items() if not over or at > over[-1].latest.at}
    best = None
    best_score = 0.4
    used_before: set[str] = set()
    for exchange in state.recent:
        if request := candidates.get(exchange.at):
            own = subject(f"{excerpt(request.pieces, 260)} {request.context}")
            others = [used for at, used in used_lately.items() if at != request.at]
            # A word that this request was the first to use counts for more.
            echoes = sum(0.3 if term in used_before else 1 for used in others for term in own & used)
            score = echoes / max(len(others), 1) / (len(own) + 3) ** 0.5
            if request.at == task.opening.at:
                score += 0.3
            if score > best_score:
                best = request
                best_score = score
        used_before |= terms(exchange.words)
    return best


def _follow(state: State, exchange: Exchange, turn: Turn) -> None:
    request = _gone_back_to(state, exchange, turn)
    if not request and not _only_continues(state, exchange, turn):
        request = _request(exchange, state.before(exchange))
    if not request and not state.tasks and exchange.message.pieces:
        pieces = within(exchange.message.pieces, _REQUEST_BYTES)
        if _ran_only_git(turn) or (_is_very_short(exchange.words, _ONE_WORD) and not exchange.files):
            pieces = ()  # "OK" and "commit this" are no goal, even where there is no other.
        request = Request(exchange.at, pieces, _first_finding(exchange), is_stand_in=True)
    stated = [step.text for step in turn.of_kind("note") if step.topic == "goal"]
    if request and (not state.tasks or stated or _begins_task(state, exchange, request)):
        _begin(state, exchange, request)
    if not state.tasks:
        return
    task = state.tasks[-1]
    if request:
        if not task.opening.pieces:
            task.opening = request
        task.latest = request
        task.is_met = False
        state.requests = [*state.requests, request][-_MOST_REQUESTS:]
        task.terms.update(sorted(subject(joined(request.pieces)))[: max(0, _KEPT - len(task.terms))])
    if turn.text and (plans := turn.of_kind("approved")):
        title = Request(plans[-1].at, (Piece(_title(plans[-1].text)),))
        task = Task(exchange.at, title, task.latest)
        state.tasks = [*state.tasks, task][-MOST_TASKS:]
    titles = [step.text for step in turn.of_kind("title")]
    if stated:
        task.stated = stated[-1]
    elif titles and task.opening.context and not task.stated:
        task.stated = titles[-1]
    task.is_met = task.is_met or bool(turn.of_kind("goal_met"))
    task.files = list(dict.fromkeys([*task.files, *exchange.files]))[-_KEPT:]
    task.commits = list(dict.fromkeys([*task.commits, *exchange.commits]))[-3:]
    task.sessions = list(dict.fromkeys([*task.sessions, exchange.session]))[-5:]
    task.is_committed = bool(exchange.commits) or (task.is_committed and not exchange.files)
    if exchange.reply and (exchange.files or not task.files):
        task.outcome = excerpt(reply_pieces(exchange.reply), _CONTEXT_BYTES)


def _gone_back_to(state: State, exchange: Exchange, turn: Turn) -> Request | None:
    """The earlier request that a few words such as "back to the stats" name, where the agent then looked work up."""
    has_looked_up = any(workstream_shown(step.text) for step in turn.of_kind("command") if not step.status)
    if not has_looked_up or not state.requests or not _is_very_short(exchange.words, _WORDS_OF_A_RETURN):
        return None
    named = {term[:_SHORT_FORM] for term in subject(exchange.words)}

    def likeness(request: Request) -> int:
        return len(named & {term[:_SHORT_FORM] for term in subject(joined(request.pieces))})

    best = max(state.requests, key=likeness)
    if likeness(best):
        return best
    return next((task for task in reversed(state.tasks) if task.left), state.tasks[-1]).opening if state.tasks else None


def _only_continues(state: State, exchange: Exchange, turn: Turn) -> bool:
    """In any language: a turn that only ran git, a mere remark, or a very short message that changed no new file."""
    if _is_declared(exchange) or any(step.topic == "goal" for step in turn.of_kind("note")):
        return False
    if _ran_only_git(turn):
        return True
    is_mid_session = bool(state.recent) and state.recent[-1].session == exchange.session
    is_remark = is_mid_session and rules.was_only_acknowledged(exchange)
    is_slight = is_remark or _is_very_short(exchange.words, _FEW_WORDS)
    is_unanswered = exchange.ending != "finished" and not exchange.files  # Nothing shows yet what it was about.
    if not state.tasks or not is_slight or is_unanswered or exchange.message.is_paste:
        return False
    if has(exchange.words, "order", "request", "new_task") and len(subject(exchange.words)) >= _TELLING_TERMS:
        return False
    if decisions.proposal_taken(exchange, state.before(exchange)) or _has_link(exchange.words):
        return False
    has_more = any(piece.need >= Need.PASTED for piece in exchange.message.pieces) or exchange.words.startswith("/")
    return not has_more and set(exchange.files) <= set(state.tasks[-1].files)


def _is_very_short(text: str, most_words: int) -> bool:
    """Where a script has no spaces, two characters count as a word."""
    words = plain(text).split()
    characters = sum(len(word) == 1 and not word.isascii() for word in words)
    return 0 < len(words) - characters / 2 <= most_words


def _ran_only_git(turn: Turn) -> bool:
    """It committed, pushed or opened a pull request, and did nothing else."""
    commands = [shell(step.text) for step in turn.of_kind("command")]
    parts = [part for command in commands for part in command.parts]
    has_shipped = any(command.runs("commit") or command.runs("push") for command in commands)
    has_shipped = has_shipped or any(part.startswith("gh pr create") for part in parts)
    is_all_git = all(part.startswith(("git ", "gh pr ")) for part in parts)
    return has_shipped and is_all_git and not turn.of_kind("changed", "deleted", "approved")


def _request(exchange: Exchange, before: Exchange | None) -> Request | None:
    """None for what only continues the work: "commit", "yes", a rule, a complaint, or pasted output."""
    message = exchange.message
    if proposal := decisions.proposal_taken(exchange, before):
        if len(subject(proposal)) >= _TELLING_TERMS and not has(exchange.words, "negation"):
            return Request(exchange.at, message.pieces, proposal)
        return None
    if exchange.ending == "finished" and decisions.question_answered(exchange, before):
        return None
    aside = {text for text in message.own if _asks_nothing(text, exchange)}
    words = " ".join(text for text in message.own[:20] if text not in aside).removeprefix(_GOAL_COMMAND)
    pieces = [piece for piece in message.pieces if piece.text not in aside]
    # The entries of a list of rules carry their lead-in, which the pieces lack.
    pieces = [piece for piece in pieces if not any(text.endswith(f": {piece.text}") for text in aside)]
    if pieces and pieces[0].text.startswith(_GOAL_COMMAND):
        pieces[0] = replace(pieces[0], text=pieces[0].text.removeprefix(_GOAL_COMMAND))
    elif len(subject(words)) < _TELLING_TERMS and not _points_to_work(exchange, words):
        return None
    context = _first_finding(exchange) if len(subject(words)) <= 2 * _TELLING_TERMS and _has_link(words) else ""
    return Request(exchange.at, within(pieces, _REQUEST_BYTES), context, exchange.via in ("delegation", "summary"))


def _asks_nothing(sentence: str, exchange: Exchange) -> bool:
    if rules.is_rule(sentence, exchange.message):
        return rules.opens_with_rule(sentence) and not has(
            sentence.partition(",")[2] or sentence.partition("，")[2], "order", "request"
        )
    is_slight = (
        len(subject(sentence)) < 2 * _TELLING_TERMS or (has(sentence, "permit") and not exchange.files)
    ) and not asks(sentence)
    is_nudge = not subject(sentence) and len(sentence) < 12 and len(exchange.message.own) > 1
    return is_nudge or (is_slight and has(sentence, "complaint", "permit", "choice") and not has(sentence, "request"))


def _points_to_work(exchange: Exchange, words: str) -> bool:
    """A few words can be a request by what they point to: a link, a pasted text, or the files that were changed."""
    has_paste = sum(len(piece.text) for piece in exchange.message.pieces if piece.need >= Need.PASTED) > 80
    is_new = (exchange.opens or bool(exchange.files)) and bool(subject(words)) and not has(words, "pointer")
    return _has_link(words) or bool(words and has_paste) or is_new


def _has_link(words: str) -> bool:
    return "://" in words or " @" in f" {words}" or " #" in f" {words}"


def _begins_task(state: State, exchange: Exchange, request: Request) -> bool:
    task = state.tasks[-1]
    if _is_declared(exchange) or has(exchange.words, "new_task"):
        return True
    if decisions.proposal_taken(exchange, state.before(exchange)):
        return False
    has_other_files = bool(exchange.files and task.files) and set(task.files).isdisjoint(exchange.files)
    is_plainly_next = exchange.opens or (task.is_committed and has_other_files)
    if len(subject(joined(request.pieces))) < _TERMS_OF_A_TASK and not is_plainly_next:
        return False
    is_marked = task.is_committed or has_other_files or exchange.opens
    return is_marked and exchange.via not in ("steer", "feedback") and not _is_related(task, exchange, request)


def _is_related(task: Task, exchange: Exchange, request: Request) -> bool:
    own = subject(joined(request.pieces))
    is_follow_up = (len(own) < 6 and has(exchange.words, "pointer")) or has(exchange.words, "undo", "complaint")
    is_follow_up = is_follow_up or overlap(frozenset(exchange.files), frozenset(task.files)) > 0.5
    is_question = asks(exchange.words) and not exchange.files and not has(exchange.words, "request")
    return is_follow_up or is_question or overlap(own, frozenset(task.terms) | terms(task.outcome)) >= _RELATED


def _is_declared(exchange: Exchange) -> bool:
    return exchange.words.startswith(_GOAL_COMMAND)


def _begin(state: State, exchange: Exchange, request: Request) -> None:
    known = [task for task in state.tasks if task.began >= state.fresh_start]
    # Other work ends rules, so in doubt it is the same work.
    shared = overlap(subject(joined(request.pieces)), frozenset().union(*(task.terms for task in known)))
    is_apart = shared < _APART and all(
        set(task.files).isdisjoint(exchange.files) and not _is_related(task, exchange, request) for task in known
    )
    is_fresh = bool(known) and is_apart and (exchange.opens or has(exchange.words, "new_task"))
    if state.tasks:
        ended = state.tasks[-1]
        notes.keep_with_task(state, ended, exchange)
        if exchange.opens and ended.is_committed and not ended.left:  # This session was told that it was finished.
            rules.lapse(state, "task", exchange.author)
    state.tasks = [*state.tasks, Task(exchange.at, request, request, is_fresh, _is_declared(exchange))][-MOST_TASKS:]
    state.task_count += 1
    if is_fresh:
        rules.lapse(state, "task", exchange.author)
        state.review = None
        state.todos = ()
        state.checks = []


def _clear_goal(state: State) -> None:
    """What was asked since the goal was set is still asked."""
    if state.tasks and (task := state.tasks[-1]).is_declared:
        if task.latest == task.opening:
            state.tasks.pop()
            state.task_count -= 1
        task.opening = task.latest
        task.is_declared = False


def _first_finding(exchange: Exchange) -> str:
    return excerpt(reply_pieces(exchange.reply), _CONTEXT_BYTES)


def _title(plan: str) -> str:
    return excerpt([Piece(piece.text) for piece in reply_pieces(plan)[:1]], _CONTEXT_BYTES)
