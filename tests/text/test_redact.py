import re
import string
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from text.secret_forms import LOOK_ALIKES, SECRETS
from warmstart.text.redact import REDACTED, clean, redact

TOKEN = "ghp_" + "a1B2" * 9


@pytest.mark.parametrize(("form", "secret"), SECRETS)
def test_a_secret_is_removed(form, secret):
    redacted = redact(f"Look at this:\n{form.replace('§', secret)}\nThanks.")

    assert secret not in redacted and redacted.startswith("Look at this:\n") and redacted.endswith("Thanks.")


@pytest.mark.parametrize("text", LOOK_ALIKES)
def test_ordinary_text_is_left_alone(text):
    assert clean(text) == text


@pytest.mark.parametrize("form", ["DB_PASSWORD='§'", 'run it with {"password": "§"} and see'])
def test_no_random_password_survives(form):
    random = Random(1)
    alphabet = [c for c in string.ascii_letters + string.digits + string.punctuation if c not in "'\"" or "'" in form]
    for _ in range(2000):
        password = "".join(random.choices(alphabet, k=random.randint(10, 24)))

        redacted = redact(form.replace("§", password))

        assert password[:8] not in redacted and password[-8:] not in redacted


PARTS = st.sampled_from(
    [*(part for pair in SECRETS for part in (*pair[0].split("§"), pair[1])), *LOOK_ALIKES, " ", "\n"]
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(PARTS | st.text(max_size=3)).map("".join))
def test_redaction_is_idempotent_and_keeps_all_other_text(text):
    redacted = redact(text)

    assert redact(redacted) == redacted
    assert re.fullmatch(".+?".join(map(re.escape, redacted.split(REDACTED))), text, re.DOTALL)


def test_terminal_control_is_removed_and_cannot_hide_a_key():
    assert clean("a\x1b[31mb\x1b]0;title\x07c\x00\u202ed\ud83d\te\r\nf") == "abcd\te\nf"
    assert clean(f"{TOKEN[:9]}\x00{TOKEN[9:]}") == "[redacted]"
