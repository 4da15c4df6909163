"""Reads session records of store format 1, which kept notes, answers and task lists as strings."""

import msgspec
from msgspec.structs import replace

from warmstart.handoff.events import Todo
from warmstart.handoff.session.record import Record, Step
from warmstart.handoff.session.steps import without_reasoning
from warmstart.text.redact import clean


def upgraded(record: Record) -> Record:
    """Also redacted again, since the releases that wrote it knew fewer kinds of secret."""
    turns = (replace(turn, text=clean(turn.text), steps=tuple(map(_step, turn.steps))) for turn in record.turns)
    return replace(record, turns=tuple(turns))


def _step(step: Step) -> Step:
    step = replace(step, text=clean(step.text))
    if step.kind in ("note", "answer"):
        topic, _, text = step.text.partition(": " if step.kind == "note" else "\n")
        return replace(step, topic=topic, text=text)
    if step.kind == "todos":
        lines = (line.partition(" ") for line in step.text.split("\n"))
        # A long list was cut, perhaps within a line.
        whole = [
            {"status": status, "text": text}
            for status, _, text in lines
            if status in ("pending", "in_progress", "completed")
        ]
        return replace(step, text="", todos=msgspec.convert(whole, tuple[Todo, ...]))
    return replace(step, text=without_reasoning(step.text)) if step.kind in ("conclusion", "narration") else step
