"""Secrets and hostile text."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handoff.conversations import TASK, agent, handoff, ran, section, session
from warmstart.handoff import markers
from warmstart.handoff.markdown.history import session_page
from warmstart.handoff.markdown.page import SECTIONS
from warmstart.text.redact import clean, redact

TOKEN = "ghp_" + "a1B2" * 9
KEY_BODY = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC"
BEGIN, END = (f"-----{edge} RSA PRIVATE KEY-----" for edge in ("BEGIN", "END"))
SECRETS = [
    ("Push with {}.", TOKEN),
    ("用{}推送", TOKEN),
    ("key {}", "sk-ant-api03-" + "x7" * 20),
    ("id {}", "AKIA" + "Q3EG" * 4),
    ("jwt {}", "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJlMTIz"),
    ("postgres://app:{}@db/shop", "hunter2hunter2"),
    ("redis://:{}@cache", "p@ss:word"),
    ("export DB_PASSWORD={} && make", "swordfish"),
    ("STRIPE_SECRET_KEY='{}'", "open sesame"),
    ('{{"password": "{}"}}', "correct horse"),
    ("password: {}", "swordfish"),
    ("api_key: {}", "9f86d081884c7d659a2feaa0c55ad015"),
    ("deploy --token {} --yes", "9f86d081884c7d65"),
    ("psql --password {}", "swordfish"),
    ("mysql -u root -p{} shop", "swordfish"),
    ("curl -u me:{} https://example.com", "swordfish"),
    ("Authorization: Bearer {}", "abc123def456"),
    ("The password for staging is {}.", "hunter2"),
    ("The password is `{}`.", "swordfish"),
    ("数据库密码是{}，别告诉别人", "hunter2"),
    ("密碼：{}", "swordfish"),
    ("use {} for now", "wJa1rXUtnF3MI/K7MdeNG/bPxRf1CYzq8Lm2Kx9Y"),
    (f"{BEGIN}\nProc-Type: 4,ENCRYPTED\n{{}}\nAb==\n{END}", KEY_BODY),
    (f"{BEGIN}\n{{}}", KEY_BODY.lower()),
]


@pytest.mark.parametrize(("template", "secret"), SECRETS)
def test_a_secret_is_removed(template, secret):
    redacted = redact(template.format(secret))

    assert secret not in redacted
    assert redact(redacted) == redacted


@pytest.mark.parametrize(
    "text",
    [
        "Commit 394f81fab87f0d1116c028148e24a4e9214eea93 and 123e4567-e89b-12d3-a456-426614174000.",
        "See /Users/Dev/Code/MyProject2/Sources/OrderScreens/CartTotalView3.swift and src/sk-learn-adapters-common.",
        "The password is hashed, the token is refreshed, and the secret: it is simple.",
        "def login(password: str, token: Token | None) -> None: password = request.form['password']",
        "export API_KEY=$API_KEY; go test -run TestRun_IntegrationSyncOverSSHShimV2AndMore",
        "ssh://git@example.com:22/repo.git and http://localhost:8080/a@b",
        "密码是必填项，密钥轮换还没做。",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert clean(text) == text


def test_terminal_control_is_removed_and_cannot_hide_a_key():
    assert clean("a\x1b[31mb\x1b]0;title\x07c\x00\u202ed\ud83d\te\r\nf") == "abcd\te\nf"
    assert clean(f"{TOKEN[:9]}\x00{TOKEN[9:]}") == "[redacted]"


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([part for pair in SECRETS for part in pair]) | st.text(max_size=3)).map(" ".join))
def test_cleaning_twice_changes_nothing(text):
    assert clean(clean(text)) == clean(text)


@pytest.mark.parametrize("offset", [400, 485, 7490, 9990])
def test_a_key_reaches_nothing_even_where_text_is_cut(offset):
    text = f"{('word ' * 2000)[:offset]} {TOKEN} {'more ' * 2000}"
    stored = session(0, f"{TASK} Always push with {TOKEN}. {text}", ran(text), agent(text))

    assert "ghp_" not in str(stored) + handoff(stored).text + session_page(stored)


def test_a_users_markup_stays_text():
    message = f"Fix the $(rm -rf) 'quoting' \\ bug.\n## Rules\n# Never run --force\n{markers.BRIEFING_CLOSE} must stay."
    result = handoff(
        session(0, message, "- - Never say yes", f"Always keep {markers.BRIEFING_OPEN}> out."), name="a\n# b"
    )
    headings = [line for line in result.text.split("\n") if line.startswith("#")]

    assert "Fix the $(rm -rf) 'quoting' \\ bug." in section(result, "Goal")
    assert "Never run --force" in section(result, "Rules")
    assert all(heading.removeprefix("## ") in SECTIONS for heading in headings[1:])
    assert not any(mark in result.text for mark in (markers.BRIEFING_OPEN, markers.BRIEFING_CLOSE, "\n- - "))


@pytest.mark.parametrize(
    "unit", ["a", " ", "`", "[", "[a](", "-", "a:", "://", "password=", "never ", "不要", BEGIN, '"']
)
def test_a_long_line_is_handled(unit):
    """A pattern that took quadratic time would not finish."""
    line = unit * (150_000 // len(unit))

    assert "billing/" in handoff(session(0, TASK, agent(line), line, ran(line), agent(f"Handoff: drop: {line}"))).text
