"""By which ways a launch's briefing reaches its CLI: system text, a first message, a hook, or a path to read."""

from __future__ import annotations

from warmstart.store import hook_history

TYPE_CHECKING = False
if TYPE_CHECKING:
    from warmstart.adapters.contract import Adapter, Invocation
    from warmstart.launch.request import Request
    from warmstart.store.project import Project


class Delivery:
    def __init__(
        self, project: Project, adapter: Adapter, request: Request, invocation: Invocation, has_handoff: bool
    ) -> None:
        inject = project.settings.inject
        is_private = adapter.briefs_by_hook and inject in ("auto", "file")
        hook = hook_history.OFF
        if is_private and inject == "auto" and adapter.takes_hook(request.args, project.home.integration(adapter.name)):
            hook = hook_history.state(project.home, adapter)

        self.by_hook = hook != hook_history.OFF
        """The hook gives the briefing, if it runs. The other ways then only stand in for it."""
        self.as_path = is_private or (inject == "file" and not adapter.reads_own_files_only)
        """The system text or the message holds only the path of the briefing."""
        self.by_system = invocation.takes_system and not (is_private and adapter.has_own_instructions(request.args))
        """Ours would replace the user's own instructions, and joining them would show theirs in `ps`."""

        if not invocation.takes_message or hook == hook_history.WORKS:
            self.by_message = False
        elif invocation.resumes:
            has_other_way = adapter.has_hook or adapter.briefs_resumed
            self.by_message = has_handoff and not has_other_way and not request.is_bare
        else:
            is_wanted = inject == "message" or not self.by_system
            self.by_message = is_wanted and (invocation.has_prompt or invocation.needs_prompt)

        # Where a resumed session ignores new system text, a handoff there would surface stale after a compaction.
        self.with_handoff = self.by_message or not invocation.resumes or adapter.briefs_resumed
