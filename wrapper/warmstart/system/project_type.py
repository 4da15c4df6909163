"""What kind of project a directory holds, judged by its manifests."""

import os
import re

# Manifest: the type (also the name of its rules), its title, and a pattern for the version that it asks for.
MANIFESTS = {
    "pyproject.toml": ("python", "Python", r"""requires-python\s*=\s*["']([^"'\n]{1,30})"""),
    "setup.py": ("python", "Python", r"""python_requires\s*=\s*["']([^"'\n]{1,30})"""),
    "requirements.txt": ("python", "Python", ""),
    "package.json": ("javascript", "Node.js", r'"node"\s*:\s*"([^"\n]{1,30})'),
    "tsconfig.json": ("typescript", "TypeScript", ""),
    "go.mod": ("go", "Go", r"\ngo ([\d.]{1,12})"),
    "Cargo.toml": ("rust", "Rust", r'rust-version\s*=\s*"([\d.]{1,12})'),
    "pom.xml": ("java", "Java", r"<(?:java\.version|maven\.compiler\.release)>([\d.]{1,12})"),
    "build.gradle": ("java", "Java", ""),
    "build.gradle.kts": ("kotlin", "Kotlin", ""),
    "Gemfile": ("ruby", "Ruby", r"""\nruby ["']([\d.]{1,12})"""),
    "composer.json": ("php", "PHP", r'"php"\s*:\s*"([^"\n]{1,30})'),
    "Package.swift": ("swift", "Swift", r"swift-tools-version: ?([\d.]{1,12})"),
    "mix.exs": ("elixir", "Elixir", r'elixir: "([^"\n]{1,30})'),
    "pubspec.yaml": ("dart", "Dart", ""),
    "CMakeLists.txt": ("cpp", "C/C++", ""),
}
_NAME, _VERSION = r"([\w@./-]{1,50})", r"([<>=~^v]{0,2}\d[\d.x]{0,12})"
_REQUIREMENT = rf"""(?m)(?:^|["']){_NAME}(?:\[[\w,]{{1,30}}\])? ?(?=[<>=~]){_VERSION}"""
# Where a manifest's list of dependencies starts and ends, and a pattern for each one's name and version.
DEPENDENCIES = {
    "pyproject.toml": (r"^dependencies ?= ?\[", r"\]$", _REQUIREMENT),
    "requirements.txt": (r"\A", r"\Z", _REQUIREMENT),
    "package.json": (r'"dependencies"\s*:', r"\}", rf'"{_NAME}"\s*:\s*"{_VERSION}'),
    "go.mod": (r"^require", r"^\)", rf"(?m)\s{_NAME} {_VERSION}$"),
    "Cargo.toml": (r"^\[dependencies\]", r"^\[", rf'(?m)^{_NAME} ?= ?(?:\{{ ?version ?= ?)?"{_VERSION}'),
}
MAIN_DEPENDENCIES = 4
ALL_TYPES = frozenset(kind for kind, _, _ in MANIFESTS.values())
OTHER_NAMES = {"golang": "go", "node": "javascript", "js": "javascript", "ts": "typescript", "py": "python"}


def detect(root: str) -> dict[str, str]:
    """The project's types, each with the manifest that shows it."""
    found: dict[str, str] = {}
    for manifest, (kind, _, _) in MANIFESTS.items():
        if os.path.isfile(f"{root}/{manifest}"):
            found.setdefault(kind, manifest)
    return found


def package_of(directory: str, root: str) -> str:
    """The package of a monorepo that a directory is in: the nearest folder below the root with a manifest, if any."""
    folder = directory
    while folder.startswith(f"{root.rstrip('/')}/"):
        if detect(folder):
            return os.path.relpath(folder, root)
        folder = os.path.dirname(folder)
    return ""


def describe(root: str) -> str:
    """A phrase such as "Python >=3.11 (pyproject.toml: django >=5.0)"."""
    phrases = []
    for manifest in detect(root).values():
        _, title, pattern = MANIFESTS[manifest]
        try:
            with open(f"{root}/{manifest}", encoding="utf-8", errors="replace") as file:
                text = file.read(65536)
        except OSError:
            text = ""
        match = re.search(pattern, text) if pattern else None
        # The manifest is repository text, so nothing but names and versions may pass from it.
        version = f" {match[1]}" if match and re.fullmatch(r"[\d.x*^~<>=!|, ]+", match[1]) else ""
        start, end, entry = DEPENDENCIES.get(manifest, ("(?!)", "", ""))
        listed = re.search(f"(?ms){start}(.*?)(?:{end}|\\Z)", text)
        main = [" ".join(found) for found in re.findall(entry, listed[1])[:MAIN_DEPENDENCIES]] if listed else []
        phrases.append(f"{title}{version} ({manifest}{': ' * bool(main)}{', '.join(main)})")
    return "; ".join(phrases)
