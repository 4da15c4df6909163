"""Gives each message once.

A rollout holds a message as the model's input (`response_item`) and again as an event: `user_message` or
`agent_message` in the legacy format, an item in the paginated one. A resumed thread can hold all three. Events are
clean, so the model's input is used only where a turn opens with it, or has no events.
"""

import zlib

from msgspec import Struct

from warmstart.adapters.codex import markup
from warmstart.adapters.readers import MAX_REWIND, text_key
from warmstart.handoff.events import Answer, Event, Finding, Plan, Prompt, Reply, Rewind

# The forms in which a message is logged. They are bits, so that one number can hold several.
INPUT = 1
EVENT = 2
ITEM = 4


class Messages(Struct):
    last_key: int = 0
    """The checksum of the last message."""
    last_sources: int = 0
    """The forms in which the last message has been seen, as bits."""
    has_events: bool = False
    """The last message came as an event or an item, so the next ones will too."""
    in_turn: bool = False
    """A prompt is being worked on, so another one steers it."""
    plan: str = ""
    """The last plan that was proposed, until the user approves it."""
    plan_key: int = 0
    prompted: list[bool] = []
    """For each recent message of the user's, whether it gave a Prompt. A rollback counts them all."""

    def user(self, at: float, text: str, source: int) -> list[Event]:
        text = markup.request_in(text)
        if self._is_copy(text_key(text), source):
            return []
        events: list[Event] = []
        if text.startswith(markup.PLAN_START):
            events = [Plan(at, text.removeprefix(markup.PLAN_START).strip(), approved=True)]
        elif text == markup.PLAN_APPROVAL and self.plan:
            events = [Plan(at, self.plan, approved=True)]
            self.plan = ""
        elif text.startswith(markup.INIT_START):
            events = [Prompt(at, "/init", "command")]
        elif text.startswith(markup.ANSWERS_TAG):
            events = [Answer(at, question, answer) for question, answer in markup.answers_in(text)]
        elif words := markup.spoken_in(text):
            events = [Prompt(at, words, "steer" if self.in_turn else "typed")]
        self.in_turn = True
        self.count(prompted=any(isinstance(event, Prompt) for event in events))
        return events

    def agent(self, at: float, text: str, source: int, *, final: bool) -> list[Event]:
        text = markup.without_markup(text)
        plan = ""
        if "<" in text:
            text, plan = markup.split_plan(text)
        events: list[Event] = []
        # The checksum is inverted, so that a reply never counts as a copy of a prompt with the same text.
        if text and not self._is_copy(~zlib.crc32(text.encode()), source):
            text, comments = markup.split_comments(text)
            if text:
                events.append(Reply(at, text, final))
            events += [Finding(at, comment) for comment in comments]
        if final:
            self.in_turn = False
        if plan:
            events += self.propose(at, plan)
        return events

    def propose(self, at: float, plan: str) -> list[Event]:
        if not plan or (key := text_key(plan)) == self.plan_key:
            return []
        self.plan = plan
        self.plan_key = key
        return [Plan(at, plan)]

    def end_turn(self) -> None:
        self.in_turn = False
        self.last_sources = 0
        self.plan_key = 0

    def count(self, *, prompted: bool) -> None:
        self.prompted.append(prompted)
        del self.prompted[:-MAX_REWIND]

    def roll_back(self, at: float, turns: int) -> list[Event]:
        if turns <= 0:
            return []
        prompts = sum(self.prompted[-turns:])
        del self.prompted[-turns:]
        self.end_turn()
        return [Rewind(at, prompts)] if prompts else []

    def _is_copy(self, key: int, source: int) -> bool:
        """Whether this is the last message again, in a form not yet seen. If not, it becomes the last message."""
        if key == self.last_key and self.last_sources and not self.last_sources & source:
            self.last_sources |= source
            self.has_events = True
            return True
        self.last_key = key
        self.last_sources = source
        self.has_events = source != INPUT
        return False
