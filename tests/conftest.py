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
def user(newcomer, installation):
    """A user with an empty store."""
    return newcomer.share(installation)
