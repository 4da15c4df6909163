"""Thins out a very long log that is read for its handoff alone. What is stored is never thinned."""

from collections import deque
from collections.abc import Iterable, Iterator

from warmstart.handoff import events, markers
from warmstart.text.redactor import Redactor
from warmstart.text.sentences import has

WHOLE_TURNS = 60
OLDER_MESSAGES = 40


def abridged(log: Iterable[events.Event], redactor: Redactor) -> Iterator[events.Event]:
    """The last turns whole. Before them: the first message, the notes, and the latest messages that may set a rule.

    `redactor` learns the secrets of the messages that are left out, since later turns may repeat them.
    """
    turns: deque[list[events.Event]] = deque([[]])
    older: list[events.Event] = []
    for event in log:
        if type(event) is events.Prompt:
            turns.append([])
            if len(turns) > WHOLE_TURNS:
                turn = turns.popleft()
                older += filter(_lasts, turn)
                _learn_secrets(redactor, turn, turns[0][0])
        turns[-1].append(event)
    prompts = [event for event in older if type(event) is events.Prompt]
    kept = prompts[:1]
    for prompt in reversed(prompts):
        if len(kept) <= OLDER_MESSAGES and has(prompt.text.replace("\n", "; "), "ban", "duty", "permit", "retract"):
            kept.append(prompt)
    chosen = set(map(id, kept))
    yield from (event for event in older if type(event) is not events.Prompt or id(event) in chosen)
    for turn in turns:
        yield from turn


def _learn_secrets(redactor: Redactor, turn: list[events.Event], next_prompt: events.Event) -> None:
    question = next((event.text for event in reversed(turn) if type(event) is events.Reply), "")
    if isinstance(next_prompt, events.Prompt):
        redactor.clean(next_prompt.text, question)


def _lasts(event: events.Event) -> bool:
    if type(event) is events.Reply:
        return markers.NOTE_PREFIX in event.text
    return type(event) in (events.Prompt, events.Place, events.Answer)
