"""Several people, each with a clone of one remote."""

import pytest

from support.user import User


@pytest.fixture
def people(tmp_path, installation):
    made = [User((tmp_path / name).resolve()) for name in ("ana", "ben", "cy")]
    made[0].run("git", "clone", "-q", "--bare", ".", tmp_path / "origin.git")
    for person in made:
        person.share(installation)
        person.git("config", "user.name", person.home.name)
        person.git("remote", "add", "origin", tmp_path / "origin.git")
    yield made
    for person in made:
        person.close()
