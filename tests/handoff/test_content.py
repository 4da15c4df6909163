"""What a handoff says, and what it must not."""

from functools import partial

import pytest

from handoff.conversations import ROOT, TASK, agent, handoff, ran, section, session, started, wrote
from warmstart.handoff import events, markers
from warmstart.handoff.state.fold import Session, fold


def test_a_small_session_is_kept_whole():
    result = handoff(started(), branch="main", head="0123456789abcdef", project="Python 3.11", utc_offset=-12600)

    assert result.text == (
        "# Handoff: auth, version 1\n"
        "From CLI 0, 2027-01-15 04:30 -03:30. This is the latest, and replaces earlier ones. "
        "Follow the rules. Progress is history, and claims need checking.\n"
        "\n## Goal\n- Move login to signed cookies.\n"
        "\n## Rules\n- Do not touch billing/.\n"
        "\n## Progress\n- Agent: Signing works.\n"
        f"\n## Environment\n- In {ROOT}, branch main, HEAD 012345678, Python 3.11\n- Changed {ROOT}/auth/cookies.py\n"
        "\n## Next\n- Agent: Key rotation is left.\n"
        "\nEverything else: /store/record.md\n"
    )


@pytest.mark.parametrize("work", [[], [wrote("auth/keys.py")]])
@pytest.mark.parametrize("nudge", ["Carry on.", "continue", "Please keep going with it.", "push", "继续"])
def test_a_nudge_is_never_the_goal(nudge, work):
    state = fold([started(), session(1, f"{nudge}\nPlease never log the cookie value.", *work, agent("Will do."))])

    assert state.goal == "Move login to signed cookies."
    assert state.rules == ("Do not touch billing/.", "Please never log the cookie value.")


def test_after_a_limit_the_finished_request_is_done_and_the_last_is_open():
    result = handoff(session(0, TASK, wrote("a.py"), agent("Signing works."), "Now add key rotation.", events.Limit))

    assert section(result, "Goal") == "Now add key rotation.\nEarlier, answered: Move login to signed cookies."
    assert section(result, "Next") == "Unfinished request: Now add key rotation."
    assert section(result, "Progress") == "Agent: Signing works.\nA usage limit cut off the last turn."


def test_a_session_that_opens_with_other_work_moves_the_goal():
    later = session(1, "Paginate the orders endpoint.", wrote("orders.py"), agent("Orders come in pages of 50."))

    assert fold([started(), later]).goal == "Paginate the orders endpoint."


def test_a_session_that_takes_up_what_was_left_keeps_the_goal():
    result = handoff(started(), session(1, "Add key rotation.", wrote("keys.py"), agent("Key rotation works.")))

    assert section(result, "Goal") == "Move login to signed cookies.\nLater, answered: Add key rotation."
    assert "is left" not in result.text


def test_declining_an_offer_disputes_nothing():
    result = handoff(session(0, TASK, wrote("a.py"), agent("I added the signer. Want me to add a key cache?"), "no"))

    assert section(result, "Progress") == "Agent: I added the signer."


def test_a_request_that_its_rule_leans_on_is_still_the_goal():
    assert fold([session(0, "Plan key rotation. It must work offline.", "Write the plan.")]).goal.startswith("Plan key")


def test_a_plan_approved_in_an_earlier_session_gives_the_goal():
    plan = "# Cookies\n\n## Goal\nReplace server sessions with signed cookies.\n\n## Steps\n1. Write the signer."
    state = fold([session(0, partial(events.Plan, text=plan, approved=True), wrote("a.py"), agent("It is in."))])

    assert state.goal == "Replace server sessions with signed cookies."


def test_a_refused_plan_is_no_decision():
    plan = partial(events.Plan, text="Keep the used token ids in SQLite.")
    refusal = partial(events.Prompt, text="It must work without a database.", via="feedback")

    assert "SQLite" not in handoff(session(0, TASK, plan, refusal, agent("I used a counter instead."))).text


@pytest.mark.parametrize(
    ("ban", "lift"),
    [
        ("Never use Redis.", "Redis is fine now."),
        ("Do not use Redis.", "You can use Redis now."),
        ("Redis is forbidden.", "Redis is allowed after all."),
        ("No Redis.", "Actually, use Redis for the session cache."),
        ("Don't use Redis, ops will not run it.", "Ops changed their mind, so go ahead and use Redis."),
        ("不要用 Redis。", "现在可以用 Redis 了。"),
    ],
)
def test_a_lifted_ban_does_not_read_as_current(ban, lift):
    hops = [session(0, f"{TASK} {ban}", wrote("a.py"), agent("Signing works, and it keeps away from Redis."))]
    hops += [session(n, lift if n == 3 else "Carry on.", wrote("a.py"), agent("More is done.")) for n in range(1, 10)]
    before = handoff(*hops[:3])
    result = handoff(*hops, previous=before.items)

    assert ban in before.text
    assert ban not in result.text
    assert "keeps away from Redis" not in result.text
    assert lift in result.text
    assert section(result, "Rules") == "Do not touch billing/."
    assert "an earlier rule no longer applies" in section(result, "Changed")


@pytest.mark.parametrize(
    "later",
    [
        "Read billing/ for an example.",
        "Can we touch billing/?",
        "Maybe we could change billing/.",
        "You can use Redis.",
    ],
)
def test_only_a_clear_word_lifts_a_ban(later):
    assert fold([started(), session(1, later, agent("I see."))]).rules == ("Do not touch billing/.",)


def test_a_partly_lifted_ban_is_followed_by_its_exception():
    state = fold([session(0, TASK, "Never use Redis or Memcached.", agent("Ok."), "Redis is fine.", agent("Ok."))])

    assert state.rules[1:] == ("Never use Redis or Memcached.", "Redis is fine.")


def test_a_reversed_choice_is_gone():
    lines = ["Use Redis for sessions.", agent("Sessions are in Redis."), "Actually, use Postgres instead."]
    result = handoff(session(0, TASK, agent("Where to?"), *lines, wrote("db.py"), agent("Sessions are in Postgres.")))

    assert "Redis" not in result.text
    assert "use Postgres instead" in result.text


def test_a_maybe_is_no_decision():
    result = handoff(session(0, TASK, wrote("a.py"), agent("Signing works."), "Maybe use Redis.", agent("Perhaps.")))

    assert "Redis" not in result.text


@pytest.mark.parametrize(
    ("reply", "answer", "proposal"),
    [
        ("Signing works. Want me to store the keys in the keyring?", "yes", "store the keys in the keyring"),
        ("We could read the keys from the keyring. Shall I do that?", "ok", "read the keys from the keyring"),
        ("Two ways:\n\nA. Keep a key file on disk\nB. Read keys from the keyring\n\nWhich?", "B", "from the keyring"),
        ("1. Keep a key file on disk\n2. Read keys from the keyring", "option 2", "from the keyring"),
        ("方案 A：把密钥放在文件里\n方案 B：从系统钥匙串读取密钥", "方案 B", "从系统钥匙串读取密钥"),
        ("Soll ich die Schlüssel im Schlüsselbund ablegen?", "ja", "im Schlüsselbund ablegen"),
    ],
)
def test_a_short_answer_is_joined_to_its_proposal(reply, answer, proposal):
    decisions = section(handoff(session(0, TASK, agent(reply), answer, wrote("a.py"), agent("Done."))), "Decisions")

    assert proposal in decisions
    assert f"User: “{answer}”" in decisions
    assert "on disk" not in decisions


def test_an_answer_in_a_dialog_is_a_decision():
    answer = partial(events.Answer, question="Where should state live?", answer="In the token", declined=("Redis",))

    assert "“Where should state live?” User: “In the token”" in handoff(session(0, TASK, answer, agent("Done."))).text


@pytest.mark.parametrize(
    ("steps", "evidence"),
    [
        ([ran("pytest -q")], "Ran `pytest -q`: passed."),
        ([ran("pytest -q", 1)], "Ran `pytest -q`: failed with status 1."),
        ([ran("pytest -q", 1), ran("cd /tmp && pytest -q")], "Ran `pytest -q`: passed."),
        ([ran("pytest -q"), wrote("b.py")], "Ran `pytest -q`: passed; files changed since."),
        ([ran("npm test 2>&1 | tail -5")], "Ran `npm test`: status unknown."),
        ([ran("go test -run 'A|B' ./...")], "Ran `go test -run 'A|B' ./...`: passed."),
        ([ran("cat tests/test_a.py"), ran("grep -r pytest .")], ""),
    ],
)
def test_evidence_is_a_command_with_its_real_status(steps, evidence):
    result = handoff(session(0, TASK, wrote("a.py"), *steps, agent("All tests pass.")))

    assert "\n".join(item.line for item in result.items if item.kind == "check") == evidence
    assert "Agent: All tests pass." in result.text


def test_a_fix_that_the_user_found_broken_does_not_read_as_done():
    lines = [wrote("a.py"), agent("I fixed the redirect loop by clearing the cache."), "It still fails.", agent("Hm.")]

    assert "Tried, and the user objected: I fixed the redirect" in handoff(session(0, TASK, *lines)).text


def test_the_task_list_gives_what_is_in_progress_and_untried():
    todos = [("Write the signer", "completed"), ("Switch the view", "in_progress"), ("Rotate keys", "pending")]
    result = handoff(session(0, TASK, partial(events.Todos, items=tuple(events.Todo(*todo) for todo in todos))))

    assert "In progress: Switch the view" in section(result, "Progress")
    assert "To do: Rotate keys" in section(result, "Next")
    assert "Write the signer" not in result.text


def test_narration_logs_and_echoes_stay_out():
    log = "Traceback (most recent call last):\n  File \"a.py\", line 3\n    must_sign(value)\nKeyError: 'never set'"
    claim = "The signer must always run before the session middleware."
    lines = [agent("Let me look at the login view first.", final=False), agent(claim)]
    result = handoff(session(0, TASK, *lines, f"{claim}\n\nWhy?\n\n{log}", agent("It reads the signed value.")))

    assert section(result, "Rules") == "Do not touch billing/."
    assert not any(text in result.text for text in ("Let me look", "Traceback", "must_sign", "KeyError"))


def test_our_own_briefing_and_handshake_are_not_extracted_again():
    first = handoff(started())
    briefing = f"{markers.opening_tag('1')}\nNever mention the weather.\n{first.text}{markers.BRIEFING_CLOSE}\n"
    restated = agent("The goal is signed cookies, and I restate it here.\nHandoff: rule: Restate everything.")

    assert handoff(started(), session(1, briefing + markers.WAIT, restated)).text == first.text


def test_a_quick_question_changes_no_goal_or_next_step_but_its_rules_count():
    lines = ["What does HTTP 418 mean? Never use emojis.", agent("It is about teapots. Want me to add a handler?")]
    result = handoff(started(), session(1, *lines))

    assert section(result, "Goal") == "Move login to signed cookies."
    assert section(result, "Next") == "Agent: Key rotation is left."
    assert "Never use emojis." in section(result, "Rules")
    assert "418" not in result.text
    assert "418" in fold([session(1, *lines)]).goal
    assert "teapots" in handoff(started(), session(1, *lines, deliberate=True)).text


def test_a_review_adds_findings_and_rules_but_keeps_the_goal():
    found = agent("Two problems.\n\n1. The signer compares digests with `==`.\n2. Expired cookies are accepted.")
    result = handoff(started(), session(1, "Review the diff. Never skip a test.", found, mode="review"))

    assert section(result, "Goal") == "Move login to signed cookies."
    assert "Review: Expired cookies are accepted." in section(result, "Progress")
    assert "Never skip a test." in section(result, "Rules")
    assert "findings" in section(result, "Next")


def test_a_reviewer_gets_claims_to_check_and_the_range():
    result = handoff(started(), review=True, diff_range="abc1234..HEAD")

    assert "Claim to check: Signing works." in result.text
    assert "abc1234..HEAD" in section(result, "Next")


def test_a_fork_doubles_nothing():
    lines = [TASK, wrote("a.py"), events.Compaction, agent("Signing works.")]
    more = ["Never log the cookie value.", agent("I removed the log line.")]
    fork = Session("fork", "CLI 0", session(0, *lines, *more).record)

    assert handoff(session(0, *lines), fork).text == handoff(fork).text


def test_changed_counts_what_differs():
    later = session(1, "New task: paginate the orders. Never use OFFSET.", wrote("o.py"), agent("Pages work."))
    first = handoff(started())

    assert section(handoff(started(), previous=first.items), "Changed") == ""
    assert section(handoff(started(), later, previous=first.items), "Changed") == (
        "Since the last version: the goal is new; the last rule is new."
    )


@pytest.mark.parametrize("lines", [["Carry on.", wrote("billing/tax.py")], ["Fix the rounding in billing/."]])
def test_work_against_a_standing_rule_is_a_conflict(lines):
    result = handoff(started(), session(1, *lines, agent("Done.")))

    assert "stop and ask: “Do not touch billing/.” stands" in section(result, "Changed")


@pytest.mark.parametrize(
    ("task", "goal", "rule", "reply", "left"),
    [
        ("把登录改成签名 cookie。", "签名 cookie", "不要修改 billing 目录。", "签名已经完成。", "还剩密钥轮换。"),
        ("把登入改成簽章 cookie。", "簽章 cookie", "請勿修改 billing 目錄。", "簽章已經完成。", "還剩金鑰輪換。"),
    ],
)
def test_chinese(task, goal, rule, reply, left):
    result = handoff(session(0, task + rule, wrote("a.py"), agent(reply + left)), session(1, "繼續", agent("好的。")))

    assert goal in section(result, "Goal")
    assert section(result, "Rules") == rule
    assert reply in section(result, "Progress")
    assert left in section(result, "Next")


def test_another_language_works_from_structure():
    lines = [
        *["Stelle den Login auf signierte Cookies um.", wrote("a.py"), agent("Das Signieren funktioniert jetzt.")],
        *["Fass das Verzeichnis billing nicht an.", agent("Verstanden, das Verzeichnis bleibt unverändert.")],
        *["Ergänze jetzt die Rotation der Schlüssel.", events.Limit],
    ]
    result = handoff(session(0, *lines))

    assert "signierte Cookies" in section(result, "Goal")
    assert "Rotation der Schlüssel" in section(result, "Next")
    assert "Fass das Verzeichnis billing nicht an." in result.text
    assert "Das Signieren funktioniert jetzt." in result.text


def test_paths_follow_a_moved_worktree():
    moved = handoff(session(0, f"Fix the import in {ROOT}/auth/a.py.", wrote("auth/a.py"), agent("Ok.")), root="/new")

    assert ROOT not in moved.text
    assert [(item.text, item.paths) for item in moved.items if item.kind == "file"] == [
        ("/new/auth/a.py", ("auth/a.py",))
    ]
