"""Gathers a briefing's parts, in the order in which they are read."""

from __future__ import annotations

import os

from warmstart import adapters
from warmstart.briefing import layers, modes
from warmstart.errors import WarmstartError, describe
from warmstart.handoff import markers
from warmstart.handoff.markdown.page import inline
from warmstart.store import instinct
from warmstart.system import textfiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from warmstart.adapters.contract import Adapter
    from warmstart.briefing.modes import Modes
    from warmstart.store.project import Project

NOTES = (
    "Another session may take over at any moment, and will see the last exchange, git and the commands run, but little "
    "else. So when a turn settles something that it could not see there, end your reply with a line "
    f"`{markers.NOTE_PREFIX} KIND: one self-contained sentence`. KIND is goal (the task changed), rule (how the user "
    "wants you to work from now on), decided (a choice, and why), failed (an approach or check that does not work, and "
    "why), next (promised or left undone), or drop (an earlier note no longer holds). Most replies need none."
)


class Part:
    """`source` is a path, or says where else the text came from."""

    def __init__(self, kind: str, source: str, text: str) -> None:
        self.kind, self.source, self.text = kind, source, text.strip()


class Parts:
    """All but the handoff. `warnings` says what was skipped, a line each."""

    def __init__(self, project: Project, adapter: Adapter, available: Modes, mode: str) -> None:
        self.project, self.trust = project, available.trust
        self.found: list[Part] = []
        self.warnings: list[str] = []
        self._untrusted: list[str] = []
        root = project.checkout.root
        own = layers.offered(project.home.config, root, is_repository=False)
        theirs = {} if root == os.path.realpath(project.home.config) else layers.offered(root, root, is_repository=True)
        for layer in layers.ORDER:
            for path in own.get(layer, []):
                self._add(layer, path, self._read(path, is_own=True))
            for path in theirs.get(layer, []):
                self._add(layer, path, self._read(path, is_own=False))
            if layer == layers.AGENTS:
                self._point_to_other_instructions(adapter)
        self._add_context(available, mode)
        self._add_instincts(theirs.get(layers.INSTINCTS, []))
        if project.settings.notes:
            self._add("notes", "built in", NOTES)
        if self._untrusted:
            names = [os.path.relpath(path, root) for path in self._untrusted]
            listed = ", ".join(names[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else "")
            self.warnings.append(f"skipped {listed}: not trusted. To load repository text, run: agent trust")

    def _add(self, kind: str, source: str, text: str) -> None:
        if text.strip():
            self.found.append(Part(kind, source, text))

    def _read(self, path: str, is_own: bool) -> str:
        try:
            text = textfiles.read_text(path) if is_own else self.trust.text_of(path)
        except (OSError, WarmstartError) as error:
            self.warnings.append(f"skipped a file: {describe(error)}")
            return ""
        if text is None and os.path.basename(path).upper().startswith(layers.WORKING_CONTEXT):
            return f"The project keeps working notes in {inline(path)}. The user has not approved them as instructions."
        if text is None:
            self._untrusted.append(path)
        return text or ""

    def _point_to_other_instructions(self, adapter: Adapter) -> None:
        root = self.project.checkout.root
        if not any(os.path.exists(f"{root}/{name}") for name in adapter.instruction_files):
            others = (
                f"{root}/{name}" for name in adapters.declared_by_all("instruction_files", self.project.home.cache)
            )
            if path := next(filter(os.path.isfile, others), None):
                pointer = f"This project's instructions for coding agents are in {inline(path)}. Read it."
                self._add(layers.AGENTS, path, pointer)

    def _add_context(self, available: Modes, mode: str) -> None:
        if mode in available.in_repository and mode not in available.approved:
            self._untrusted.append(available.in_repository[mode])
        try:
            self._add("context", available.paths[mode], available.text_of(mode))
        except (OSError, WarmstartError) as error:
            self.warnings.append(f"skipped the {mode} context: {describe(error)}")

    def _add_instincts(self, repository_files: list[str]) -> None:
        known = instinct.load_global(self.project.home.data) + self.project.prepared.instincts
        texts = [chosen["text"] for chosen in instinct.injected(known)]
        for path in repository_files:
            lines = self._read(path, is_own=False).splitlines()
            texts += [line[2:].strip() for line in lines if line.startswith(("- ", "* "))]
        if texts:
            bullets = "".join(f"\n- {text}" for text in texts[: instinct.MOST_INJECTED])
            heading = "# The user's standing preferences\nThe handoff's rules and today's requests override these."
            self._add(layers.INSTINCTS, "agent instincts", heading + bullets)


def repository_files(project: Project) -> list[str]:
    """All that `agent trust` covers."""
    root = project.checkout.root
    offered = layers.offered(root, root, is_repository=True)
    return [*(path for paths in offered.values() for path in paths), *modes.files_in(root).values()]
