import pytest

from warmstart.briefing.this_project import PREFERENCES

RULE = "Never use print for logging."


def injected(user, **options):
    return user.json("show", "--briefing", **options)["text"].partition("# Handoff")[0]


def test_remember_is_for_this_project_or_for_all(user):
    user.agent("remember", RULE)
    user.agent("remember", "--global", "Write British English.")

    here, elsewhere = injected(user), injected(user, cwd=user.repository("other"))

    assert RULE in here and "British" in here
    assert RULE not in elsewhere and "British" in elsewhere


def test_a_repeated_correction_gains_confidence_and_a_contradiction_lowers_it(user):
    def confidence():
        return next(row["confidence"] for row in user.json("instincts") if row["text"] == RULE)

    user.start("agent --new a claude").say(f"Add a signer. {RULE}").say(RULE).quit()
    assert confidence() == 0.5 and RULE not in injected(user)
    user.seed("b", "Paginate the orders. Don't ever use print for logging.")
    assert confidence() == 0.75 and RULE in injected(user)

    user.seed("c", "Add a script. Always use print for logging.")

    assert confidence() < 0.7 and RULE not in injected(user)
    assert "contradicted in c: Always use print for logging." in user.agent("instincts")


def test_at_most_ten_are_injected_and_what_was_stated_comes_first(user):
    for word in "alpha bravo charlie delta echo foxtrot golf hotel india juliet kilo".split():
        user.agent("remember", f"Avoid {word}.")
    for number in range(5):
        user.seed(f"part{number}", f"Add part {number}. {RULE}")

    assert injected(user).count("- Avoid") == 10
    assert "alpha" not in injected(user) and f"- {RULE}" not in injected(user)


def test_a_forgotten_instinct_does_not_return_from_old_sessions(user):
    logs = [user.past("claude", f"Add part {number}. {RULE}") for number in range(2)]
    for log in logs:
        user.agent("import", log.path)
    assert "no instincts match" in user.refused("forget", "unicorn")

    user.agent("forget", user.json("instincts")[0]["id"])
    for log in logs:
        user.agent("import", log.path)

    assert user.json("instincts") == [] and RULE not in injected(user)


RUFF = "From now on, always run ruff before committing."


def of_other_work(user):
    return user.peek("agent --new codex").briefing


def test_a_rule_that_is_said_to_last_holds_for_other_work_and_the_exit_line_names_it(user):
    session = user.start("claude").say(f"Add a CSV download. {RUFF}", edit="a.py").order("clear").quit()

    (row,) = user.json("instincts")
    assert f"agent forget {row['id']}" in session.screen and "always run ruff" in session.screen
    assert row["evidence"][0]["workstream"] == user.json("list")[0]["name"]
    assert f"## This project\n{PREFERENCES}\n- {RUFF}\n" in of_other_work(user)


def test_a_note_for_everywhere_reaches_other_projects_until_its_work_is_removed(user):
    said = "In all my projects I want British spelling."
    user.work("agent --new a claude", f"Add a page. {said}", reply=f"Done.\n\nHandoff: remember everywhere: {said}")
    other = user.repository("other")
    assert said in injected(user, cwd=other)

    user.agent("rm", "a", "--yes")

    assert "British" not in injected(user, cwd=other) + user.all_stored()


def test_rm_also_takes_out_what_was_forgotten(user):
    user.work("agent --new a claude", f"Add a page. {RUFF}")
    user.agent("forget", "ruff")

    user.agent("rm", "a", "--yes")

    assert "ruff" not in user.all_stored()


def test_rm_keeps_what_the_user_asked_to_remember(user):
    user.work("agent --new a claude", f"Add a page. {RUFF}")
    user.agent("remember", RULE)

    user.agent("rm", "a", "--yes")

    assert [row["text"] for row in user.json("instincts")] == [RULE]


@pytest.mark.parametrize(
    ("message", "ends"),
    [("The ruff rule is over, we have hooks.", True), ("Read NOTES.", False), ("Skip ruff this once.", False)],
)
def test_a_drop_ends_a_rule_and_its_instinct_only_if_the_user_names_it(user, message, ends):
    user.work("agent --new a claude", f"Add a CSV download. {RUFF}")

    session = user.work("agent --resume a claude", message, reply="Ok.\n\nHandoff: drop: Always run ruff.")

    shown = user.json("show", "a")
    assert (RUFF not in shown["rules"], RUFF not in of_other_work(user)) == (ends, ends)
    assert (message in "".join(shown["changed"]), "No longer remembered" in session.screen) == (ends, ends)


def test_a_fix_is_given_after_two_sessions_and_stays_forgotten(user):
    def work(name):
        session = user.start(f"agent --new {name} claude").say("Stage the page.", reply="")
        session.log.command(f"git add app/[slug]/{name}.tsx", failed=True)
        session.log.command(f"git add 'app/[slug]/{name}.tsx'")
        session.order("reply", "Staged.").quit()

    work("one")
    assert "[slug]" not in of_other_work(user)
    work("two")
    assert "`git add app/[slug]/one.tsx` failed, and `git add 'app/[slug]/one.tsx'` worked." in of_other_work(user)

    user.agent("forget", "slug")
    work("three")
    work("four")

    assert "[slug]" not in of_other_work(user)


@pytest.mark.parametrize(
    ("address", "line"),
    [
        ("https://dev:p@ss/word@git.example.com:8443/acme/shop.git", "Remote origin: git.example.com/acme/shop\n"),
        ("git@github.com:acme/shop.git", "`gh --repo acme/shop`"),
        ("ssh://git@example.org/~ann/shop", "example.org/~ann/shop"),
        ("https://example.org/shop?token=word", ""),
        ("../shop.git", ""),
        ("/srv/git/shop.git", ""),
    ],
)
def test_the_remote_is_named_without_its_password(user, address, line):
    user.git("remote", "add", "origin", address)

    given = injected(user).partition("## This project")[2]

    assert line in given and ("Remote" in given) == bool(line) and "word" not in given
