"""The one exception whose text is meant for the user."""


class WarmstartError(Exception):
    """A problem, followed by the ways forward, one a line."""

    def __init__(self, problem: str, *fixes: str) -> None:
        super().__init__("\n  ".join([problem, *fixes]))
        self.problem = problem
