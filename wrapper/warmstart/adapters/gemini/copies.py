"""Finds the prompts that were only copies, made when Gemini CLI replaced its history.

`/chat resume`, `/restore` and a truncation log each turn again under a new id, and then remove the old ones (0.72.0).
A copied prompt looks like a new one, so it is known only by what follows: a copied reply, and then the removal.
"""

from collections.abc import Container

from msgspec import Struct, field

from warmstart.adapters.readers import MAX_REMEMBERED


class Before(Struct):
    """The reader's state before a prompt."""

    prompts: int
    last_prompt: int
    has_copied_reply: bool = False


class Copies(Struct):
    suspects: dict[str, Before] = field(default_factory=dict)
    """The first prompts since the model last really replied, by id."""

    def note_prompt(self, message: str, before: Before) -> None:
        if len(self.suspects) < MAX_REMEMBERED:
            self.suspects[message] = before

    def note_copied_reply(self) -> None:
        for before in self.suspects.values():
            before.has_copied_reply = True

    def settle(self, removed: Container[str]) -> Before | None:
        """The state before the first copy, if there is one. A suspect that is removed was of the old history."""
        kept = (before for message, before in self.suspects.items() if message not in removed)
        first = next(kept, None)
        self.suspects = {}
        return first if first and first.has_copied_reply else None
