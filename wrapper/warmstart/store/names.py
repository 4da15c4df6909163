"""Workstream names: checking, finding and making them up."""

import unicodedata
from itertools import count

from warmstart import adapters
from warmstart.errors import UsageError
from warmstart.messages import shell_word
from warmstart.store import workstreams
from warmstart.store.project import Project
from warmstart.store.workstream import Workstream
from warmstart.text.suggestions import nearest

MAX_LENGTH = 64
TRUNK_BRANCHES = ("main", "master", "trunk", "develop", "dev")
FILLER = """
    a also an and are be can could do for from help i in into is it its let lets like me my need now of on our plan
    please s should so that the this to us want we with would you
""".split()


def comparable(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def checked(name: str) -> str:
    if name.casefold() in adapters.names() and not adapters.load(name.casefold()).is_optional:
        raise UsageError(f'"{name}" is the name of a CLI', f"Try another, such as {name}-work.")
    if not 0 < len(name) <= MAX_LENGTH or name[0] in "-." or not all(map(_is_allowed, name)):
        raise UsageError(
            f'"{name[:80]}" cannot name a workstream',
            f"Use up to {MAX_LENGTH} letters or digits of any script, and - _ . as in {_slug(name) or 'api-v2'}",
        )
    return unicodedata.normalize("NFC", name)


def _is_allowed(character: str) -> bool:
    # Some scripts need the two joiners.
    return character in "-_.\u200c\u200d" or unicodedata.category(character)[0] in "LMN"


def lookup(known: list[Workstream], name: str) -> Workstream | None:
    return next((workstream for workstream in known if comparable(workstream.name) == comparable(name)), None)


def find(project: Project, name: str) -> Workstream:
    return find_among(workstreams.load_all(project.folder), project, name)


def find_among(known: list[Workstream], project: Project, name: str) -> Workstream:
    if found := lookup(known, name):
        return found
    names = [workstream.name for workstream in known]
    fixes = []
    holders = [other for other in names if comparable(name) in comparable(other)]
    if match := nearest(name, holders or names) or min(holders, key=len, default=None):
        fixes.append(f"Continue the closest match:  agent --resume {shell_word(match)}")
    fixes.append(f"Start a new workstream:      agent --new {_slug(name) or 'NAME'}")
    if names:
        fixes.append(f"Workstreams here:            {', '.join(names[:12])}{', …' if len(names) > 12 else ''}")
    raise UsageError(f'no workstream named "{name[:80]}" in {project.checkout.root}', *fixes)


def ensure_free(project: Project, name: str, but: str = "") -> None:
    ensure_free_among([other for other in workstreams.load_all(project.folder) if other.id != but], name)


def ensure_free_among(known: list[Workstream], name: str) -> None:
    if holder := lookup(known, name):
        raise UsageError(
            f'a workstream named "{holder.name}" exists already',
            f"Continue it:  agent --resume {shell_word(holder.name)}",
            "Or choose another name.",
        )


def if_usable(project: Project, name: str) -> str:
    """The name, or nothing if it is not allowed or is taken."""
    try:
        ensure_free(project, checked(name))
    except UsageError:
        return ""
    return name


def invent(project_folder: str, workstream_id: str, branch: str, subject: str) -> str:
    """From the branch if that is this work's own, else from `subject`: a title or the goal."""
    known = workstreams.load_all(project_folder)
    taken = {comparable(workstream.name) for workstream in known} | set(adapters.names())
    is_shared = any(branch in other.branches for other in known if other.id != workstream_id)
    ideas = []
    if not is_shared and branch not in TRUNK_BRANCHES and not branch.startswith("("):
        ideas.append(_slug(branch.rpartition("/")[2]))
    ideas = [*filter(None, [*ideas, _slug(subject, FILLER)])] or ["work"]
    numbered = (f"{ideas[-1]}-{number}" for number in count(2))
    return next(name for names in (ideas, numbered) for name in names if comparable(name) not in taken)


def _slug(text: str, skip: list[str] | None = None) -> str:
    spaced = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text[:200].lower())
    words = [word for word in spaced.split() if word not in (skip or ())]
    slug, width = "", 0
    for character in "-".join(words[:4] if skip else words):
        width += 1 + (unicodedata.east_asian_width(character) == "W")
        if width > 32:
            return slug.rpartition("-")[0] or slug
        slug += character
    return slug
