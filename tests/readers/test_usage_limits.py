import pytest

from readers.logs import assistant, claude_log, codex_log, event, only, read, user
from warmstart.handoff.events import Limit

RESET = 1_800_000_000


def resets(tmp_path, content):
    (tmp_path / "log.jsonl").write_bytes(content)
    return [limit.resets_at for limit in only(Limit, read(tmp_path / "log.jsonl"))]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [({"quotaLimits": {"resetsAt": RESET}}, [RESET]), ({}, [None]), ({"apiErrorIsTransient": True}, [])],
)
def test_claude_code(tmp_path, fields, expected):
    refusal = assistant("Refused", isApiErrorMessage=True, error="rate_limit", apiErrorStatus=429, **fields)

    assert resets(tmp_path, claude_log(user("Hi"), refusal)) == expected


@pytest.mark.parametrize(
    ("cause", "used", "expected"),
    [
        ("usage_limit_exceeded", 100.0, [RESET]),
        *((f"{owner}_spend_limit_exceeded", 83.0, [None]) for owner in ("project", "organization", "api_key")),
        ("rate_limit_exceeded", 100.0, []),
    ],
)
def test_codex(tmp_path, cause, used, expected):
    windows = {"primary": {"used_percent": used, "window_minutes": 300, "resets_at": RESET}, "secondary": None}
    ending = event("task_complete", error={"message": "Refused", "codex_error_info": cause})
    log = codex_log(event("user_message", message="Hi"), event("token_count", rate_limits=windows), ending)

    assert resets(tmp_path, log) == expected
