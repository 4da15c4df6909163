"""Follows the user through pi's tree of entries. `/tree` can go back, and also on to a branch that was left."""

from collections.abc import Iterator

from msgspec import Struct, field

from warmstart.adapters.readers import MAX_REMEMBERED, MAX_REWIND, remember
from warmstart.handoff.events import Event, Prompt, Rewind

# Only recent prompts up to this length are kept in the cursor. The others do not come back with their branch.
LONGEST_KEPT = 2000


class Turn(Struct, omit_defaults=True):
    previous: int
    prompt: Prompt | None = None


class Branches(Struct):
    """Turns are numbered from 1 in the order of the log, so the numbers rise along any branch."""

    leaf: str = ""
    """The id of the last entry."""
    current: int = 0
    count: int = 0
    turns: dict[int, Turn] = field(default_factory=dict)
    live: list[int] = field(default_factory=list)
    """The recent turns whose prompts have been given, and not taken back."""
    recent_entries: dict[str, int] = field(default_factory=dict)
    """The turn of each."""
    last_entries: dict[str, int] = field(default_factory=dict)
    """The same for entries that a prompt follows. These are where a user goes back to, so they are kept longer."""

    def move(self, at: float, parent: str) -> Iterator[Event]:
        """For an entry that does not follow the last one. An unknown parent is too old, or its line is damaged."""
        target = self.recent_entries.get(parent, self.last_entries.get(parent)) if parent else 0
        if target is None:
            return
        remember(self.last_entries, self.leaf, self.current, MAX_REWIND)
        self.current = target
        regained = []
        while target not in self.live and target in self.turns:
            regained.append(target)
            target = self.turns[target].previous
        kept = [number for number in self.live if number <= target]
        if len(kept) < len(self.live):
            yield Rewind(at, len(self.live) - len(kept))
        self.live = kept
        for number in reversed(regained):
            if prompt := self.turns[number].prompt:
                self.live.append(number)
                yield Prompt(at, prompt.text, prompt.via)

    def begin_turn(self, prompt: Prompt, parent: str) -> None:
        remember(self.last_entries, parent, self.current, MAX_REWIND)
        self.count += 1
        turn = Turn(self.current, prompt if len(prompt.text) <= LONGEST_KEPT else None)
        remember(self.turns, self.count, turn, MAX_REWIND)
        if old := self.turns.get(self.count - MAX_REMEMBERED):
            old.prompt = None
        self.current = self.count
        self.live.append(self.count)
        del self.live[:-MAX_REWIND]

    def add(self, entry: str) -> None:
        self.leaf = entry
        remember(self.recent_entries, entry, self.current, MAX_REWIND)
