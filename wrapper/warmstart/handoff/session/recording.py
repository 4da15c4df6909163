"""Turns events into a session's record, which is the same however they are batched."""

from collections.abc import Callable, Iterable

import msgspec
from msgspec.structs import replace

from warmstart.handoff import events, markers
from warmstart.handoff.session.record import Record, Step, Turn
from warmstart.handoff.session.steps import relative, steps_of, without_briefing
from warmstart.text.nested import map_strings
from warmstart.text.patterns import deferred
from warmstart.text.redact import clean
from warmstart.text.redactor import Redactor

_BRANCH_CHANGE = deferred(r"(?:^|&& |; )git (?:switch(?: -[cC])?|checkout -[bB]) (\w[\w./-]{0,200})")


def extend(record: Record, new: Iterable[events.Event], root: str = "", redactor: Redactor | None = None) -> Record:
    """Add events. Paths under `root`, by default the session's first directory, become relative.

    Once `redactor` has values, later events must be added with the same one, or those would be repeated.
    """
    draft = _Draft(replace(record, root=root or record.root), redactor or Redactor())
    for event in new:
        _HANDLERS.get(type(event), _Draft.add_step)(draft, event)
        draft.started, draft.ended = draft.started or event.at, event.at
    return draft.finish()


class _Draft:
    def __init__(self, record: Record, redactor: Redactor) -> None:
        self.redactor = redactor
        self.record, self.started, self.ended = record, record.started, record.ended
        self.turns = [(turn, list(turn.steps)) for turn in record.turns]

    def finish(self) -> Record:
        turns = tuple(replace(turn, steps=tuple(steps)) for turn, steps in self.turns)
        if self.redactor.values:  # One may have stood in an earlier text before a later one gave it away.
            plain = map_strings(self.redactor.scrubbed, msgspec.to_builtins(turns), ("kind", "via", "status"))
            turns = msgspec.convert(plain, tuple[Turn, ...])
        return replace(self.record, started=self.started, ended=self.ended, turns=turns)

    def steps(self, at: float) -> list[Step]:
        if not self.turns:
            self.turns.append((Turn(at, via="start"), []))
        return self.turns[-1][1]

    def add_step(self, event: events.Event) -> None:
        self.steps(event.at).extend(steps_of(event, self.record.root, self.redactor))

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
        text = self.redactor.clean(text, question=self._last_reply())
        self.turns.append((Turn(prompt.at, relative(text, self.record.root).strip(), via), []))

    def _last_reply(self) -> str:
        steps = self.turns[-1][1] if self.turns else []
        return next((step.text for step in reversed(steps) if step.kind in ("conclusion", "narration")), "")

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
