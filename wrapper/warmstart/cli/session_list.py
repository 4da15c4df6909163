"""A workstream's sessions, as `agent log` reports them."""

import time
from typing import Any

from warmstart.cli import output
from warmstart.handoff.session.messages import message_of
from warmstart.messages import age
from warmstart.store import sessions
from warmstart.store.workstream import Workstream, short_id
from warmstart.text.excerpts import excerpt


def session_rows(workstream: Workstream, keys: list[str]) -> list[dict[str, Any]]:
    """The latest first."""
    loaded = [(key, stored) for key in keys if (stored := sessions.load(workstream.project_folder, key))]
    return [
        {
            "id": short_id(key),
            "session": key.partition("-")[2],
            "cli": stored.origin.cli,
            "author": stored.origin.author or None,
            "started": stored.record.started,
            "ended": stored.record.ended,
            "tokens_spent": sum(attempt.tokens_sent + attempt.tokens_received for attempt in stored.attempts),
            "opening": "".join(excerpt(message_of(turn.text).pieces, 200) for turn in stored.record.prompts[:1]),
        }
        for key, stored in sorted(loaded, key=lambda pair: -pair[1].record.ended)
    ]


def print_sessions(rows: list[dict[str, Any]], as_json: bool) -> None:
    if as_json:
        output.as_json([row | {key: output.iso(row[key]) for key in ("started", "ended")} for row in rows])
    elif rows:
        cells = [
            [
                row["id"],
                age(time.time() - row["ended"]),
                ", by ".join(filter(None, [row["cli"], row["author"]])),
                row["opening"],
            ]
            for row in rows
        ]
        output.table(["session", "ended", "cli", "first message"], cells)
