"""An event as the steps that are stored: redacted, bounded, and without what was never meant for the user."""

import re

from msgspec.structs import replace

from warmstart.handoff import events, markers
from warmstart.handoff.session.record import Step, StepKind
from warmstart.text.blocks import Block, blocks
from warmstart.text.paths import system_of
from warmstart.text.patterns import deferred
from warmstart.text.redact import without_controls
from warmstart.text.redactor import Redactor

_CHARACTERS: dict[StepKind, int] = {"command": 800, "narration": 2000, "note": 500, "compaction": 25_000}
_OTHER_CHARACTERS = 10_000
_REASONING = deferred(r"(?ms)^ {0,3}<(think|thinking|thought|reasoning)>(?:.*?</\1>|.*)")
_MOST_PARSED = 200_000
_NOTE = deferred(rf"[*`]{{0,2}}{markers.NOTE_PREFIX}\** *(\w+(?: everywhere)?)\** *[:：]\** *(.+)")


def steps_of(event: events.Event, root: str, redactor: Redactor) -> list[Step]:
    return [_stored(step, root, redactor) for step in _raw_steps(event)]


def _stored(step: Step, root: str, redactor: Redactor) -> Step:
    text = relative(redactor.clean(step.text, question=step.topic if step.kind == "answer" else ""), root)
    if step.kind in ("changed", "deleted"):
        text = text.replace(system_of(root).sep, "/")
    size = _CHARACTERS.get(step.kind, _OTHER_CHARACTERS)
    if len(text) > size:
        # A reply's verdict is at its start, and what it leaves open at its end. So is a command's last link.
        text = f"{text[: size * 3 // 4]}…\n\n{text[-size // 4 :].partition(chr(10))[2]}".rstrip()
    todos = tuple(replace(todo, text=redactor.clean(todo.text)[:500]) for todo in step.todos)
    return Step(
        step.at, step.kind, text, step.status, step.topic and redactor.clean(step.topic)[:size], todos, step.passed
    )


def without_briefing(text: str) -> str:
    """Only a whole block is ours: a user who mentions the tag keeps their words."""
    if markers.BRIEFING_OPEN not in text:
        return text
    *ours, rest = text.split(markers.BRIEFING_CLOSE)
    return "".join(block.partition(markers.BRIEFING_OPEN)[0] for block in ours) + rest


def without_reasoning(text: str) -> str:
    """Some models write it into the reply."""
    return _REASONING.sub("", text).strip() if "<" in text else text


def relative(text: str, root: str) -> str:
    prefix = root.rstrip("/\\") + system_of(root).sep
    if prefix == "/" or prefix not in text:
        return text
    first, *others = text.split(prefix)
    parts = [first]
    for part in others:
        is_inside_another_path = parts[-1][-1:].isascii() and (parts[-1][-1:].isalnum() or parts[-1].endswith("/"))
        parts += [prefix if is_inside_another_path else "" if part[:1].strip() else "./", part]
    return "".join(parts)


def _raw_steps(event: events.Event) -> list[Step]:
    match event:
        case events.Command(at, text, status, passed):
            return [Step(at, "command", text, status, passed=passed)]
        case events.Reply(at, text, final):
            return _reply(at, without_reasoning(without_briefing(text)), final)
        case events.FileChange(at, path, deleted):
            return [Step(at, "deleted" if deleted else "changed", path)]
        case events.Answer(at, question, answer):
            return [Step(at, "answer", answer, topic=question)]
        case events.Plan(at, text, approved):
            return [Step(at, "approved" if approved else "plan", text)]
        case events.Todos(at, items):
            return [Step(at, "todos", todos=items)]
        case events.Finding(at, text):
            return [Step(at, "finding", text)]
        case events.Compaction(at, summary):
            return [Step(at, "compaction", summary)]
        case events.Remark(at, kind, text):
            return [Step(at, kind, text)]
    return [
        Step(event.at, "limit", status=event.resets_at)
        if isinstance(event, events.Limit)
        else Step(event.at, "interrupt")
    ]


def _reply(at: float, text: str, final: bool) -> list[Step]:
    notes = []
    if markers.NOTE_PREFIX in text and len(text) <= _MOST_PARSED:
        lines = (text := without_controls(text)).split("\n")
        for block, match in _closing_notes(text, lines):
            body = match[2].removesuffix("`" * block.text.startswith("`")).strip(" *")
            notes.append(Step(at, "note", body, topic=match[1].lower()))
            lines[block.line] = ""
        text = "\n".join(lines).strip()
    return [Step(at, "conclusion" if final else "narration", text), *notes] if text else notes


def _closing_notes(reply: str, lines: list[str]) -> list[tuple[Block, re.Match[str]]]:
    """The notes with which a reply ends. Anywhere else, such a line may be part of a page that the agent printed."""
    found = list(blocks(reply))
    notes: list[tuple[Block, re.Match[str]]] = []
    while found and found[-1].kind in ("prose", "output") and found[-1].depth < 2:
        match = _NOTE.fullmatch(found[-1].text)
        if not match:
            break
        block = found.pop()
        if match[1].lower() in markers.AGENTS_NOTE_KINDS:
            notes.insert(0, (block, match))
    return [] if notes and _is_introduced(lines[: notes[0][0].line]) else notes


def _is_introduced(above: list[str]) -> bool:
    """Whether the paragraph that goes on below these lines follows a line such as "The file says:"."""
    paragraph = []
    while above and above[-1].strip():
        paragraph.append(above.pop())
    before = [line for line in above if line.strip()][-1:]
    return any(line.rstrip("* ").endswith((":", "：")) for line in (*paragraph, *before))
