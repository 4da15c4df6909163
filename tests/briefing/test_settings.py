import pytest

from warmstart.errors import WarmstartError
from warmstart.home import Home
from warmstart.settings import Settings


@pytest.fixture
def settings(tmp_path, monkeypatch):
    monkeypatch.setenv("WARMSTART_HOME", str(tmp_path))

    def load(text, root="/srv/shop"):
        (tmp_path / "config.toml").write_bytes(text.encode() if isinstance(text, str) else text)
        return Settings(Home("", ""), root)

    return load


def test_variable_beats_project_table_beats_file(settings, monkeypatch):
    text = 'budget = 500\ncap = 3000\nquiet = true\n[projects."/srv"]\nbudget = 600\ncap = 4000\n'
    monkeypatch.setenv("WARMSTART_CAP", "5000")

    inside, outside = settings(text), settings(text, "/srvx")

    assert (inside.budget, inside.cap, inside.quiet, outside.budget) == (600, 5000, True, 500)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_a_file_as_people_save_it_reads_like_a_clean_one(settings, encoding):
    loaded = settings(
        'Budget = "900"\r\nstate-file = "ON"\r\nretention = "off"\r\ninject = "File"\r\n'.encode(encoding)
    )

    assert (loaded.budget, loaded.state_file, loaded.retention, loaded.inject, loaded.problems) == (
        900,
        True,
        0,
        "file",
        [],
    )


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("budgte = 1", 'line 2: no setting named "budgte"; did you mean "budget"?'),
        ("budget = 5", 'line 2: budget is "5", but must be a whole number from 200 to 20000'),
        ("quiet = 'perhaps'", "must be true or false"),
        ("inject = 'sytem'", "one of auto, system, message, file"),
        ("retention = true", "a whole number"),
    ],
)
def test_a_bad_value_is_named_with_its_line_and_keeps_the_default(settings, line, problem):
    loaded = settings(f"# mine\n{line}\n")

    assert problem in loaded.problems[0] and (loaded.budget, loaded.retention) == (1500, 0)


def test_broken_toml_names_the_line(settings):
    with pytest.raises(WarmstartError, match="line 2"):
        settings("budget = 900\nmode = review\n")


def test_a_changed_file_is_read_again(settings):
    assert (settings("budget = 900").budget, settings("budget = 800").budget) == (900, 800)
