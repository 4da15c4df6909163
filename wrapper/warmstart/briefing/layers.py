"""The instruction files that a folder offers, be it the user's own or a repository."""

import os

from warmstart.system import project_type, textfiles

SOUL, AGENTS, RULES, WORKING_CONTEXT, INSTINCTS = "SOUL", "AGENTS", "rules", "WORKING-CONTEXT", "instincts"
ORDER = (SOUL, AGENTS, RULES, WORKING_CONTEXT)


def offered(folder: str, root: str, is_repository: bool) -> dict[str, list[str]]:
    """Paths by layer. A repository's AGENTS.md is left to the CLIs, which load it themselves."""
    names = textfiles.entries(folder)
    single = (SOUL, WORKING_CONTEXT, INSTINCTS if is_repository else AGENTS)
    found = {layer: [path] for layer in single if os.path.isfile(path := names.get(f"{layer.lower()}.md", ""))}
    if RULES in names:
        found[RULES] = _rules(names[RULES], {*project_type.detect(root), "common"})
    return found


def _rules(folder: str, types: set[str]) -> list[str]:
    """`rules/*.md` and `rules/common/` always; `rules/TYPE.md` and `rules/TYPE/` in a project of that type."""
    if "javascript" in types or "typescript" in types:
        types |= {"javascript", "typescript"}  # Rules for one are commonly written for both.
    general: list[str] = []
    specific: list[str] = []
    for name, path in textfiles.entries(folder).items():
        stem = name.removesuffix(".md")
        kind = project_type.OTHER_NAMES.get(stem, stem)
        if kind in types:
            (general if kind == "common" else specific).extend(textfiles.entries(path).values() or [path])
        elif kind not in project_type.ALL_TYPES:
            general.append(path)
    return [path for path in general + specific if _is_rule(path)]


def _is_rule(path: str) -> bool:
    name = os.path.basename(path).lower()
    return name.endswith(".md") and name != "readme.md" and not name.startswith(".") and os.path.isfile(path)
