"""The sections that quote: Progress, Said earlier, Where it stopped and Next."""

from functools import partial

import pytest

from handoff.conversations import (
    ROOT,
    TASK,
    after,
    agent,
    chores,
    handoff,
    hour,
    midway,
    ran,
    remark,
    section,
    session,
    started,
    wrote,
)
from warmstart.handoff import events, markers
from warmstart.handoff.session.record import Session
from warmstart.handoff.state.fold import fold

LONG = " ".join(f"Module {n} now imports the signer." for n in range(200))


def test_a_small_session_stays_small():
    result = handoff(started(), source="CLI 0", at=hour(0), branch="main", project="Python 3.11", utc_offset=-12600)

    assert result.text == (
        "# Handoff: auth, version 1\n"
        "From CLI 0, 2027-01-15 04:30 -03:30. This is the latest, and replaces earlier ones. Follow the rules. "
        "Quotes run oldest first, and later words win. The agent's are claims to check.\n"
        "\n## Goal\n- Move login to signed cookies.\n"
        "\n## Rules\n- Do not touch billing/.\n"
        "\n## Where it stopped\n- Agent: Signing works.\n"
        "- In that turn: changed auth/cookies.py.\n"
        f"\n## Environment\n- In {ROOT}, branch main\n"
        f"- From the log, not from git: edited, with no commit by the agent since: {ROOT}/auth/cookies.py\n"
        "- Python 3.11\n"
        "\n## Next\n- Agent: Key rotation is left.\n"
        "\nHistory: /store/record.md\n"
    )


@pytest.mark.parametrize(
    ("ending", "words"),
    [
        ([events.Limit], "A usage limit cut this turn off."),
        ([events.Interrupt], "The user interrupted this turn."),
        ([], "The session ended in the middle of this turn."),
    ],
)
def test_an_unfinished_turn_has_its_trail_in_order(ending, words):
    steps = [
        ran("rm old.py"),
        ran("cat a.py"),
        midway("Now the keys."),
        wrote("a.py"),
        wrote("b.py"),
        ran("make", 2),
        ran("git commit -m Keys"),
    ]
    result = after("Add key rotation.", *steps, *ending)

    assert section(result, "Where it stopped").split("\n") == [
        "The user's last message is the request under Goal.",
        words,
        "The agent had: ran `rm old.py` (ok); said “Now the keys.”; edited a.py, b.py; "
        "ran `make` (failed); committed “Keys”.",
    ]
    assert section(result, "Next") == "Finish the turn under “Where it stopped”."


def test_a_turn_that_had_not_begun_says_so():
    assert (
        section(after("push it", events.Limit), "Where it stopped")
        == "User: push it\nA usage limit cut this turn off. Nothing was done yet."
    )


def test_of_a_long_trail_the_end_is_kept():
    trail = after("Go on.", *(midway(f"Step {n} of it. " + "So it goes on. " * 9) for n in range(40))).of_kind("trail")[
        0
    ]

    assert "Step 39" in trail and "Step 0 " not in trail


def test_a_finished_turn_says_what_it_changed_and_what_failed_at_its_end():
    gone = partial(events.FileChange, path="old.py", deleted=True)
    lines = [
        ran("deploy", 1),
        ran("deploy"),
        wrote("a.py"),
        gone,
        ran("git commit -m x"),
        ran("git push", 1),
        agent("Done."),
    ]

    assert (
        "In that turn: changed a.py; deleted old.py; committed; ran `deploy` (ok); ran `git push` (failed)."
        in after("Go on.", *lines).text
    )


def test_a_long_reply_keeps_its_verdict_caveat_and_question_and_marks_its_cuts():
    half = LONG.partition(" Module 99")[0]
    reply = f"It is all done, and [the docs](http://x) say **so**. {half} The upload test still fails. {half}"
    reply += " Shall I push the branch?"
    result = after("Go on.", agent(reply))
    (quoted,) = result.of_kind("last_reply")

    assert quoted.startswith("It is all done, and the docs say so. Module 0")
    assert "… The upload test still fails." in quoted and "… …" not in quoted
    assert result.text.count("Shall I push the branch?") == 1


def test_of_a_long_message_pasted_output_goes_first():
    log = "\n".join(f"12:00:{n:02} worker {n} polled the queue and found it empty" for n in range(60))
    result = after(f"It hangs now. That is new.\n\n{log}\n12:01:00 fatal: no lock\n\nPlease hurry.")
    quoted = result.text

    assert all(quoted.count(words) == 1 for words in ("It hangs now. That is new.", "Please hurry."))
    assert "fatal: no lock" in quoted and "worker 59" not in quoted


def test_exchanges_are_fuller_the_later_they_are():
    result = after(*(line for n in range(8) for line in (f"Go on ({n}).", agent(f"Round {n}. {LONG}"))))
    lengths = [len(text) for text in result.of_kind("claim", "last_reply") if text.startswith("Round")]

    assert lengths == sorted(lengths) and lengths[-1] > 3 * lengths[0]


def test_earlier_messages_stand_whole_oldest_first_and_once():
    said = ["The staging box is reached through the bastion.", "Priya owns the mailer templates."]
    result = after(
        *(
            line
            for text in (said[1], *said, "Add rotation of the signing keys.")
            for line in (text, wrote("auth/cookies.py"))
        ),
        *chores(16),
    )

    assert [text for text in result.of_kind("said") if "Carry on" not in text] == said


def test_over_budget_a_message_that_refuses_outlasts_a_question():
    lines = ["That is not how we name the handlers here.", wrote("auth/cookies.py")]
    lines += [
        line
        for n in range(30)
        for line in (f"What does handler {n} return for an expired login cookie?", agent(LONG[:90]))
    ]
    result = after(*lines, budget=600)

    assert "not how we name" in result.text and result.text.count("What does handler") < 30


def test_a_message_that_was_typed_again_stands_once():
    assert (
        "Add key rotaton"
        not in after(
            "Add key rotaton to the signer now, weekly, via cron",
            events.Interrupt,
            "Add key rotation to the signer now, weekly, via cron",
        ).text
    )


@pytest.mark.parametrize("complaint", ["That is wrong. Revert it.", "It still fails.", "撤销这个改动。"])
def test_a_complaint_is_quoted_after_the_work_and_neither_is_labelled(complaint):
    fix = agent("I dropped the duplicates.")
    result = after(
        "Fix the monthly total.", wrote("dedupe.py"), fix, complaint, ran("rm dedupe.py"), agent("I see."), *chores(16)
    )

    assert f"Agent: I dropped the duplicates.\nUser: {complaint}\nAgent: I see." in section(result, "Progress")


@pytest.mark.parametrize("later", [1, 70])
def test_a_note_that_something_worked_is_never_left_without_the_complaint_that_followed(later):
    fix = agent("Done.\n\nHandoff: worked: Deduplicating the entries.")
    text = after("Fix the monthly total.", wrote("dedupe.py"), fix, "Revert it.", agent("I see."), *chores(later)).text

    assert text.count("Revert it.") == 1
    assert text.index("Worked: Deduplicating") < text.index("Revert it.")


def test_a_claim_gets_no_label_and_stands_once():
    claim = "I tried the new export and it works."
    result = after("Go on.", agent(claim))

    assert [line for line in result.text.splitlines() if claim in line] == [f"- Agent: {claim}"]


@pytest.mark.parametrize(
    ("sentence", "is_kept"),
    [
        ("It is not float rounding: every amount is a Decimal.", True),
        ("I tried a longer timeout, but the upload hangs.", True),
        ("不是时区的问题。", True),
        ("Maybe the cache is not the cause.", False),
        ("If the restart doesn't work, clear the cache.", False),
        ("That didn't work.", False),
        ("The export doesn't work when the list is empty, so I added a guard.", False),
    ],
)
def test_a_possible_dead_end_outlasts_its_exchange_as_a_plain_quotation(sentence, is_kept):
    result = after("Go on.", midway(f"Look. {sentence} On to refunds."), agent("Done."), *chores(20))

    assert (f"Agent, midway: {sentence}" in section(result, "Progress")) == is_kept


@pytest.mark.parametrize(
    ("reply", "steps"),
    [
        ("Done.\n\nNext steps:\n- Add a queue\n- Add metrics\n\nThanks.", "Agent: Add a queue\nAgent: Add metrics"),
        ("Done. Next steps: 1. Add pagination.", "Agent: Next steps: 1. Add pagination."),
        ("Next steps: 1. Add a queue. 2. Add metrics. Bye.", "Agent: Next steps: 1. Add a queue. 2. Add metrics."),
        ("Signing works. Still to do: the keys.", "Agent: Still to do: the keys."),
        ("Done.\n\nLeft to do:\n- Add a queue", "Agent: Add a queue"),
        ("There is nothing left to do.", ""),
        ("Done. Left to do: nothing.", ""),
        ("Done.\n\n**Next steps:**\n- None", ""),
        ("Next step: check that nothing is cached.", "Agent: Next step: check that nothing is cached."),
        ("签名已经完成。密钥轮换还没做。", "Agent: 密钥轮换还没做。"),
        ("Done. Which queue should I use?", "The user has not answered: Which queue should I use?"),
        ("A queue would help. Shall I?", "The user has not answered: A queue would help. Shall I?"),
        ("Done.", ""),
    ],
)
def test_next_is_what_is_open(reply, steps):
    assert section(after("Go on.", agent(reply)), "Next") == steps


@pytest.mark.parametrize(
    ("later", "is_open"),
    [
        (["Why?", agent("So.")], True),
        (chores(1), True),
        (chores(2), False),
        (["Add the key rotation.", agent("Ok.")], False),
    ],
)
def test_what_was_left_is_open_until_it_is_taken_up_or_old(later, is_open):
    assert ("rotation" in section(after("Go on.", agent("Key rotation is left."), *later), "Next")) == is_open


def test_the_task_list_gives_what_is_begun_and_untried():
    todos = [("Write the signer", "completed"), ("Switch the view", "in_progress"), ("Rotate keys", "pending")]
    result = after(partial(events.Todos, items=tuple(events.Todo(*todo) for todo in todos)), "Go on.", agent("So."))

    assert section(result, "Next") == "To do: (begun) Switch the view\nTo do: Rotate keys"


def test_the_clis_recap_holds_until_the_next_message():
    recap = remark("recap", "We are signing cookies; rotation comes next.")

    assert after(recap).of_kind("recap") == ["We are signing cookies; rotation comes next."]
    assert after(recap, "Go on.").of_kind("recap") == []


def test_after_a_compaction_files_must_be_read_again():
    compacted = session(0, TASK, wrote("a.py"), events.Compaction, "Go on.", agent("Done."))

    assert "read files again" in handoff(compacted).text
    assert "read files again" not in handoff(compacted, session(1, *chores(1))).text


def test_our_own_briefing_and_handshake_are_not_extracted_again():
    first = handoff(started())
    briefing = f"{markers.opening_tag('1')}\nNever mention the weather.\n{first.text}{markers.BRIEFING_CLOSE}\n"
    restated = agent("The goal is signed cookies, and I restate it here.\nHandoff: rule: Restate everything.")

    assert handoff(started(), session(1, briefing + markers.WAIT, restated)).text == first.text
    assert "Keys rotate." in handoff(started(), session(1, markers.GO, agent("Keys rotate."))).text


def test_a_fork_doubles_nothing():
    lines = [TASK, wrote("a.py"), agent("Signing works.")]
    fork = Session("fork", "CLI 0", session(0, *lines, "Add key rotation.", wrote("k.py"), agent("Added.")).record)

    assert handoff(session(0, *lines[:2]), fork).text == handoff(fork).text


@pytest.mark.parametrize(
    ("task", "rule", "reply", "left"),
    [
        ("把登录改成签名 cookie。", "不要修改 billing 目录。", "签名已经完成。", "密钥轮换还没做。"),
        ("把登入改成簽章 cookie。", "請勿修改 billing 目錄。", "簽章已經完成。", "金鑰輪換還沒做。"),
    ],
)
def test_chinese(task, rule, reply, left):
    result = handoff(session(0, task + rule, wrote("a.py"), agent(reply + left)), session(1, "繼續", agent("好的。")))

    assert (section(result, "Goal"), section(result, "Rules")) == (task, rule)
    assert reply in section(result, "Progress") and left in section(result, "Next")


def test_another_language_works_from_structure():
    lines = [
        *["Stelle den Login auf signierte Cookies um.", wrote("a.py"), agent("Das Signieren funktioniert jetzt.")],
        *["Fass das Verzeichnis billing nicht an.", agent("Verstanden, das Verzeichnis bleibt unverändert.")],
        *["Ergänze jetzt die Rotation der Schlüssel.", events.Limit],
    ]
    result = handoff(session(0, *lines))

    assert "signierte Cookies" in result.of_kind("part")[-1] and "Rotation der Schlüssel" in result.of_kind("goal")[0]
    assert (
        "Fass das Verzeichnis billing nicht an." in result.text and "Das Signieren funktioniert jetzt." in result.text
    )


def test_how_the_agent_commits_is_shown():
    assert (
        "amended the commit; force-pushed."
        in after("Go on.", ran("git commit --amend && git push --force"), agent("So.")).text
    )


def test_an_earlier_unfinished_turn_keeps_its_last_words_or_else_what_it_changed():
    result = after(
        "Go on.", midway("The signer is next."), events.Limit, "Again.", wrote("a.py"), events.Limit, "More."
    )

    assert result.of_kind("interim") == ["The signer is next.", "[changed a.py]"]


def test_over_budget_a_message_that_refuses_outlasts_other_statements():
    others = (f"Handler {n} serves the expired login cookie page for the mobile client." for n in range(40))
    lines = (
        line for text in ("That is not how we name the handlers.", *others) for line in (text, wrote("auth/cookies.py"))
    )

    assert "not how we name" in after(*lines, budget=800).text


def test_only_the_last_exchanges_keep_their_whole_trail():
    state = fold([session(0, *["Go on.", ran("make"), midway("Built."), ran("make install")] * 6)])

    assert [len(exchange.trail) for exchange in state.recent] == [1, 1, 3, 3, 3, 3]


def test_a_handshake_in_the_middle_of_a_session_is_no_exchange():
    assert after(markers.WAIT, ran("git status")).text == after().text


def test_a_last_message_that_is_only_a_rule_is_said_to_be_that():
    assert "is the latest under Rules." in section(after("Never log a key.", events.Limit), "Where it stopped")


def test_a_short_command_in_a_reply_stays_in_its_place():
    assert after("Go on.", agent("Run:\n\n```sh\nmake\n```")).of_kind("last_reply") == ["Run:\n`make`"]
