"""A mode is a Markdown file in a `contexts` folder: the repository's if trusted, else the user's, else ours."""

import os
from typing import Any

from warmstart.briefing.trust import Trust
from warmstart.handoff.markdown import page
from warmstart.handoff.session.record import DEFAULT_MODE
from warmstart.home import PACKAGE, Home
from warmstart.system import textfiles
from warmstart.text.suggestions import unknown

DEFAULT = DEFAULT_MODE
REVIEW = "review"


def files_in(folder: str) -> dict[str, str]:
    found = textfiles.entries(f"{folder}/contexts").items()
    names = {name.removesuffix(".md"): path for name, path in found if name.endswith(".md") and name[0] not in ".-"}
    return {name: path for name, path in names.items() if name != "readme" and os.path.isfile(path)}


def personal(home: Home) -> dict[str, str]:
    return files_in(PACKAGE) | files_in(home.config)


def handoff_text(handoff: dict[str, Any], mode: str, base: str) -> str:
    """A review gets the author's conclusions as claims to check, and the changes since the commit `base`."""
    if mode != REVIEW or "title" not in handoff:
        return str(handoff["text"])
    scope = [page.item("next", f"Review {base[:12]}..HEAD and the uncommitted changes.")] if base else []
    reviewed: Any = {**handoff, "items": [*scope, *handoff["items"]]}
    return page.write(reviewed, review=True)


class Modes:
    def __init__(self, home: Home, root: str, trust: Trust) -> None:
        self.trust, self.in_repository = trust, files_in(root)
        self.approved = {name: path for name, path in self.in_repository.items() if trust.text_of(path) is not None}
        self.paths = personal(home) | self.approved

    def checked(self, name: str) -> str:
        if (mode := name.lower()) not in self.paths:
            error = unknown("mode", name, sorted(self.paths))
            if mode in self.in_repository:
                error = type(error)(f"{self.in_repository[mode]} is not trusted", "Read it, then run: agent trust")
            raise error
        return mode

    def text_of(self, mode: str) -> str:
        if mode in self.approved:
            return self.trust.text_of(self.approved[mode]) or ""
        return textfiles.read_text(self.paths[mode])
