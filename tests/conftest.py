import pytest

from support.user import User


@pytest.fixture(scope="session")
def installation(tmp_path_factory):
    return User(tmp_path_factory.mktemp("installed").resolve()).set_up().data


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
