"""A session's turns as exchanges: one message of the user's, and what came of it."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import Literal

from msgspec import Struct

from warmstart.handoff.session.commands import commit_subject, shell
from warmstart.handoff.session.messages import Message, message_of
from warmstart.handoff.session.record import Session, Step, Turn
from warmstart.text.sentences import asks, has
from warmstart.text.terms import subject

QUICK_QUESTION_PROMPTS = 2
_QUICK_ANSWER = 1500
_ECHO_TURNS = 3
_TRAIL_STEPS = 40

Ending = Literal["finished", "limit", "interrupt", "open"]


class Exchange(Struct, omit_defaults=True):
    at: float
    session: str
    message: Message
    via: str = "typed"
    role: Literal["work", "aside", "review"] = "work"
    opens: bool = False
    """It is the first of a session whose workstream the user did not choose."""
    reply: str = ""
    ending: Ending = "finished"
    trail: tuple[Step, ...] = ()
    """What the agent said, edited and ran, in order. Commands that only look are left out."""
    files: tuple[str, ...] = ()
    commits: tuple[str, ...] = ()
    unlogged: tuple[str, ...] = ()
    """Those of the files and commits that only git showed, which may be anybody's work."""
    is_setback: bool = False
    """It seems to be a complaint, or the work complained of. That only keeps it in the handoff for longer."""
    follows_review: bool = False
    """It is the first after a review, or cites a finding, so it is quoted for as long as the findings are."""
    author: str = ""

    @property
    def is_typed(self) -> bool:
        """False where a model wrote the message, which then binds nobody."""
        return self.via not in ("delegation", "summary", "plan")

    @property
    def words(self) -> str:
        return " ".join(self.message.own[:20])


def exchanges(session: Session, since: float = 0, until: float = inf) -> Iterator[tuple[Exchange, Turn]]:
    turns = session.record.turns
    opening = next((turn for turn in turns if turn.is_the_users), None)
    role: Literal["work", "aside", "review"] = "aside" if is_quick_question(session) else "work"
    for number, turn in enumerate(turns):
        is_work = turn.text or turn.via == "go" or turn.of_kind("approved", "compaction", "changed")
        if not since <= turn.at < until or turn.via == "restate" or not is_work:
            continue
        exchange = _exchange(session.key, turn, turns[max(0, number - _ECHO_TURNS) : number])
        exchange.role = "review" if session.mode == "review" else role
        exchange.opens = turn is opening and not session.deliberate
        exchange.author = session.author
        yield exchange, turn


def is_quick_question(session: Session) -> bool:
    """Work that was cut off before its first edit is still work, and so is an order carried out by commands."""
    prompts = session.record.prompts
    if session.deliberate or session.record.limited or not 0 < len(prompts) <= QUICK_QUESTION_PROMPTS:
        return False
    if any(turn.of_kind("changed", "deleted", "plan", "approved") for turn in session.record.turns):
        return False
    ran = any(shell(step.text).parts for turn in prompts for step in turn.of_kind("command"))
    own = [sentence for turn in prompts for sentence in message_of(turn.text).own]
    only_asks = any(map(asks, own)) and not any(has(sentence, "request") for sentence in own)
    if any(turn.of_kind("seen_change", "seen_commit") for turn in prompts):
        return only_asks and not ran
    replies = sum(len(step.text) for turn in prompts for step in turn.of_kind("conclusion"))
    is_chat = all(ending_of(turn) == "finished" and len(subject(turn.text)) > 1 for turn in prompts)
    return only_asks or (not ran and is_chat and replies < _QUICK_ANSWER)


def _exchange(session: str, turn: Turn, before: Sequence[Turn]) -> Exchange:
    text, via = turn.text, turn.via
    if not text and (stand_ins := turn.of_kind("approved") or turn.of_kind("compaction")):
        text, via = stand_ins[0].text, "plan" if stand_ins[0].kind == "approved" else "summary"
    replies = (earlier.of_kind("conclusion", "plan") for earlier in before)
    message = message_of(text, [steps[-1].text for steps in replies if steps])
    ending = ending_of(turn)
    conclusions = turn.of_kind("conclusion", "plan")
    reply = conclusions[-1] if conclusions and ending == "finished" else None
    trail = [
        step
        for step in turn.of_kind("narration", "conclusion", "approved", "changed", "deleted", "command")
        if step != reply and step.text != text and (step.kind != "command" or shell(step.text).parts)
    ]
    files = [step.text for step in turn.of_kind("changed", "deleted")]
    ran = (step.text for step in trail if step.kind == "command" and not step.status)
    logged = [commit_subject(command) for command in ran if shell(command).runs("commit")]
    seen_files, seen_commits = ([step.text for step in turn.of_kind(kind)] for kind in ("seen_change", "seen_commit"))
    return Exchange(
        turn.at,
        session,
        message,
        via,
        reply=reply.text if reply else "",
        ending=ending,
        trail=tuple(trail[-_TRAIL_STEPS:]),
        files=tuple(dict.fromkeys([*files, *seen_files])),
        commits=tuple(dict.fromkeys(seen_commits or logged)),
        unlogged=(*seen_files, *([] if logged else seen_commits)),
    )


def ending_of(turn: Turn) -> Ending:
    steps = turn.of_kind("conclusion", "finding", "plan", "note", "narration", "approved", "interrupt", "limit")
    if not steps or steps[-1].kind in ("narration", "approved"):
        return "open"
    if steps[-1].kind == "limit":
        return "limit"
    if steps[-1].kind == "interrupt":
        return "interrupt"
    return "finished"
