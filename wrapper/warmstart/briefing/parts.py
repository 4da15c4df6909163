"""The parts of a briefing that hold for any work: the layers, the mode, the invitation to notes and the instincts."""

import os

from msgspec import Struct

from warmstart import adapters
from warmstart.briefing import layers, modes, this_project
from warmstart.briefing.modes import Modes
from warmstart.briefing.trust import Trust
from warmstart.errors import WarmstartError, describe
from warmstart.handoff import markers
from warmstart.handoff.markdown.page import inline
from warmstart.home import PACKAGE
from warmstart.launcher.spec import Spec
from warmstart.store.project import Project
from warmstart.system import textfiles

NOTES = (
    "Another session may take over at any moment, and will see the last exchange, git and the commands run, but little "
    "else. So when a turn settles something that it could not see there, end your reply with a line "
    f"`{markers.NOTE_PREFIX} KIND: one self-contained sentence`. KIND is goal (the task changed), rule (how the user "
    "wants this task done), decided (a choice, and why), failed (what does not work, and why), next (promised or left "
    "undone), or drop (the user ended a rule, or a note no longer holds). When the user's message states a preference "
    "or convention that outlasts this task, always add one with KIND remember (for all projects: remember everywhere), "
    "in their own words and language. Most replies need none."
)


class Part(Struct, frozen=True):
    kind: str
    source: str
    """A path, or else where the text came from."""
    text: str
    is_own: bool = False
    """It is a file that the user wrote or approved."""


class StandingParts:
    """In the order in which they are read. `warnings` says what was skipped, a line each."""

    def __init__(self, project: Project, spec: Spec, mode: str, is_at_home: bool = True) -> None:
        """Away from home, nothing is taken from the project."""
        self.project = project
        self._is_at_home = is_at_home
        self.trust = Trust(project)
        available = Modes(project.home, project.checkout.root, self.trust)
        self.found: list[Part] = []
        self.warnings: list[str] = []
        self._untrusted: list[str] = []
        root = project.checkout.root
        own = layers.offered(project.home.config, root, is_repository=False)
        theirs = {}
        if is_at_home and root != os.path.realpath(project.home.config):
            theirs = layers.offered(root, root, is_repository=True)
        for layer in layers.ORDER:
            for path in own.get(layer, []):
                self._add(layer, path, self._read(path, is_own=True))
            for path in theirs.get(layer, []):
                self._add(layer, path, self._read(path, is_own=False))
            if layer == layers.AGENTS and is_at_home:
                self._point_to_other_instructions(spec)
        if is_at_home or mode not in available.in_repository:
            self._add_context(available, mode)
        if project.settings.notes:
            self._add("notes", "built in", NOTES)
        self._add_instincts(theirs.get(layers.INSTINCTS, []))
        if self._untrusted:
            names = [os.path.relpath(path, root) for path in self._untrusted]
            listed = ", ".join(names[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else "")
            self.warnings.append(f"skipped {listed}: not trusted. To load repository text, run: agent trust")

    def _add(self, kind: str, source: str, text: str) -> None:
        if text.strip():
            is_own = kind in layers.ORDER or (kind == "context" and not source.startswith(f"{PACKAGE}/"))
            self.found.append(Part(kind, source, text.strip(), is_own))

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

    def _point_to_other_instructions(self, spec: Spec) -> None:
        root = self.project.checkout.root
        if any(os.path.exists(f"{root}/{name}") for name in spec.instruction_files):
            return
        if path := next(filter(os.path.isfile, adapters.instruction_files(root)), None):
            self._add("notes", path, f"This project's instructions for coding agents are in {inline(path)}. Read it.")

    def _add_context(self, available: Modes, mode: str) -> None:
        if mode in available.in_repository and mode not in available.approved:
            self._untrusted.append(available.in_repository[mode])
        if mode not in available.paths:  # Its file has gone since the launch.
            return
        try:
            self._add("context", available.paths[mode], available.text_of(mode))
        except (OSError, WarmstartError) as error:
            self.warnings.append(f"skipped the {mode} context: {describe(error)}")

    def _add_instincts(self, repository_files: list[str]) -> None:
        texts = []
        for path in repository_files:
            lines = self._read(path, is_own=False).splitlines()
            texts += [line[2:].strip() for line in lines if line.startswith(("- ", "* "))]
        self._add(layers.INSTINCTS, "agent instincts", this_project.section(self.project, texts, self._is_at_home))


def repository_files(project: Project) -> list[str]:
    """All that `agent trust` covers."""
    root = project.checkout.root
    offered = layers.offered(root, root, is_repository=True)
    return [*(path for paths in offered.values() for path in paths), *modes.files_in(root).values()]
