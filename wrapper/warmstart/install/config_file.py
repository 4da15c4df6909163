"""Changes one setting in the user's config.toml, and keeps its comments and layout."""

from pathlib import Path

import tomlkit

from warmstart.home import Home
from warmstart.settings import Settings
from warmstart.system import textfiles


def set_setting(home: Home, name: str, value: str) -> None:
    Settings(home)  # Raises if the file is not valid TOML.
    path = Path(home.settings_file)
    document = tomlkit.parse(textfiles.read_text(str(path)) if path.exists() else "")
    document[next((key for key in document if key.lower() == name), name)] = value
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(tomlkit.dumps(document), encoding="utf-8")
