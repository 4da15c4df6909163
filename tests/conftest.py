import coverage
import pytest

from support.user import HERE, User


@pytest.fixture(scope="session")
def installation(tmp_path_factory):
    data = User(tmp_path_factory.mktemp("installed").resolve()).set_up().data
    if coverage.Coverage.current():
        start = 'exec "$warmstart_python" -I -S'
        for script in (*data.glob("bin/[a-z]*"), *data.glob("integrations/*/hook.sh")):
            script.write_text(script.read_text().replace(start, f"{start} '{HERE}/traced_boot.py'"))
    return data


@pytest.fixture
def newcomer(tmp_path):
    """A user who has not run setup."""
    user = User(tmp_path.resolve())
    yield user
    user.close()


@pytest.fixture
def user(newcomer, installation, request):
    """A user with an empty store, whose sessions run below the PTY unless the test is marked `on_terminal`."""
    newcomer.is_below_pty = not request.node.get_closest_marker("on_terminal")
    return newcomer.share(installation)
