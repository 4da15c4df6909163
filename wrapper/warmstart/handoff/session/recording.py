"""Turns events into a session's record, which is the same however they are batched."""

import re
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from warmstart.handoff import events, markers
from warmstart.handoff.session.record import Record, Step, Turn
from warmstart.handoff.session.steps import relative, steps_of, without_briefing
from warmstart.text.redact import clean

_BRANCH_CHANGE = re.compile(r"(?:^|&& |; )git (?:switch(?: -[cC])?|checkout -[bB]) (\w[\w./-]{0,200})")


def extend(record: Record, new: Iterable[events.Event], root: str = "") -> Record:
    """Add events. Paths under `root`, by default the session's first directory, become relative."""
    draft = _Draft(replace(record, root=root or record.root))
    for event in new:
        _HANDLERS.get(type(event), _Draft.add_step)(draft, event)
        draft.started, draft.ended = draft.started or event.at, event.at
    return draft.finish()


class _Draft:
    def __init__(self, record: Record) -> None:
        self.record, self.started, self.ended = record, record.started, record.ended
        self.turns = [(turn, list(turn.steps)) for turn in record.turns]

    def finish(self) -> Record:
        turns = tuple(replace(turn, steps=tuple(steps)) for turn, steps in self.turns)
        return replace(self.record, started=self.started, ended=self.ended, turns=turns)

    def steps(self, at: float) -> list[Step]:
        if not self.turns:
            self.turns.append((Turn(at, via="start"), []))
        return self.turns[-1][1]

    def add_step(self, event: events.Event) -> None:
        self.steps(event.at).extend(steps_of(event, self.record.root))

    def add_reply(self, reply: events.Reply) -> None:
        steps = self.steps(reply.at)
        if not reply.text and steps and steps[-1].kind == "conclusion":
            steps[-1] = replace(steps[-1], kind="narration")
        elif self.turns[-1][0].via != "restate":  # What it restates is our own text.
            self.add_step(reply)

    def add_command(self, command: events.Command) -> None:
        """Not every CLI logs the branch again when the agent changes it."""
        self.add_step(command)
        if not command.status and (branches := _BRANCH_CHANGE.findall(command.text[:2000])):
            self.record = replace(self.record, branch=clean(branches[-1]))

    def begin_turn(self, prompt: events.Prompt) -> None:
        text = without_briefing(prompt.text).strip()
        via: str = prompt.via
        for prefix, ours in ((markers.WAIT_PREFIX, "restate"), (markers.GO_PREFIX, "go")):
            if text.startswith(prefix):
                text = text.partition("\n")[2]
                via = via if text else ours
        self.turns.append((Turn(prompt.at, relative(clean(text), self.record.root).strip(), via), []))

    def move(self, place: events.Place) -> None:
        old, cwd = self.record, clean(place.cwd)
        branch, head = clean(place.branch) or old.branch, clean(place.head) or old.head
        self.record = replace(old, root=old.root or cwd, cwd=cwd or old.cwd, branch=branch, head=head)

    def rewind(self, rewind: events.Rewind) -> None:
        first = int(bool(self.turns) and self.turns[0][0].via == "start")
        kept = max(first, len(self.turns) - max(0, rewind.prompts))
        changes = [step for _, steps in self.turns[kept:] for step in steps if step.kind in ("changed", "deleted")]
        del self.turns[kept:]
        if changes:
            self.steps(rewind.at).extend(changes)


_HANDLERS: dict[type, Callable[..., None]] = {
    events.Prompt: _Draft.begin_turn,
    events.Reply: _Draft.add_reply,
    events.Command: _Draft.add_command,
    events.Place: _Draft.move,
    events.Rewind: _Draft.rewind,
}
