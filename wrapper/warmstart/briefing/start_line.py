"""The line that tells the user what a session is given."""

from typing import Any

from warmstart.messages import count, quoted, shell_word
from warmstart.store.project import Project, project_above
from warmstart.store.workstream import Workstream

OTHERS_LISTED = 4


def start_line(project: Project, workstream: Workstream, handoff: dict[str, Any], mode: str, when: str) -> str:
    """`when` is the handoff's age."""
    about = f"{when}, from {handoff['source']}, {count(handoff['tokens'], 'token')}"
    sentences = [f"{workstream.name} v{handoff['version']} ({about}), {mode} mode."]
    if workstream.goal:
        sentences.append(f"Goal: {quoted(workstream.goal)}")
    return " ".join(sentences + surroundings(project, workstream))


def surroundings(project: Project, workstream: Workstream | None) -> list[str]:
    sentences = []
    if workstream and workstream.branch and project.checkout.label not in workstream.branches:
        sentences.append(f"It was last on {workstream.branch}.")
    others = [card.name for card in project.recent.cards if not workstream or card.id != workstream.id]
    if others:
        lead = "Also here" if workstream else "Recent"
        sentences.append(f"{lead}: {', '.join(others[:OTHERS_LISTED])} (`agent --resume`).")
    if above := project_above(project):
        card = above.recent.cards[0]
        root = shell_word(above.checkout.root)
        sentences.append(f"A folder above has {card.name}: {quoted(card.goal)} To go on with that, start in {root}")
    return sentences
