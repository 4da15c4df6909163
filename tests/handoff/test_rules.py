"""Telling rules from other sentences, and from each other."""

import pytest

from handoff.conversations import record
from warmstart.handoff.compare import relation
from warmstart.handoff.state.rules import standing_rules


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
        "No emojis.",
        "Stop adding docstrings.",
        "From now on use pnpm.",
        "The export must stay under 1 MB.",
        "Can you not push to main?",
        "以后都用 pnpm。",
        "千萬別動資料庫。",
    ],
)
def test_a_rule(rule):
    assert standing_rules(record("Fix the build.", rule, rule)) == [rule]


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
        "```\nerror: value must be positive\n```",
    ],
)
def test_no_rule(text):
    assert standing_rules(record(text)) == []


@pytest.mark.parametrize(
    ("message", "rules"),
    [
        ("Do not:\n- touch billing/\n- add packages", ["Do not: touch billing/", "Do not: add packages"]),
        ("## Constraints\n\n1. Python 3.11 syntax", ["Constraints: Python 3.11 syntax"]),
        ("A few things:\n- never squash\n- the build is red", ["never squash"]),
    ],
)
def test_a_listed_rule_keeps_the_lead_in_that_it_needs(message, rules):
    assert standing_rules(record(message)) == rules
