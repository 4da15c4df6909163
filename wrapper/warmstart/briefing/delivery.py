"""By which ways a launch's briefing reaches its CLI: system text, a first message, a hook, or a path to read."""

from msgspec import Struct

from warmstart import adapters
from warmstart.briefing.order import Order
from warmstart.store import hook_history
from warmstart.store.project import Project


class Delivery(Struct, frozen=True):
    with_hook: bool
    """The hook is added, so it reports the sessions, and briefs the one after a clear."""
    by_hook: bool
    """The hook gives the briefing, if it runs."""
    is_hook_known: bool
    """It has been seen to work, so no other way need be up to date."""
    as_path: bool
    """The system text or the message holds only the path of the briefing."""
    by_system: bool
    by_message: bool
    with_work: bool
    """False where a resumed session ignores new system text, and a handoff there would surface stale later."""

    @property
    def way(self) -> str:
        """In words for a person. Empty if there is none."""
        if self.by_hook:
            return "by its hook"
        if not (self.by_message or self.by_system):
            return ""
        place = "in the first message" if self.by_message else "in its instructions"
        return f"by a path {place}" if self.as_path else place


def delivery_for(project: Project, order: Order, has_handoff: bool) -> Delivery:
    spec = adapters.load(order.cli)
    inject = project.settings.inject
    hook = hook_history.OFF
    if order.takes_hook:
        hook = hook_history.state_in(project.home, spec, order.logs, order.hook_approval)
    is_hook_known = inject == "auto" and hook == hook_history.WORKS
    needs_approval = spec.hook == "adds_if_approved"
    if spec.is_system_public:
        # The other way gives only a path, so the hook is relied on before it is known to work.
        by_hook = inject == "auto" and hook != hook_history.OFF
    else:
        fits = not spec.hook_limit or project.settings.cap < spec.hook_limit
        by_hook = spec.hook == "adds" and is_hook_known and fits and order.kind == "session"
    with_hook = by_hook if needs_approval else order.takes_hook
    is_hook_known = is_hook_known and by_hook
    is_private = spec.is_system_public and inject in ("auto", "file")
    # Ours would replace the user's own instructions, and joining them would show theirs in `ps`.
    by_system = order.takes_system and not (is_private and order.has_own_instructions)
    if not order.takes_message or is_hook_known:
        by_message = False
    elif order.resumes:
        has_other_way = spec.hook == "adds" or spec.briefs_resumed
        by_message = has_handoff and not has_other_way and not order.is_bare
    else:
        is_wanted = inject == "message" or not by_system
        by_message = is_wanted and (order.has_prompt or order.needs_prompt)
    return Delivery(
        with_hook=with_hook,
        by_hook=by_hook,
        is_hook_known=is_hook_known,
        as_path=is_private or (inject == "file" and not spec.reads_own_files_only),
        by_system=by_system,
        by_message=by_message,
        with_work=by_message or not order.resumes or spec.briefs_resumed,
    )
