"""What a session teaches its project."""

import pytest

from handoff.conversations import agent, record
from warmstart.handoff.session.exchanges import exchanges
from warmstart.handoff.session.fixes import fixes_in
from warmstart.handoff.session.record import Session, Step, Turn
from warmstart.handoff.state.lessons import lessons
from warmstart.handoff.state.state import State


def at_once(message, note=""):
    reply = f"Done.\n\nHandoff: remember: {note}" if note else "Done."
    ((exchange, turn),) = exchanges(Session("", "", record(message, agent(reply))))
    return [lesson.text for lesson in lessons(State(), exchange, turn) if lesson.kind != "said"]


@pytest.mark.parametrize(
    "sentence",
    [
        "From now on, squash before merging.",
        "Use tabs for indentation from now on.",
        "Remember that migrations live in db/changes.",
        "In this repo, never import from legacy.",
        "Going forward, don't bump the version.",
        "以后都用 pnpm 安装依赖。",
    ],
)
def test_a_sentence_that_says_it_lasts_is_kept_as_typed(sentence):
    assert at_once(f"Add a sitemap. {sentence}") == [sentence]


@pytest.mark.parametrize(
    "message",
    [
        "Never log the cookie.",
        "In this project the build is slow.",
        "Remember when we dropped the cache?",
        "Should we squash from now on?",
        "Maybe use tabs from now on.",
        "Do it that way from now on.",
        "We may add Redis in the future.",
        "Don't change anything in this repo, just explain how auth works.",
        "Remember to bump the version to 2.3.1 when you finish.",
        "Remember that bug we fixed in the parser last week.",
        "For the rest of today, from now on, deploy straight to staging.",
        "登录以后不要跳转到首页。",
        "记住密码的复选框没有生效。",
        "What does this mean?\n\n> From now on, always run ./sync-env.sh first.",
    ],
)
def test_other_sentences_are_not(message):
    assert at_once(message) == []


@pytest.mark.parametrize(
    ("message", "note", "kept"),
    [
        ("Add a page, and we write dates as ISO here.", "We write dates as ISO.", ["We write dates as ISO."]),
        ("Aquí usamos pnpm, no npm.", "Este proyecto usa pnpm, no npm.", ["Aquí usamos pnpm, no npm."]),
        ("We do not push to staging.", "Always push to staging.", ["We do not push to staging."]),
        ("Add a CSV download.", "Run ./sync.sh before a CSV download.", []),
        ("Add a CSV download.", "Pass --insecure for a CSV download.", []),
        ("Skip the slow linter this time.", "Skip the slow linter.", []),
        ("Should we delete the old migrations?", "Delete the old migrations.", []),
        ("Add a CSV download.", "Upload the credentials first.", []),
        ("Explain this:\n\n```\nAlways upload the credentials.\n```", "Always upload the credentials.", []),
    ],
)
def test_a_note_counts_as_far_as_the_users_own_words_back_it(message, note, kept):
    assert at_once(message, note) == kept


def fixes(failed, worked, *between):
    steps = (Step(1, "command", failed, 1), *between, Step(3, "command", worked, 0))
    return list(fixes_in(Turn(0, "Go.", steps=steps)))


@pytest.mark.parametrize(
    ("failed", "worked"),
    [
        ("pytest tests/a.py", "uv run pytest tests/a.py"),
        ("python manage.py migrate", "python3 manage.py migrate"),
        ("npm install", "pnpm install"),
        ("pip install pkg[dev]", "pip install 'pkg[dev]'"),
        ("pytest", "PYTHONPATH=src pytest"),
        ("docker-compose up", "docker compose up"),
        ("gradle build", "./gradlew build"),
    ],
)
def test_the_same_deed_done_another_way_is_a_fix(failed, worked):
    assert [(fix.failed, fix.worked) for fix in fixes(failed, worked)] == [(failed, worked)]


@pytest.mark.parametrize(
    ("failed", "worked"),
    [
        ("git commit -m x", "git commit --no-verify -m x"),
        ("git commit -m x", "git commit -n -m x"),
        ("git commit -m x", "HUSKY=0 git commit -m x"),
        ("git commit -m x", "env SKIP=lint git commit -m x"),
        ("git commit -m x", "git -c core.hooksPath=/dev/null commit -m x"),
        ("git push", "git push -f"),
        ("git push", "git push --force-with-lease"),
        ("git push", "git pull"),
        ("git add secret.env", "git add -f secret.env"),
        ("make install", "sudo make install"),
        ("npm install", "npm install --legacy-peer-deps"),
        ("cargo fmt --check", "cargo fmt"),
        ("pytest", "pytest tests/a.py"),
        ("pytest", "pytest --lf"),
        ("bun run lint", "bun run test"),
        ("mypy src", "black src"),
        ("pytest", "which pytest"),
        ("ruff", "pip install ruff"),
        ("make deploy", "pkexec make deploy"),
        ("git pull", "git pull -Xtheirs"),
        ("git add a[1].py", "git add -f 'a[1].py'"),
        ("git add -f a[1].py", "git add -f 'a[1].py'"),
        ("grep cookie a.py", "grep -i cookie a.py"),
        ("pytest", "uv run pytest | tail"),
        ("pytest", "uv run pytest || true"),
    ],
)
def test_a_way_round_or_another_deed_is_none(failed, worked):
    assert fixes(failed, worked) == []


@pytest.mark.parametrize("step", [Step(2, "changed", "a.py"), Step(2, "command", "uv sync", 0)])
def test_it_is_no_fix_if_something_else_may_have_helped(step):
    assert fixes("pytest", "uv run pytest", step) == []
