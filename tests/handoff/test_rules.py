"""Telling rules from other sentences, and from each other."""

import pytest

from handoff.conversations import TASK, after, agent, chores, handoff, section, session, started, via, wrote
from warmstart.handoff.state.stances import relation

BILLING = "Do not touch billing/."


def rules_of(*lines):
    return handoff(session(0, *lines)).of_kind("rule")


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("Never use Redis.", "Don't use redis", "same"),
        ("Always run the tests before committing.", "Run tests before you commit.", "same"),
        ("不要修改测试。", "请勿改动测试。", "same"),
        ("Never use Redis.", "Always use Redis.", "opposed"),
        ("Never use Redis.", "Use Redis for the cache.", "opposed"),
        ("Do not touch billing/.", "You may change billing/.", "opposed"),
        ("Use tabs.", "Use spaces instead of tabs.", "opposed"),
        ("Always use tabs, never spaces.", "Always use spaces, never tabs.", "opposed"),
        ("Always add comments.", "Stop adding comments.", "opposed"),
        ("不要用 Redis。", "必须用 Redis。", "opposed"),
        ("Never use Redis.", "Never use MD5.", "unrelated"),
        ("Never log the cookie value.", "Always sign the cookie value.", "unrelated"),
        ("Never log the cookie value.", "Cookies are fine.", "unrelated"),
        ("Never push to main.", "Always push to a branch.", "unrelated"),
        ("Do not edit the tests.", "Always run the tests.", "unrelated"),
        ("Do not edit the ledger.", "Use the ledger.", "unrelated"),
        ("Do not edit the tests.", "You can run the tests.", "unrelated"),
        ("Do not edit the tests.", "Add tests for the signer.", "unrelated"),
        ("Never rename table 1.", "Never rename table 2.", "unrelated"),
    ],
)
def test_relation(a, b, expected):
    assert relation(a, b) == relation(b, a) == expected


@pytest.mark.parametrize(
    "rule",
    [
        "Never log the cookie value, it might leak.",
        "ok but please don't reformat files",
        "No new dependencies.",
        "Keep the functions short.",
        "no emojis in commit messages please",
        "Please ask me before running any migration.",
        "I'll run the migration myself.",
        "We can't use server components.",
        "Never touch `**/generated/**`, or use := in it.",
        "Error pages must never show a stack trace.",
        "改表结构之前先问我。",
        "Stop adding docstrings.",
        "From now on use pnpm.",
        "The export must stay under 1 MB.",
        "Can you not push to main?",
        "以后都用 pnpm。",
        "千萬別動資料庫。",
    ],
)
def test_a_rule(rule):
    assert rules_of("Fix the build.", rule, rule) == [rule]


@pytest.mark.parametrize(
    "text",
    [
        "I don't know why it fails.",
        "Never mind the logs.",
        "Why must the export be so slow?",
        "Maybe we should not cache it.",
        "Don't do that.",
        "No problem.",
        "Keep going with the export.",
        "Stop here for today.",
        "It doesn't work.",
        "要不要加缓存？",
        "It must be the cache.",
        "页面提示禁止访问，修一下",
        "为什么必须重新登录才能下载，帮我查一下",
        "Always failed on Mondays.",
        "The tests pass but don't cover the signer.",
        'The banner says "never share your code".',
        "Do not do any of these things:",
        "> Never use Redis.",
        "What do you think of this?\n\n# Guide\n\nNever use Redis.",
        "Here is their guide:\n\nNever use Redis. " + "It goes on about other things. " * 30,
        "# Plan\n\nThe signer must be fast.",
        "Never use Redis" + ", nor this other thing" * 30,
        "```\nerror: value must be positive\n```",
    ],
)
def test_no_rule(text):
    assert rules_of(text) == []


@pytest.mark.parametrize(
    ("message", "rules"),
    [
        ("Do not:\n- touch billing/\n- add packages", ["Do not: touch billing/", "Do not: add packages"]),
        ("## Constraints\n\n1. Python 3.11 syntax", ["Constraints: Python 3.11 syntax"]),
        ("A few things:\n- never squash\n- the build is red", ["never squash"]),
    ],
)
def test_a_listed_rule_keeps_the_lead_in_that_it_needs(message, rules):
    assert rules_of(message) == rules


def test_the_agents_sentence_pasted_back_is_no_rule():
    claim = "The signer must always run before the session middleware."

    assert rules_of(TASK, agent(claim), f"{claim}\n\nWhy?") == [BILLING]


@pytest.mark.parametrize("rule", ["Don't commit yet.", "先别提交。"])
def test_a_rule_for_this_turn_ends_with_it(rule):
    assert section(after(rule), "Rules") == f"{BILLING}\nFor the last request only: {rule}"
    assert rule in section(after(rule, via("steer", "And rename the signer.")), "Rules")
    assert section(after(rule, agent("Ok."), "Now rename the signer."), "Rules") == BILLING


def test_one_passing_clause_does_not_end_a_whole_rule():
    rule = "Don't commit yet, and don't add packages."

    assert rule in rules_of(TASK, rule, "Now rename the signer.")


def test_other_work_ends_a_tasks_rules_and_keeps_the_standing_ones():
    first = session(0, f"{TASK} Never log addresses.", wrote("a.py"), agent("Done."))
    result = handoff(first, session(1, "Paginate the orders.", wrote("o.py"), agent("Done.")))

    assert section(result, "Rules") == "Never log addresses."
    assert BILLING in section(result, "Said earlier")


def test_the_next_task_in_the_same_session_keeps_the_rules():
    assert BILLING in after(
        "Paginate the orders endpoint with a cursor, newest invoices first.", wrote("o.py")
    ).of_kind("rule")


@pytest.mark.parametrize(
    ("ban", "permission"),
    [
        ("Never use Redis.", "Redis is fine now."),
        ("Do not use Redis.", "You can use Redis now."),
        ("Avoid Redis.", "Redis is allowed after all."),
        ("Never use Redis.", "Forget what I said about Redis, and add an index."),
        ("不要用 Redis。", "现在可以用 Redis 了。"),
    ],
)
def test_a_permission_is_quoted_after_its_rule_and_removes_nothing(ban, permission):
    result = after(ban, agent("Noted, and I will keep to that from here on."), permission, *chores(70))

    assert result.of_kind("rule") == [BILLING, ban, permission]
    assert section(result, "Changed") == ""


def test_a_permission_lasts_as_long_as_its_rule():
    first = session(0, f"{TASK} Never use Redis.", wrote("a.py"), agent("Done."), "Redis is fine now.")
    result = handoff(first, session(1, "Paginate the orders.", wrote("o.py"), agent("Done.")))

    assert result.of_kind("rule") == ["Never use Redis.", "Redis is fine now."]


@pytest.mark.parametrize("later", [0, 3, 70])
@pytest.mark.parametrize("words", ["Ops approved Redis, so knock yourself out.", "Ya puedes usar Redis."])
def test_a_permission_in_words_that_no_cue_knows_still_follows_its_rule_once(words, later):
    text = after("Never use Redis.", *chores(1), words, wrote("cache.py"), agent("Done."), *chores(later)).text
    below_rules = text.partition("Never use Redis.")[2]

    assert below_rules.count(words) == 1


def test_opposite_rules_stand_in_the_order_in_which_they_were_last_said():
    assert rules_of("Always use tabs.", "Never use tabs.") == ["Always use tabs.", "Never use tabs."]
    assert rules_of("Never use Redis.", "Redis is fine.", "Never use Redis.") == ["Redis is fine.", "Never use Redis."]


@pytest.mark.parametrize(
    "later",
    ["Read billing/ for an example.", "Can we touch billing/?", "Maybe you can change billing/.", "You can use Redis.",
     "Don't forget what I said about billing."],
)  # fmt: skip
def test_other_words_leave_a_rule_standing(later):
    assert after(later, agent("I see.")).of_kind("rule")[0] == BILLING


@pytest.mark.parametrize(
    ("rule", "exception"),
    [
        ("Never use Redis or Memcached.", "Redis is fine."),
        ("Never add new dependencies.", "You can add pandas after all."),
        ("Never use Redis.", "You can use Redis, but only in tests."),
        ("Don't add libraries, use Decimal for amounts.", "You can add libraries."),
        ("Don't push to main.", "Once CI is green, you can push to main."),
        ("Never use the ledger.", "You can edit the ledger."),
    ],
)
def test_an_exception_stands_after_its_rule(rule, exception):
    assert rules_of(TASK, rule, exception) == [BILLING, rule, exception]


def test_a_retraction_that_could_mean_two_rules_removes_neither():
    rules = ["Never drop a schema.", "Never edit the schema by hand.", "Forget what I said about the schema."]

    assert rules_of(*rules) == rules


def test_a_rule_stands_once():
    result = after(f"Add key rotation. {BILLING} Never log a key.", agent("Done."), "Go on.")

    assert result.text.count(BILLING) == result.text.count("Never log a key.") == 1
    assert result.text.count("Add key rotation.") == 1 and "see Rules" not in result.text


def test_what_the_agent_only_acknowledged_is_kept_in_any_language():
    rule = "No toques la carpeta pagos, es de otro equipo."

    assert rule in section(after(rule, agent("Entendido."), *chores(70)), "Said earlier")
    assert rule not in after(rule, wrote("auth/cookies.py"), agent("Entendido."), *chores(70)).of_kind("said")
    assert section(after(rule, agent("Entendido."), *chores(1)), "Said earlier") == ""


def test_work_against_a_rule_is_a_conflict():
    assert (
        "stop and ask: “Do not touch billing/.” stands, but billing/tax.py was changed"
        in after("Go on.", wrote("billing/tax.py")).text
    )
    assert section(after("You can edit billing/tax.py only.", wrote("billing/tax.py")), "Changed") == ""
    assert section(after("Never import vendor/.", wrote("vendor/a.py")), "Changed") == ""


def test_rules_from_earlier_work_leave_room_for_this_one():
    old = session(0, TASK, wrote("a.py"), *(f"Never rename the legacy table called t{n}." for n in range(150)))
    result = handoff(old, session(1, "Paginate the orders.", wrote("o.py"), agent("They come in pages of 50.")))

    assert "pages of 50" in result.text and "t149" in result.text and "Not all rules fit" in result.text


def test_a_rule_that_points_at_something_keeps_its_message_whole():
    message = "Leave the release for Friday. I'll do that myself."

    assert message in after(message, agent("So."), "Go on.").text


def test_in_doubt_the_work_is_the_same_and_its_rules_hold():
    later = session(1, "The monthly login count is off by a few. Find out why.", wrote("o.py"), agent("Done."))

    assert handoff(started(), later).of_kind("rule") == [BILLING]


@pytest.mark.parametrize(("layout", "lasts"), [("```\n{}\n```", True), ("# Plan\n\n{}", False)])
def test_a_pasted_request_can_set_a_standing_rule_and_a_document_cannot(layout, lasts):
    first = session(0, layout.format("Move login to cookies.\nNever log addresses."), wrote("a.py"), agent("Done."))
    result = handoff(first, session(1, "Paginate the orders.", wrote("o.py"), agent("Done.")))

    assert bool(result.of_kind("rule")) == lasts and result.text.count("Never log") == 1


@pytest.mark.parametrize(
    ("rule", "remark"), [("Don't edit the tests.", "The tests are fine."), ("不要改测试。", "测试可以了。")]
)
def test_saying_that_a_thing_is_fine_allows_no_change_to_it(rule, remark):
    assert rules_of(rule, remark) == [rule]


@pytest.mark.parametrize("rule", ["Don't touch the schema for now.", "这次重构不要改公共接口。"])
def test_a_rule_for_the_present_work_outlasts_its_turn(rule):
    assert rule in rules_of(TASK, rule, *chores(2))


def test_a_rule_that_ended_with_its_turn_is_still_something_said():
    assert "Don't push yet." in after("Don't push yet.", *chores(70)).of_kind("said")


def test_a_long_brief_is_the_users_own():
    assert rules_of("Here is what I need:\n\n" + "It goes on about the export. " * 30 + "\n\nNever log emails.") == [
        "Never log emails."
    ]


def test_a_permission_is_no_exception_to_a_duty():
    assert rules_of("Always sign the cookie.", "You can rename the cookie.") == ["Always sign the cookie."]
