"""The handoff shows what was last observed, and reads as a person would write it."""

import pytest

from handoff.conversations import TASK, after, agent, handoff, ran, remark, section, session, wrote
from warmstart.handoff.markdown.fields import sections_of
from warmstart.handoff.markdown.parse import edits_between, parse

PULL = "https://example.com/acme/shop/pull/"
LISTED = "Two things changed.\n\n## Rules\n\n- the signer\n- the reader\n\n1. Check one.\n2. Check two."


def environment(*lines):
    return section(after(*lines), "Environment")


@pytest.mark.parametrize("tag", ["[IMPORTANT]", "[Important]", "[PLEASE NOTE]:"])
def test_a_stressed_sentence_is_a_rule(tag):
    rule = f"{tag} Never run the migrations on prod."

    assert rule in after(rule, agent("Understood.")).of_kind("rule")


@pytest.mark.parametrize("tag", ["[WARN]", "[INFO]", "[vite]", "[12:00:01]"])
def test_a_line_of_a_log_is_no_rule(tag):
    assert len(after(f"{tag} Never run the migrations on prod.", agent("I see.")).of_kind("rule")) == 1


def test_the_first_of_ten_committed_tasks_is_not_what_the_tenth_is_part_of():
    jobs = "sitemap crawler|German footer|feed dates|print stylesheet|image library|search box|dark theme|mail digest"
    lines = []
    for number, job in enumerate([*jobs.split("|"), "cookie banner", "error page"]):
        lines += [f"Fix the {job}.", wrote(f"{number}.py"), ran(f"git commit -am {number}"), agent("Committed.")]

    assert section(handoff(session(0, *lines)), "Goal") == "Fix the error page."


@pytest.mark.parametrize(
    "closing",
    [
        ["mach weiter bitte", wrote("auth/cookies.py"), agent("Erledigt, die Signatur wird jetzt auch geprüft.")],
        ["続けて", wrote("auth/cookies.py"), agent("署名の検証を追加しました。")],
        ["valide tout ça et pousse la branche", ran("git add -A && git commit -m x"), ran("git push"), agent("Fait.")],
    ],
)
def test_going_on_and_committing_are_no_goal_in_any_language(closing):
    assert section(after(*closing), "Goal") == "Move login to signed cookies."


@pytest.mark.parametrize("opening", [["OK", agent("")], ["commit this", ran("git commit -am x"), agent("")]])
def test_such_a_first_message_is_no_goal_either(opening):
    assert section(handoff(session(0, *opening)), "Goal") == ""
    assert section(handoff(session(0, *opening, TASK, wrote("a.py"))), "Goal") == "Move login to signed cookies."


@pytest.mark.parametrize("count", [40, 90])
def test_a_sentence_that_differs_outlasts_those_that_repeat(count):
    routine = "Füge jetzt die Spalte {} zum Export hinzu, mit Kopfzeile, richtigem Zahlenformat und einem Test."
    lines = [f"{routine.format('Preis')} Benutze niemals Redis in diesem Projekt.", wrote("a.py"), agent("Fertig.")]
    for number in range(count):
        lines += [
            routine.format(f"Feld{number}"),
            wrote("a.py"),
            agent(f"Die Spalte Feld{number} ist jetzt im Export."),
        ]

    assert "Benutze niemals Redis" in after(*lines).text


def test_a_failed_call_is_not_the_last_word_once_it_was_done_another_way():
    lines = [ran("gh pr edit 7 --body x", 1), ran("gh api -X PATCH repos/acme/shop/pulls/7"), agent("It is updated.")]

    stopped = section(after("Update the description of the pull request.", *lines), "Where it stopped")

    assert stopped.index("gh pr edit 7 --body x` (failed)") < stopped.index("pulls/7` (ok)")


@pytest.mark.parametrize("command", ["gh issue create --title Flaky", "docker compose -f demo.yml down"])
def test_what_was_done_last_is_shown(command):
    lines = [ran("docker compose -f demo.yml up -d"), wrote("demo.yml"), ran(command), agent("Done.")]

    assert section(after("Try the demo stack.", *lines), "Where it stopped").endswith(f"ran `{command}` (ok).")


@pytest.mark.parametrize("command", ["pnpm --filter web typecheck", "pnpm exec tsc --noEmit", "pyright", "bun run tsc"])
def test_a_type_check_is_a_check(command):
    assert f"`{command}` passed" in environment("Go on.", ran(command), agent("Done."))


def test_of_two_pull_requests_only_the_one_that_was_made_is_named():
    mentioned = [remark("pull_request", f"{PULL}186"), remark("pull_request", f"{PULL}185")]
    made = [ran("gh pr create --fill"), agent(f"After {PULL}185, I opened {PULL}186.")]

    assert "Pull request" not in environment("Go on.", *mentioned, agent("Both are open."))
    assert f"Pull request: {PULL}186" in environment("Go on.", *mentioned, *made)


def test_a_task_that_was_broken_off_keeps_what_it_left_open():
    lines = [TASK, wrote("auth/cookies.py"), agent("Signing works.\n\nNext steps:\n1. Rotate keys.\n2. Add expiry.")]
    for number in range(3):
        lines += [f"New task: mend the invoice rounding in region{number}.", wrote(f"{number}.py"), agent("Mended.")]

    left = handoff(session(0, *lines))
    taken_up = handoff(session(0, *lines, "Now rotate keys.", wrote("auth/cookies.py"), agent("They rotate.")))

    assert "Left open when other work began:\n  - Rotate keys.\n  - Add expiry." in section(left, "Progress")
    assert "Rotate" not in section(left, "Next") and "Left open" not in taken_up.text


def test_the_rules_of_a_mere_question_end_with_its_answer():
    question = "Why is the expiry test flaky? Don't change any code. Never skip a test."

    result = handoff(session(0, TASK, wrote("a.py"), agent("Done.")), session(1, question, agent("The clock.")))

    assert result.of_kind("rule") == ["Do not touch billing/.", "Never skip a test."]


def test_a_quotation_keeps_its_lists_and_starts_no_section():
    result = after("Go on.", agent(LISTED))

    assert "\n  - the signer\n  - the reader\n  1. Check one.\n  2. Check two." in result.text
    assert " / " not in result.text and sections_of(result.text)["rules"] == ["Do not touch billing/."]


def test_such_a_quotation_is_one_line_to_edit_or_import():
    result = after("Go on.", agent(LISTED))

    assert edits_between(result.items, result.text, 0) == []
    assert [shown["text"] for shown in parse(result.text) if shown["kind"] == "last_reply"] == result.of_kind(
        "last_reply"
    )


@pytest.mark.parametrize(
    ("rule", "message"), [("Never push to main.", "push to main"), ("Don't run the migrations.", "run the migrations")]
)
def test_a_message_that_is_part_of_a_rule_is_no_repeat_of_it(rule, message):
    stopped = section(after(rule, agent("Understood."), message, agent("On it.")), "Where it stopped")

    assert message in stopped


@pytest.mark.parametrize("command", ["awk 'NR>=10 && NR<=20' export.py", "grep -n '=>' app.js >/dev/null"])
def test_a_command_that_only_reads_is_not_shown_whatever_it_quotes(command):
    assert command[:8] not in section(after("Look again.", ran(command), agent("It is fine.")), "Where it stopped")


@pytest.mark.parametrize("named", ["docs/plans/export.md", "@docs/plans/export.md,", "(./docs/plans/export.md)"])
def test_a_document_that_the_user_named_outlasts_the_message(named):
    later = [line for n in range(70) for line in (f"Widen export column {n}.", wrote("export.py"), agent("Done."))]
    first = ["Widen the export.", wrote("export.py"), agent("Done.")]

    shown = environment(*first, f"Widen the export as {named} says.", wrote("export.py"), agent("Done."), *later)

    assert "docs/plans/export.md" in shown


@pytest.mark.parametrize("named", ["docs/plans/export.md", "https://example.com/docs/export.md"])
def test_a_document_has_no_line_while_its_message_is_quoted(named):
    assert "export.md" not in environment(f"Build the export from {named} today.", wrote("export.py"), agent("Done."))


@pytest.mark.parametrize("message", ["back to the stats", "ok, the cache thing again", "volvamos a lo de antes"])
@pytest.mark.parametrize("bug", ["Hold on, checkout crashes.", "New task: checkout crashes on an empty basket."])
def test_a_few_words_that_go_back_to_earlier_work_restore_its_goal(message, bug):
    feature = "Add hit and miss statistics to the cache."
    left = agent("Counters are in.\n\nNext steps:\n1. Count expirations.")
    first = session(0, feature, wrote("stats.py"), left, bug, wrote("basket.py"), agent("Fixed."))
    later = session(1, message, ran("agent show stats"), wrote("expiry.py"), agent("They are counted."))

    shown = handoff(first, later)

    assert section(shown, "Goal").splitlines()[0] == feature
    assert message in section(shown, "Where it stopped")
