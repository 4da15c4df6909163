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
    assert "contradicted: Always use print for logging." in user.agent("instincts")


def test_at_most_six_are_injected_the_newest_first(user):
    for word in ["alpha", "bravo", "charlie", "delta", "echo", "foxtrot", "golf"]:
        user.agent("remember", f"Avoid {word}.")

    assert injected(user).count("- Avoid") == 6 and "alpha" not in injected(user)


def test_a_forgotten_instinct_does_not_return_from_old_sessions(user):
    logs = [user.past("claude", f"Add part {number}. {RULE}") for number in range(2)]
    for log in logs:
        user.agent("import", log.path)
    assert "no instincts match" in user.refused("forget", "unicorn")

    user.agent("forget", user.json("instincts")[0]["id"])
    for log in logs:
        user.agent("import", log.path)

    assert user.json("instincts") == [] and RULE not in injected(user)
