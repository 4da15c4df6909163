"""What the two versions' messages have in common."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from msgspec import Raw
from msgspec.json import Decoder

from warmstart.adapters.jsonl.lines import decode_part
from warmstart.adapters.opencode.inserted import Commands, without_plugin_text
from warmstart.adapters.opencode.stored import Row, Times
from warmstart.adapters.opencode.waits import Wait
from warmstart.adapters.readers import Head
from warmstart.handoff.events import Event, Limit, Prompt

T = TypeVar("T")

FEEDBACK = "The user rejected permission to use this specific tool call with the following feedback: "


class Conversation:
    """Turns one session's messages into events, and counts the rows that it cannot use."""

    def __init__(self, head: Head, waits: dict[str, Wait]) -> None:
        self.head = head
        self.clock = 0.0
        """When the latest message so far was completed, in seconds."""
        self.damaged = 0
        self.has_unknown_kind = False
        self.models: list[str] = []
        """PROVIDER/MODEL for each reply."""
        self._waits = waits
        self._commands = Commands(head.cwd)

    def events(self, row: Row) -> Iterator[Event]:
        raise NotImplementedError

    def decoded(self, decoder: Decoder[T], rows: Iterable[str | Raw]) -> Iterator[T]:
        for data in rows:
            if (value := decode_part(decoder, data)) is None:
                self.damaged += 1
            else:
                yield value

    def advance(self, milliseconds: float) -> None:
        self.clock = max(self.clock, milliseconds / 1000)

    def limit_waited_for(self, row: Row, time: Times) -> Limit | None:
        """The limit at which an unfinished reply still waits, or was stopped. Its time stays that of the refusal."""
        wait = self._waits.get(row.id)
        if not wait or max(time.created, time.completed or 0) >= wait.until or time.created > wait.at:
            return None
        if not (limit := wait.limit()):
            return None
        self.advance(wait.at)
        return Limit(self.clock, limit.resets_at)

    def prompt(self, text: str, is_mid_turn: bool) -> Iterator[Event]:
        if self.head.subagent:  # The parent agent wrote it, not the user.
            return
        # `opencode run` puts quotes around an argument that has spaces.
        if self.head.scripted and text.startswith('"') and text.endswith('"'):
            text = text[1:-1].replace('\\"', '"')
        text = without_plugin_text(text)
        if not text:
            return
        if command := self._commands.as_typed(text):
            yield Prompt(self.clock, command, "command")
        else:
            yield Prompt(self.clock, text, "steer" if is_mid_turn else "typed")

    def command(self, name: str, filled_template: str) -> Iterator[Event]:
        if name and not self.head.subagent:
            yield Prompt(self.clock, self._commands.named(name, filled_template), "command")

    def feedback(self, text: str) -> Iterator[Event]:
        if text and not self.head.subagent:
            yield Prompt(self.clock, text, "feedback")
