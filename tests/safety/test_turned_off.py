import pytest

from support.user import TASK


def configure(user, text):
    user.write(user.data / "config.toml", text)


def is_stored(user):
    user.agent("list", "--all", status=None)
    return "signed cookies" in user.all_stored()


@pytest.fixture
def client(user):
    configure(user, '[projects."~/shop/client"]\nenabled = false\n')
    (user.project / "client/deep").mkdir(parents=True)
    return user.project / "client"


@pytest.mark.on_terminal
def test_a_subfolder_gets_nothing_and_stores_nothing(user, client):
    user.work("claude", "Paginate the orders endpoint.")
    (user.home / "link").symlink_to(client)

    for session in (user.work("claude", cwd=user.home / "link/deep"), user.work(f"codex -C {client}")):
        assert session.briefing == ""
    assert not is_stored(user) and "Paginate" in user.agent("show")


@pytest.mark.parametrize("table", ["~/shop", "~/shop/client"])
@pytest.mark.on_terminal
def test_a_worktree_is_off_where_its_project_is(user, table):
    configure(user, f'[projects."~"]\nenabled = true\n[projects."{table}"]\nenabled = false\n')
    user.git("worktree", "add", "-q", "../other")
    (user.home / "other/client").mkdir()

    assert user.work("claude", cwd=user.home / "other/client").briefing == "" and not is_stored(user)


def test_a_session_that_edits_there_from_elsewhere_is_not_stored(user, client):
    line = user.exit_line("claude", lambda session: session.say(TASK, edit="client/a.py"))

    assert f"{client}, where warmstart is turned off" in line and not is_stored(user)


def test_import_obeys_too(user, client):
    log = user.past("claude", cwd=client)

    assert "turned off" in user.refused("import", log.path, status=1)
    assert "turned off" in user.refused("import", "--yes", status=1, cwd=client)
    assert user.json("import") == [] and not is_stored(user)


def test_turning_it_off_during_a_session_counts(user):
    session = user.start("claude").say(TASK)
    configure(user, "enabled = false\n")
    session.quit()

    assert not is_stored(user)


@pytest.mark.parametrize("others", ["enabled = false", '[projects."~"]\nenabled = false'])
def test_one_project_can_be_on_and_its_agent_can_write_notes_elsewhere(user, others):
    configure(user, f'{others}\n[projects."~/shop"]\nenabled = true\n')
    user.work("claude", edit=str(user.home / "memory.md"))

    assert is_stored(user)


def test_a_variable_counts_for_its_own_launch_only(user, client):
    user.start("claude", cwd=client, WARMSTART_ENABLED="true").say(TASK).kill_everything()

    assert is_stored(user)


@pytest.mark.on_terminal
def test_a_mistyped_value_means_off(user):
    configure(user, 'enabled = "flase"\n')

    assert user.work("claude").briefing == ""
