import pytest

from support.user import TASK

HOUR, DAY = 3600, 86400
ORDERS = "Paginate the orders endpoint."


def test_each_branch_has_its_own_workstream_named_after_it(user):
    user.work("claude")
    user.git("switch", "-qc", "feature/order-pages")
    user.commit()

    assert "billing" not in user.work("codex", ORDERS).briefing
    assert [row["name"] for row in user.json("list")] == ["order-pages", "move-login-signed-cookies"]
    user.git("switch", "-q", "main")
    briefing = user.peek("codex").briefing
    assert "billing" in briefing and "Paginate" not in briefing.partition("# Handoff")[2]


@pytest.mark.parametrize(("idle", "inherits"), [(HOUR, True), (3 * HOUR, False)])
def test_a_new_branch_inherits_what_just_ended_on_its_commit(user, idle, inherits):
    user.seed("auth")
    user.turn_clock(idle)
    user.git("switch", "-qc", "cookies")

    assert ("billing" in user.peek("codex").briefing) == inherits


def test_a_branch_made_during_the_session_gets_the_work(user):
    user.start("claude").say(TASK).order("run", "git switch -qc cookies && git commit -q --allow-empty -m x").quit()

    assert user.json("list")[0]["branch"] == "cookies"
    assert "HEAD has moved" not in user.peek("codex").briefing


def test_a_moved_head_is_pointed_out(user):
    user.seed("auth")
    before = user.git("rev-parse", "--short=7", "HEAD")
    user.commit()
    user.git("pack-refs", "--all")

    assert (
        f"HEAD has moved from {before} to {user.git('rev-parse', '--short=7', 'HEAD')}"
        in user.json("show")["changed"][0]
    )


def test_a_worktree_shares_the_project_and_gets_its_own_paths(user):
    user.work("agent --new auth claude", edit="cookies.py")
    user.git("worktree", "add", "-q", "--detach", user.home / "tree")

    briefing = user.peek("agent --resume auth codex", cwd=user.home / "tree").briefing

    assert f"In {user.home}/tree, on no branch" in briefing and f"{user.project}/" not in briefing
    assert f"ran in {user.project}, and left uncommitted changes there" in briefing


def test_a_moved_repository_keeps_its_handoff_and_its_edits(user):
    user.work("claude", edit="cookies.py")
    user.agent("note", "next", f"Read {user.project}/plan.md first.")
    moved = user.project.rename(user.home / "elsewhere")

    briefing = user.peek("codex", cwd=moved).briefing

    assert f"{moved}/cookies.py" in briefing and f"{moved}/plan.md" in briefing and f"{user.project}/" not in briefing
    assert user.json("show", cwd=moved)["version"] == 2


def test_outside_git_the_real_path_is_the_project(user):
    first, second, link = user.home / "my_app", user.home / "my-app", user.home / "link"
    first.mkdir()
    second.mkdir()
    link.symlink_to(first)
    user.work("claude", cwd=first)

    assert "billing" in user.peek("codex", cwd=link).briefing
    assert "billing" not in user.peek("codex", cwd=second).briefing
    assert [path.name for path in first.iterdir()] == ["work.py"]


def test_codex_is_briefed_for_the_directory_that_it_is_told_to_use(user):
    user.seed("auth")
    (user.project / "src").mkdir()

    assert "billing" in user.peek(f"codex -C {user.project}/src", cwd=user.home).briefing


def test_stale_work_starts_fresh_and_is_listed(user):
    user.seed("auth")
    user.turn_clock(8 * DAY)

    session = user.work("codex", ORDERS)

    assert "billing" not in session.briefing and "starting fresh, dev mode. Recent: auth" in session.screen
    assert len(user.json("list")) == 2


def test_a_session_without_a_message_records_nothing(user):
    user.peek("agent --new auth claude")

    assert user.json("list") == []


@pytest.mark.parametrize(("command", "counts"), [("codex", False), ("agent --resume auth codex", True)])
def test_a_quick_question_is_an_aside_unless_the_workstream_was_chosen(user, command, counts):
    user.seed("auth")

    user.work(command, "Explain the rate limiter in the gateway.", "It is a token bucket.", edit=None)

    assert ("rate limiter" in user.json("show")["goal"][0]) == counts
    assert "token bucket" in user.agent("search", "bucket")


def test_two_terminals_join_one_workstream_and_the_second_is_told(user):
    first = user.start("claude")
    early = user.start("codex")
    first.say(TASK, edit="a.py")
    late = user.start("codex")
    early.say("Never use MD5.", edit="b.py")

    for session in (early, late, first):
        session.quit()

    assert "another terminal" in early.screen and "another terminal" not in first.screen
    assert "billing" in late.briefing and "Another session (Claude Code, Codex)" in late.briefing
    assert [row["sessions"] for row in user.json("list")] == [2]


def test_review_checks_claims_and_its_findings_reach_dev_without_taking_the_goal(user):
    base = user.git("rev-parse", "HEAD")[:12]
    user.work("claude", TASK, "Signing works and all tests pass.")
    finding = "High: `verify()` in cookies.py compares signatures with ==, which is a timing bug."

    review = user.work("codex-review", "Review the cookie change for security problems.", finding, edit=None)

    assert "Claim to check: Signing works" in review.briefing and f"{base}..HEAD" in review.briefing
    dev = user.peek("claude").briefing
    assert "compares signatures with ==" in dev and "Claim to check" not in dev
    assert user.json("show")["goal"][0] == "Move login to signed cookies."


def test_state_file_is_opt_in_ignored_by_git_and_importable(user):
    user.seed("auth")
    assert not (user.project / ".agent-handoff").exists()

    user.agent("note", "next", "Rotate the keys.", WARMSTART_STATE_FILE="on")

    state = user.project / ".agent-handoff/state.md"
    assert user.git("status", "--porcelain") == ""
    other = user.repository("other")
    user.write(other / ".agent-handoff/state.md", state.read_text())
    assert "Rotate" not in user.peek("codex", cwd=other).briefing
    user.agent("import", "-y", ".agent-handoff/state.md", cwd=other)
    assert "Rotate the keys." in user.peek("codex", cwd=other).briefing
    user.agent("rm", "auth", "--yes")
    assert not state.exists()


def test_the_state_folder_is_never_followed_out_of_the_project(user):
    (user.home / "outside").mkdir()
    (user.project / ".agent-handoff").symlink_to(user.home / "outside")

    user.agent("note", "next", "Rotate the keys.", WARMSTART_STATE_FILE="on")

    assert not list((user.home / "outside").iterdir())


@pytest.mark.parametrize("by_agent", [True, False])
def test_git_init_keeps_the_work_done_before_it(user, by_agent):
    folder = user.home / "new"
    folder.mkdir()
    init = "git init -q -b main && git commit -q --allow-empty -m Start"
    user.start("claude", cwd=folder).say(TASK).order("run", init if by_agent else "true").quit()
    user.agent("show", cwd=folder)
    user.run("sh", "-c", init, cwd=folder)

    assert "billing" in user.peek("codex", cwd=folder).briefing
    assert "billing" in user.peek("codex", cwd=folder.rename(user.home / "moved")).briefing


def test_resuming_on_another_branch_tells_both_user_and_agent(user):
    user.seed("auth")
    user.git("switch", "-qc", "other")
    user.commit()

    session = user.peek("agent --resume auth")

    assert "It was last on main." in session.screen and "Another branch is checked out now" in session.briefing
