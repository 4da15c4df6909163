import json
import shutil
import time

import pytest

from support.user import TASK, User
from warmstart.system.checkout import checkout_of

ORDERS = "Paginate the orders endpoint."
DAY = 86400


def shell(user, script, **options):
    return user.run("sh", "-ec", script, **options)


def test_a_new_worktree_starts_other_work_and_finds_it_again(user):
    user.work("claude")

    assert "billing" not in user.work("claude -w a", ORDERS).briefing

    assert "Paginate" not in user.agent("show") and "Paginate" in user.peek("claude -w a").briefing
    assert [row["branch"] for row in user.json("list")] == ["a", "main"]


@pytest.mark.parametrize("seen_midway", [False, True])
def test_work_below_the_launch_folder_goes_to_its_repository(user, seen_midway):
    api, web, above = user.repository("code/api"), user.repository("code/web"), user.home / "code"
    running = user.start("claude", cwd=above).say("Have a look around these services.")
    if seen_midway:
        user.agent("show", cwd=above)
    running.say(ORDERS, edit="api/orders.py").quit()

    assert user.json("list", cwd=above) == [] and "Paginate" not in user.peek("codex", cwd=web).briefing
    assert "changed orders.py" in user.peek("codex", cwd=api).briefing
    assert "Paginate" in user.work("codex", edit="web/login.py", cwd=above).briefing
    assert [[row["sessions"] for row in user.json("list", cwd=cwd)] for cwd in (api, web)] == [[1], [1]]
    assert "billing" in user.peek("codex", cwd=above).briefing


def test_a_submodule_gets_only_the_work_that_stayed_inside_it(user):
    user.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", user.repository("lib"), "lib")
    user.start("claude").say(TASK, edit="lib/a.py").say("Use it here.", edit="b.py").quit()
    user.start("claude").say("Go to the library.").order("cd", "lib").say(ORDERS, edit="c.py").quit()

    outer, inner = (user.peek("codex", cwd=cwd).briefing for cwd in (user.project, user.project / "lib"))

    assert "billing" in outer and "Paginate" not in outer and "Paginate" in inner and "billing" not in inner


def test_a_repository_that_is_turned_off_gets_nothing_from_above(user):
    user.repository("code/api")
    user.write(user.data / "config.toml", '[projects."~/code/api"]\nenabled = false\n')
    user.work("claude", edit="api/a.py", cwd=user.home / "code")

    assert user.json("list", "--all", cwd=user.home / "code") == []


@pytest.mark.parametrize("is_stored", [True, False])
def test_a_session_resumed_from_another_project_stays_with_its_own(user, is_stored):
    log, other = user.past("claude", at=time.time() - 60), user.repository("other")
    if is_stored:
        user.agent("import", log.path)
    user.work("codex", ORDERS, cwd=other)

    resumed = user.start(f"claude --resume {log.session}", cwd=other).say("Never use MD5.").quit()

    assert "Paginate" not in str(resumed.seen["hooks"]) + resumed.briefing
    assert "MD5" not in user.agent("show", cwd=other)
    assert user.json("show")["rules"] == ["Do not touch billing/.", "Never use MD5."]


@pytest.mark.parametrize("detour", ["rebase main", "rebase --apply main", "bisect start HEAD HEAD~2"])
def test_a_rebase_or_a_bisect_keeps_its_branch(user, detour):
    commit = "echo $n >a; git add a; git commit -qm $n"
    shell(user, f"n=0; {commit}; git switch -qc cookies HEAD~; for n in 1 2 3; do {commit}; done; git {detour} || true")

    assert (
        user.git("rev-parse", "--abbrev-ref", "HEAD") == "HEAD" and checkout_of(str(user.project)).branch == "cookies"
    )


@pytest.mark.parametrize("was_shared", [False, True])
def test_a_copy_is_another_project(user, was_shared):
    user.seed("auth")
    copy = shutil.copytree(user.project, user.home / "copy")
    if was_shared:  # Store format 1 took both for one project, and noted only the last.
        user.stored("project.json")[0].write_text(json.dumps({"format": 1, "root": str(copy)}))
        assert "billing" in user.peek("codex").briefing

    assert "billing" not in user.work("claude", ORDERS, cwd=copy).briefing

    assert "billing" in user.agent("show") and "Paginate" not in user.agent("show")
    assert "Paginate" in user.agent("show", cwd=copy.rename(user.home / "moved"))


def test_an_ignored_folder_is_another_project_unless_it_has_tracked_files(user):
    shell(user, "mkdir scratch kept; echo '*' >.gitignore; touch kept/a; git add -f kept/a")
    user.seed("auth")

    given = [user.peek("codex", cwd=user.project / name).briefing for name in ("scratch", "kept")]

    assert ["billing" in briefing for briefing in given] == [False, True]


def test_git_dir_names_the_project_and_the_branch(user):
    user.seed("auth")
    (user.project / ".git").rename(user.home / "bare.git")

    assert "branch main" in user.peek("codex", GIT_DIR=str(user.home / "bare.git")).briefing


def test_a_tag_named_like_the_branch_under_reftable(user):
    if user.run("git", "init", "-q", "-b", "main", "--ref-format=reftable", "new", status=None).returncode:
        pytest.skip("this git has no reftable")
    shell(user, "git commit -q --allow-empty -m Start; git tag main", cwd=user.project / "new")

    assert checkout_of(str(user.project / "new")).branch == "main"


def test_jujutsus_workspaces_share_the_project(user):
    user.write(user.project / ".jj/repo/store/git_target", "../../../.git")
    user.write(user.home / "second/.jj/repo", "../../shop/.jj/repo")
    user.seed("auth")

    assert [row["name"] for row in user.json("list", cwd=user.home / "second")] == ["auth"]
    assert checkout_of(str(user.home / "second")).label == "(detached in second)"


def test_worktrees_named_like_their_repository_are_told_apart(user):
    for name in ("a", "b"):
        user.git("worktree", "add", "-q", "--detach", user.home / name / "shop")

    assert [checkout_of(f"{user.home}/{name}/shop").label for name in "ab"] == [
        "(detached in a/shop)",
        "(detached in b/shop)",
    ]


def test_an_import_keeps_its_date_and_is_not_pruned_for_it(user):
    user.seed("auth")
    log = user.past("claude", ORDERS, cwd=user.repository("other"), at=time.time() - 200 * DAY)

    said = user.run("agent", "import", log.path).stderr

    assert "not this project" in said and "--resume" in said and "199 days ago" in user.agent("list", "--finished")
    assert "billing" in user.peek("codex").briefing


def test_an_import_leaves_out_scripts_and_copies(user):
    kept = user.past("claude")
    script = user.past("claude", "Summarise the diff.").path
    user.write(user.home / script, (user.home / script).read_text().replace('"version"', '"entrypoint":"sdk-cli","v"'))
    script = user.past("codex", "Summarise the log.").path
    user.write(user.home / script, (user.home / script).read_text().replace('"source": "cli"', '"source": "exec"'))
    user.past("codex", reply="Done.\n<EXTERNAL SESSION IMPORTED>")
    continued = user.past("codex", reply="Done.\n<EXTERNAL SESSION IMPORTED>").turn(ORDERS).close()

    assert [row["session"] for row in user.json("import")] == [kept.session, continued.session]


def test_an_editors_terminal_is_an_ordinary_one(user):
    user.seed("auth")

    assert "billing" in user.peek("claude", CLAUDECODE="1").briefing


def test_a_data_folder_with_a_space_is_named_without_one(tmp_path):
    user = User(tmp_path)
    user.data = tmp_path / "Application Support"
    user.env |= {"WARMSTART_HOME": str(user.data), "PATH": f"{user.data}/bin:{user.env['PATH']}"}
    user.set_up().seed("auth")

    session = user.peek("claude")

    user.close()
    assert "billing" in session.briefing and " " not in session.seen["args"][1]


def test_other_work_in_the_folder_above_stays_out_of_the_repository_whose_handoff_it_was_lent(user):
    api, above = user.repository("code/api"), user.home / "code"
    user.work("claude", edit="api/login.py", cwd=above)

    user.start("claude", cwd=above).say("Rename the Falcon pricing tier.").say("List each plan.").say(
        "Sort them."
    ).quit()

    assert "Falcon" not in user.agent("show", cwd=api) and "Falcon" in user.agent("show", cwd=above)


def test_a_new_repository_at_an_old_path_is_another_project(user):
    (folder := user.home / "app").mkdir()
    user.work("claude", cwd=folder)
    shell(user, "git init -q -b main", cwd=folder)
    user.peek("claude", cwd=folder)
    moved = folder.rename(user.home / "app-old")

    assert "billing" not in user.peek("codex", cwd=user.repository("app")).briefing
    assert "billing" in user.peek("codex", cwd=moved).briefing


def test_outside_git_a_launch_in_a_subfolder_points_to_the_work_above(user):
    (below := user.home / "notes/drafts").mkdir(parents=True)
    (apart := user.home / "other").mkdir()
    user.work("claude", cwd=user.home)
    user.work("claude", "Add a CSV download.", cwd=below.parent)

    screen = user.peek("codex", cwd=below).screen

    assert "CSV download" in screen and f"start in {below.parent}" in screen
    assert "above" not in user.peek("codex", cwd=apart).screen


@pytest.mark.parametrize("is_move_seen", [True, False])
def test_a_copy_of_a_moved_repository_does_not_take_its_work(user, is_move_seen):
    user.work("claude")
    moved = user.project.rename(user.home / "moved")
    if is_move_seen:
        user.agent("status", cwd=moved)
    user.run("cp", "-Rp", moved, copy := user.home / "copy", cwd=user.home)

    in_copy = user.peek("claude", cwd=copy).briefing

    assert "billing" in user.peek("claude", cwd=moved).briefing
    assert not (is_move_seen and "billing" in in_copy) and "billing" not in user.peek("claude", cwd=copy).briefing
