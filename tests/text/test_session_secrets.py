"""Secrets that only the rest of a session gives away."""

from functools import partial

import pytest

from handoff.conversations import agent, ran, record, wrote
from warmstart.handoff import events
from warmstart.text.redact import clean


@pytest.mark.parametrize(
    ("question", "answer", "secret"),
    [
        ("Which password should I use for staging?", "Birch2044x!", "Birch2044x"),
        ("I need the database password.", "sure, it's birch2044, go ahead", "birch2044"),
        ("What is the password for the zip?", "marmalade", "marmalade"),
        ("Wie lautet das Passwort?", "Birke2044", "Birke2044"),
        ("请问数据库密码是什么？", "是 huashu2044", "huashu2044"),
        ("What do I enter to unlock it?", "try birchloaf44", "birchloaf44"),
    ],
)
def test_an_answer_to_a_question_about_a_password_is_one(question, answer, secret):
    in_a_dialog = partial(events.Answer, question=question, answer=answer)

    assert secret not in str(record("Go.", agent(question), answer)) + str(record("Go.", in_a_dialog))


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Which password hash do you want?", "argon2id"),
        ("Which password manager do you use?", "Bitwarden"),
        ("Should I hash the password?", "absolutely"),
        ("Which password should I use?", "whatever"),
        ("Which variable holds the API key?", "SHOP_API_KEY"),
        ("Which branch?", "release2044"),
    ],
)
def test_another_answer_stays(question, answer):
    assert record("Go.", agent(question), answer).turns[-1].text == answer


@pytest.mark.parametrize("secret", ["Birch2044x", "marmalade"])
def test_a_value_stays_out_before_and_after_the_text_that_names_it(secret):
    repeats = [ran(f"seed.py admin {secret} {'x' * 560} {secret} {'y' * 400}"), agent(f"I got in with `{secret}`.")]

    stored = str(record(f"Try {secret}.", *repeats, f"The password is {secret}.", *repeats))

    assert secret[:5] not in stored and "I got in with `[redacted]`." in stored


def test_a_password_that_is_also_a_name_spares_the_name():
    stored = str(record("DB_PASSWORD=postgres and APP_PASSWORD=invoices", wrote("invoices/a.py"), ran("psql postgres")))

    assert "psql postgres" in stored and "invoices/a.py" in stored


def test_a_value_stays_out_of_what_is_read_later(user):
    session = user.start("claude").say("Seed it. The password is Birch2044x", edit="a.py")
    user.agent("show")

    session.say("Again.", reply="I got in with Birch2044x.", edit="a.py").quit()

    assert "I got in with [redacted]" in user.agent("show") and "Birch2044x" not in user.all_stored()
    assert user.agent("show").count("Seed it") == 1


def test_a_value_leaves_the_versions_that_were_made_before_it_was_named(user):
    session = user.start("claude").say("Seed it with Birch2044x, always.", edit="a.py")
    assert "Birch2044x" in user.agent("show")

    session.say("That password is Birch2044x", edit="a.py").quit()
    user.agent("show")

    assert "birch2044x" not in user.all_stored().lower()


@pytest.mark.parametrize("text", ["login: pat\npassword\n{}", "my pasword is {}"])
def test_a_password_below_its_label_or_after_a_slip_is_found(text):
    assert "Plum-Tree-41" not in clean(text.format("Plum-Tree-41"))
