"""Sessions as one sequence of exchanges in event time."""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from warmstart.handoff.session.record import Record, Step, StepKind, Turn

_QUICK_QUESTION_PROMPTS = 2
_STALE_AFTER_WORKED_TURNS = 2


class Session(Struct, frozen=True):
    key: str
    source: str
    """The CLI's title, as it is shown."""
    record: Record
    mode: str = "dev"
    deliberate: bool = False
    """The user chose the workstream, so even a quick question counts in full."""


class Exchange(Struct, frozen=True):
    """A turn, and the standing of the session that it is in."""

    turn: Turn
    session: str
    opens: bool = False
    aside: bool = False
    review: bool = False

    @property
    def message(self) -> str:
        """What the user asked. A session can also begin with a plan that they approved in an earlier one."""
        plans = self.steps("approved") if self.turn.via == "start" else []
        return plans[0].text if plans else self.turn.text

    @property
    def leads(self) -> bool:
        """Whether it may change the goal and the next step."""
        return not self.aside and not self.review

    @property
    def worked(self) -> bool:
        return any(step.kind in ("changed", "deleted") for step in self.turn.steps)

    @property
    def finished(self) -> bool:
        endings = self.steps("conclusion", "finding", "plan", "note", "narration", "interrupt", "limit")
        return bool(endings) and endings[-1].kind not in ("narration", "interrupt", "limit")

    def steps(self, *kinds: StepKind) -> list[Step]:
        return [step for step in self.turn.steps if step.kind in kinds]


def in_order(sessions: Iterable[Session]) -> list[Session]:
    spoken = (session for session in sessions if not session.record.is_empty)
    return sorted(spoken, key=lambda session: (session.record.started, session.record.ended, session.key))


def exchanges(sessions: list[Session]) -> list[Exchange]:
    """A fork repeats its parent's turns, so a turn seen twice counts once, with the steps of both."""
    seen: dict[tuple[float, str, int], Exchange] = {}
    has_work = False
    for session in sessions:
        review = session.mode == "review"
        aside = has_work and not review and _is_quick_question(session)
        has_work = has_work or not review
        opening = next((turn for turn in session.record.turns if turn.is_the_users), None)
        repeats: dict[tuple[float, str], int] = {}
        for turn in session.record.turns:
            repeat = repeats[turn.at, turn.text] = repeats.get((turn.at, turn.text), 0) + 1
            key = (turn.at, turn.text, repeat)
            if key in seen:
                seen[key] = replace(seen[key], turn=_merged(seen[key].turn, turn))
            elif turn.text or turn.steps:
                seen[key] = Exchange(turn, session.key, turn is opening, aside, review)
    return sorted(seen.values(), key=lambda exchange: exchange.turn.at)


def is_stale(timeline: Sequence[Exchange], turn: int) -> bool:
    """Whether so much was done after a turn that what it left to do cannot be trusted."""
    return sum(exchange.worked for exchange in timeline[turn + 1 :]) >= _STALE_AFTER_WORKED_TURNS


def _merged(turn: Turn, copy: Turn) -> Turn:
    known = set(turn.steps)
    steps = [*turn.steps, *(step for step in copy.steps if step not in known)]
    return replace(turn, steps=tuple(sorted(steps, key=lambda step: step.at)))


def _is_quick_question(session: Session) -> bool:
    """Work that a usage limit cut off before its first edit is still work."""
    record = session.record
    if session.deliberate or record.limited or len(record.prompts) > _QUICK_QUESTION_PROMPTS:
        return False
    return not any(step.kind in ("changed", "deleted") for turn in record.turns for step in turn.steps)
