"""Where Gemini CLI keeps its transcripts: tmp/PROJECT/chats/session-TIME-<start of the id>.jsonl."""

from typing import Any

from warmstart.adapters.locating import Locator


class Logs(Locator):
    # A resumed session gets its marker wherever the file had got to.
    marker_within = 256 << 20

    def is_of(self, path: str, session: str) -> bool:
        return path.endswith(f"-{session[:8]}.jsonl")

    def is_injected(self, record: Any) -> bool:
        messages = record["$patch"]["updates"] if "$patch" in record else [record]
        return any("<session_context>" in str(message.get("content"))[:40] for message in messages)
