"""What a completed tool call did. Version 2 renamed tools and fields, and keeps the old names in a copied session."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from msgspec import Struct

from warmstart.adapters.readers import MAX_TODOS, objects, option_labels, string, todo
from warmstart.adapters.verdicts import verdict
from warmstart.handoff.events import Answer, Command, Event, FileChange, Todos
from warmstart.text.paths import absolute

_MOVE = re.compile(r"(?m)^\*\*\* Update File: (.+)\n\*\*\* Move to: ")


class Input(Struct):
    command: Any = None
    filePath: Any = None
    path: Any = None
    patchText: Any = None
    todos: Any = None
    questions: Any = None


class Metadata(Struct):
    exit: Any = None
    files: Any = None
    answers: Any = None


def results(
    at: float, cwd: str, tool: str, given: Input, metadata: Metadata, output: Callable[[], str]
) -> Iterator[Event]:
    if tool in ("bash", "shell") and (command := string(given.command)):
        yield Command(at, command, exit_status(metadata.exit), verdict(command, output))
    elif tool in ("write", "edit", "multiedit") and (path := string(given.filePath or given.path)):
        yield FileChange(at, absolute(path, cwd))
    elif tool in ("apply_patch", "patch"):
        for path, is_gone in _patched(given, metadata):
            yield FileChange(at, absolute(path, cwd), is_gone)
    elif tool == "todowrite":
        tasks = [task for task in objects(given.todos)[:MAX_TODOS] if task.get("status") != "cancelled"]
        yield Todos(at, tuple(todo(task.get("content"), task.get("status")) for task in tasks))
    elif tool == "question" and isinstance(metadata.answers, list):
        yield from _answers(at, given.questions, metadata.answers)


def exit_status(value: object) -> int | None:
    return value if type(value) is int else None


def _patched(given: Input, metadata: Metadata) -> Iterator[tuple[str, bool]]:
    """Each path, and whether its file is gone."""
    files = objects(metadata.files)
    if any("status" in file for file in files):  # Version 2 lists a moved file only by its new path.
        for path in _MOVE.findall(string(given.patchText)):
            yield path.strip(), True
    for file in files:
        if path := string(file.get("filePath") or file.get("file")):
            yield path, file.get("type") in ("delete", "move") or file.get("status") == "deleted"
        if new_path := string(file.get("movePath")):
            yield new_path, False


def _answers(at: float, questions: object, answers: list[object]) -> Iterator[Event]:
    for question, chosen in zip(objects(questions), answers, strict=False):
        if isinstance(chosen, list) and any(map(string, chosen)):
            declined = tuple(label for label in option_labels(question) if label not in chosen)
            yield Answer(at, string(question.get("question")), ", ".join(map(string, chosen)), declined)
