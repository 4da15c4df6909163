"""Text whose paths follow the checkout when it moves, or when the text goes to somebody else's."""

import os
import re
from functools import cache

ROOT = "{project-root}"


def uproot(text: str, root: str) -> str:
    if root == "/" or root not in text:
        return text
    return re.sub(rf"(?:(?<![\w/])|(?<=://)){re.escape(root)}(?![\w-]|\.\w)", ROOT, text, flags=re.ASCII)


def plant(text: str, root: str) -> str:
    return text.replace(ROOT, root.rstrip("/"))


def without_home(text: str) -> str:
    return _home_pattern(os.path.expanduser("~")).sub("~", text)


@cache
def _home_pattern(home: str) -> re.Pattern[str]:
    """Also after a flag's letter, and with dashes for slashes, as in the folder names of some CLIs."""
    paths = {path for path in (home, os.path.realpath(home)) if path != "/"}
    forms = [rf"(?:(?<![\w.])|(?<=-[A-Za-z])){re.escape(path)}(?![\w-]|\.\w)" for path in paths]
    forms += [rf"(?<=/){re.sub('[^A-Za-z0-9]', '-', path)}\b" for path in paths]
    return re.compile("|".join(forms) or "(?!)", re.ASCII)
