"""Follows messages typed during a turn.

Such a message waits in a queue. If the running turn takes it in ("absorbs" it), it gets no `user` record. Claude Code
2.1.12 logs only `enqueue` and a bare `remove`; later versions add a `queued_command` attachment, and some write only
that.
"""

from msgspec import Struct

from warmstart.adapters.readers import MAX_REMEMBERED, text_key


class Queue(Struct):
    waiting: list[tuple[int, str]] = []
    """Each entry's checksum and text. The text is empty for a notification, which can quote tool output."""
    absorbed: list[int] = []
    """Checksums of the messages absorbed since the agent last spoke, whose copies may follow."""

    def apply(self, operation: object, text: str) -> str:
        """Applies a `queue-operation` record. Returns the text that the running turn absorbed, if any."""
        if operation == "enqueue":
            self.waiting.append((text_key(text), "" if _is_notification(text) else text))
            del self.waiting[:-MAX_REMEMBERED]
        elif operation == "popAll":
            self.waiting.clear()
        elif operation == "dequeue" and self.waiting:
            # The entry starts a turn, and gets a record of its own. The user's messages go before notifications.
            typed_indexes = [index for index, (_, typed) in enumerate(self.waiting) if typed]
            del self.waiting[typed_indexes[0] if typed_indexes else 0]
        elif operation == "remove" and text:
            return self._absorb(text_key(text), text)
        elif operation == "remove" and self.waiting:
            return self._absorb(*self.waiting[0])
        return ""

    def is_copy(self, text: str) -> bool:
        """Whether the text repeats an absorbed message. Each absorbed message is matched only once."""
        if self.absorbed and (key := text_key(text)) in self.absorbed:
            self.absorbed.remove(key)
            return True
        return False

    def deliver(self, text: str) -> None:
        """Notes that an attachment gave this message, so that the `remove` that follows does not give it again."""
        key = text_key(text)
        self.waiting = [(other, "" if other == key else typed) for other, typed in self.waiting]

    def _absorb(self, key: int, text: str) -> str:
        keys = [other for other, _ in self.waiting]
        if key in keys:
            _, text = self.waiting.pop(keys.index(key))
        if text:
            self.absorbed = [*self.absorbed[-MAX_REMEMBERED:], key]
        return text


def _is_notification(text: str) -> bool:
    if text.startswith('{"task_id"'):  # 2.1.49 queues a record of each task that it starts in the background.
        return True
    return text.startswith("<") and not text.startswith(("<pasted_content", "<ide_"))
