import pytest
from hypothesis import given
from hypothesis import strategies as st

from readers.logs import assistant, event, only, user
from warmstart.adapters.usage_limits import limit_in
from warmstart.handoff.events import Limit, Reply

NOW = 1_790_000_000
RESET = 1_800_000_000
GOOGLE = "You exceeded your current quota, please check your plan and billing details."
LIMITS = [
    "Your credit balance is too low to access the Anthropic API.",
    "You have reached your specified API usage limits. You will regain access on 2027-01-01 at 00:00 UTC.",
    "You've hit your weekly limit · resets Jan 3",
    "5-hour limit reached ∙ resets 3pm",
    "You're out of extra usage",
    GOOGLE,
    "insufficient_quota",
    "Billing hard limit has been reached",
    "Your workspace is out of credits. Add credits to continue.",
    "You hit your spend cap set in your workspace.",
    "Your project has exceeded its monthly spending cap.",
    "Your prepayment credits are depleted.",
    "You have exhausted your daily quota on this model.",
    "You have exhausted your capacity on this model. Your quota will reset after 14h2m3s.",
    f"{GOOGLE} GenerateRequestsPerDayPerProjectPerModel. Please retry in 34s.",
    "Rate limit reached for llama on tokens per day (TPD): Limit 100000. Please try again in 6m11.5s.",
    "Rate limit exceeded: free-models-per-day",
    "This request requires more credits, or fewer max_tokens.",
    "Insufficient Balance",
    "Budget has been exceeded! Current cost: 10.2, Max budget: 10.0",
    "Your team has either used all available credits or reached its monthly spending limit.",
    "Free allocated quota exceeded.",
    "Too many tokens per day, please wait before trying again.",
    "余额不足或无可用资源包,请充值。",
    "unexpected status 402 Payment Required",
    "There are no credits left on this key.",
    "Your account balance is insufficient.",
    "You have used up your monthly premium request allowance.",
    "That was the limit for today.",
    "Rate limit hit. Try again in 3 hours.",
]
THROTTLES = [
    "This request would exceed your organization's rate limit of 30,000 input tokens per minute.",
    "Number of concurrent connections has exceeded your rate limit.",
    "Server is temporarily limiting requests (not your usage limit)",
    "Extra usage is required for long context requests.",
    "Usage credits required for 1M context",
    "Rate limit reached for gpt-5 on tokens per min (TPM): Limit 30000. Please try again in 1.2s.",
    "Request too large for gpt-5: Limit 30000, Requested 51000.",
    f"{GOOGLE} Quota exceeded for metric: input_token_count, limit: 250000\nPlease retry in 34.5s.",
    "Quota exceeded for aiplatform.googleapis.com/generate_content_requests_per_minute_per_project",
    "You have exhausted your capacity on this model. Your quota will reset after 2s.",
    "No capacity available for model gemini-3-pro on the server",
    "MODEL_CAPACITY_EXHAUSTED",
    "Requests have exceeded the token rate limit of your pricing tier. Please retry after 6 seconds.",
    "qwen3-coder is temporarily rate-limited upstream.",
    "The engine is currently overloaded, please try again later.",
    "Selected model is at capacity.",
    "You have hit your limit of 60 requests/min.",
    "You have reached your quota. Wait 800 milliseconds.",
    "We are under high demand.",
]
OTHER_ERRORS = [
    "",
    "Invalid API key.",
    "Prompt is too long",
    "Context limit reached · /compact or /clear to continue",
    "You have exceeded your context window limit.",
    "You have hit your rate limit.",
    "exceeded retry limit, last status: 500",
    "Disk quota exceeded (os error 122)",
    "session budget exceeded",
    "Insufficient permissions for this model.",
    "The response exceeded the 32000 output token maximum.",
    "Down for maintenance. Try again in 2 hours.",
]


@pytest.mark.parametrize("status", [None, 400, 429])
def test_a_used_up_plan_or_balance_is_a_limit_with_any_status(status):
    assert [words for words in LIMITS if not limit_in(NOW, words, status)] == []


@pytest.mark.parametrize("status", [None, 429])
def test_what_passes_by_itself_or_with_a_shorter_conversation_is_no_limit(status):
    assert [words for words in THROTTLES if limit_in(NOW, words, status)] == []


def test_another_error_is_no_limit():
    assert [words for words in OTHER_ERRORS if limit_in(NOW, words, 400)] == []


@pytest.mark.parametrize(
    ("words", "status", "wait", "expected"),
    [
        ("Refused", 402, None, Limit(NOW)),
        ("Refused", 429, None, Limit(NOW)),
        ("Refused", 429, 7200, Limit(NOW, NOW + 7200)),
        ("Daily quota", 429, 5, None),
        ("Insufficient balance", 429, 5, Limit(NOW)),
        ("Refused", 503, 7200, None),
        ("Usage limit. It resets after 1h2m3s.", None, None, Limit(NOW, NOW + 3723)),
        ("Usage limit. Try again in 2 days 3 hours 1 minute.", None, None, Limit(NOW, NOW + 183660)),
        ("Usage limit. It resets in 1 month.", None, None, Limit(NOW)),
        ("Usage limit. It resets 3pm.", None, None, Limit(NOW)),
    ],
)
def test_the_status_and_the_wait_count(words, status, wait, expected):
    assert limit_in(NOW, words, status, wait) == expected


@given(st.text("0123456789. msıſK", max_size=30), st.none() | st.floats() | st.just(10**400))
def test_any_wait_gives_a_possible_time_or_none(amount, wait):
    limit = limit_in(NOW, f"Insufficient balance. Retry in {amount}", 429, wait)

    assert limit.resets_at is None or NOW < limit.resets_at < 10**10


def window(kind, status="rejected"):
    return {"quotaLimits": {"status": status, "resetsAt": RESET, "rateLimitType": kind}}


@pytest.mark.parametrize(
    ("words", "fields", "expected"),
    [
        ("Refused", {}, [None]),
        ("Refused", window("five_hour"), [RESET]),
        ("Weekly limit reached. Your Opus limit is too.", window("seven_day"), [RESET]),
        ("Refused", window("five_hour", "allowed"), [None]),
        (f"Claude AI usage limit reached|{RESET}", {}, [RESET]),
        ("Credit balance is too low", {"error": "billing_error", "apiErrorStatus": 400}, [None]),
        ("You have reached your specified API usage limits.", {"error": "unknown", "apiErrorStatus": 400}, [None]),
        ("Refused", {"apiErrorIsTransient": True}, []),
        ("Refused", window("seven_day_opus"), []),
        ("Refused", window("seven_day_sonnet"), []),
        ("Refused", window("seven_day_next") | {"apiErrorParams": {"limit_kind": "model"}}, []),
        ("You've hit your Opus limit · resets 3pm", {}, []),
        ("Opus weekly limit reached", {}, []),
        ("Refused", {"apiError": "long_context_credits_required"}, []),
        ("Refused", {"apiError": "model_requires_usage_credits"}, []),
        ("Extra usage is required for long context requests.", {}, []),
        (THROTTLES[0], {"apiErrorIsTransient": False}, []),
        ("Context limit reached", {"error": "invalid_request", "apiErrorStatus": 400}, []),
    ],
)
def test_claude_code(claude, words, fields, expected):
    refusal = {"isApiErrorMessage": True, "error": "rate_limit", "apiErrorStatus": 429} | fields

    events = claude(user("Hi"), assistant(words, **refusal))

    assert [limit.resets_at for limit in only(Limit, events)] == expected and not only(Reply, events)


@pytest.mark.parametrize(
    ("cause", "words", "used", "expected"),
    [
        ("usage_limit_exceeded", "Refused", 100.0, [RESET]),
        *((f"{owner}_spend_limit_exceeded", "", 83.0, [None]) for owner in ("project", "organization", "api_key")),
        (None, "You've hit your usage limit.", 100.0, [RESET]),
        ("other", "unexpected status 403: Insufficient balance", 0, [None]),
        ({"http_connection_failed": {"http_status_code": 402}}, "Refused", 0, [None]),
        ("usage_limit_exceeded", "You’ve hit your usage limit for Spark. Switch to another model now,", 100.0, []),
        ("rate_limit_exceeded", "Refused", 100.0, []),
        ("other", "You are over the usage limit of 30000 tokens per minute.", 100.0, []),
        ({"response_too_many_failed_attempts": {"http_status_code": 429}}, "exceeded retry limit", 0, []),
        ("context_window_exceeded", "You have hit your limit.", 0, []),
        ("session_budget_exceeded", "Your session limit is reached.", 0, []),
    ],
)
def test_codex(codex, cause, words, used, expected):
    windows = {"primary": {"used_percent": used, "window_minutes": 300, "resets_at": RESET}, "secondary": None}
    ending = event("task_complete", error={"message": words, "codex_error_info": cause})

    events = codex(event("user_message", message="Hi"), event("token_count", rate_limits=windows), ending)

    assert [limit.resets_at for limit in only(Limit, events)] == expected
