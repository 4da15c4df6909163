"""Text whose paths follow the checkout when it moves, or when the text goes to somebody else's."""

import re

ROOT = "{project-root}"


def uproot(text: str, root: str, mark: str = ROOT) -> str:
    if root == "/" or root not in text:
        return text
    return re.sub(rf"(?:(?<![\w/])|(?<=://)){re.escape(root)}(?![\w-]|\.\w)", mark, text, flags=re.ASCII)


def plant(text: str, root: str) -> str:
    return text.replace(ROOT, root.rstrip("/"))
