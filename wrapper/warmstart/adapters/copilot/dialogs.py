"""What the user said in Copilot CLI's dialogs."""

from collections.abc import Iterator
from typing import Any

from msgspec.json import Decoder

from warmstart.adapters.copilot.records import Data
from warmstart.adapters.jsonl.lines import decode_part
from warmstart.adapters.readers import MAX_OPTIONS, mapping, objects, string
from warmstart.handoff.events import Answer, Event, Plan, Prompt

_ANY = Decoder[Any]()


def refusal(data: Data, at: float) -> Iterator[Prompt]:
    result = mapping(decode_part(_ANY, data.result))
    if result.get("kind") == "denied-interactively-by-user" and (feedback := string(result.get("feedback")).strip()):
        yield Prompt(at, feedback, "feedback")


def response(data: Data, at: float) -> Iterator[Event]:
    if data.actor != "human_response":  # Autopilot answers in the user's place.
        return
    given = mapping(data.response)
    kind = given.get("responseKind")
    if kind == "ask_user":
        yield from _form(given, at)
    elif kind == "user_input" and (answer := string(given.get("answer"))):
        declined = tuple(choice for choice in _strings(given.get("choices")) if choice != answer)
        yield Answer(at, string(given.get("question")), answer, declined)
    elif kind == "exit_plan_mode":
        if given.get("approved") is True and (plan := string(given.get("summary"))):
            yield Plan(at, plan, approved=True)
        if feedback := string(given.get("feedback")).strip():
            yield Prompt(at, feedback, "feedback")


def _form(given: dict[str, Any], at: float) -> Iterator[Answer]:
    """A form has one message, and any number of fields."""
    fields = mapping(mapping(given.get("requestedSchema")).get("properties"))
    for name, value in mapping(given.get("content")).items():
        asked = mapping(fields.get(name))
        question = string(given.get("message"))
        if len(fields) > 1:
            question = f"{question} ({string(asked.get('title')) or name})"
        labels = _labels(mapping(asked.get("items")) or asked)
        chosen = [labels.get(word, word) for word in _words(value)]
        if answer := ", ".join(chosen):
            yield Answer(at, question, answer, tuple(label for label in labels.values() if label not in chosen))


def _labels(asked: dict[str, Any]) -> dict[str, str]:
    """What the user saw for each value that a field offers."""
    values = _strings(asked.get("enum"))
    labels = {value: value for value in values}
    labels.update(zip(values, _strings(asked.get("enumNames")), strict=False))
    for option in objects(asked.get("oneOf") or asked.get("anyOf"))[:MAX_OPTIONS]:
        if value := string(option.get("const")):
            labels[value] = string(option.get("title")) or value
    return labels


def _words(value: object) -> list[str]:
    if isinstance(value, bool):
        return ["Yes" if value else "No"]
    if isinstance(value, str | int | float):
        return [str(value)]
    return _strings(value)


def _strings(value: object) -> list[str]:
    return [item for item in value[:MAX_OPTIONS] if isinstance(item, str)] if isinstance(value, list) else []
