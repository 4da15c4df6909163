"""Decides all that a launch will do. `--dry-run` shows the same plan, so nothing is written here."""

import time
from typing import Any

from msgspec import Struct

from warmstart import adapters
from warmstart.briefing import choice, modes
from warmstart.briefing.assemble import Briefing, wrapped
from warmstart.briefing.choice import Choice
from warmstart.briefing.delivery import Delivery, delivery_for
from warmstart.briefing.making import Occasion, make_briefing, open_elsewhere
from warmstart.briefing.order import Order
from warmstart.briefing.parts import Part
from warmstart.briefing.start_line import start_line, surroundings
from warmstart.briefing.trust import Trust
from warmstart.handoff import markers
from warmstart.handoff.markdown.page import inline
from warmstart.launcher import files, journal
from warmstart.messages import inert, shell_word
from warmstart.store import handoffs, names, sessions
from warmstart.store.launches import Header
from warmstart.store.workstream import session_key
from warmstart.system.git import Inquiry

RENEWAL_PATIENCE = 2.0
GIT_PATIENCE = 0.15
# Linux takes 128 KiB in one argument.
LONGEST_ARGUMENT = 100_000
READY = f"{markers.WAIT_PREFIX} Say in one line that you are ready. Then wait for me."
POINTER = "Before your first reply, read {} and follow it."
UNLESS_HOOKED = (
    "If this conversation has no other warmstart-briefing, read {} before your first reply, follow it, and check "
    "`git status`."
)


class Plan(Struct, frozen=True, kw_only=True):
    """What `launcher/start.py` carries out."""

    placeholder: str
    """It stands for the launch's id, with "-age" for the handoff's age, and with "-args" for the arguments."""
    handoff_at: float
    project_folder: str
    files_folder: str
    git_dir: str
    header: Header
    system: str
    message: str
    with_hook: bool
    files: dict[str, str]
    line: str
    warnings: list[str]
    is_quiet: bool
    on_limit: str
    passes_through: bool = False


class Planner:
    def __init__(self, chosen: Choice, order: Order, behind: str = "", is_hurried: bool = True) -> None:
        """`behind` says why the store may be behind. In a hurry, a large repository is not asked for its status."""
        self.project = project = chosen.project
        self.workstream = workstream = chosen.workstream
        self.order = order
        self.spec = adapters.load(order.cli)
        self.id = files.new_id()
        available = modes.Modes(project.home, project.checkout.root, Trust(project))
        self.mode, warning = choice.mode_for(order, project.settings.mode, workstream, available)
        self.delivery: Delivery = delivery_for(project, order, bool(workstream and workstream.version))
        last = handoffs.read_current(workstream) if workstream else None
        is_hurried = is_hurried or not self.delivery.by_hook
        self.git = Inquiry(project.checkout, last.get("git") if last else None, is_hurried).snapshot(GIT_PATIENCE)
        occasion = Occasion(
            launch_id=self.id,
            cli=order.cli,
            mode=self.mode,
            workstream=workstream,
            git=self.git,
            deadline=time.monotonic() + RENEWAL_PATIENCE,
            is_chosen=order.is_deliberate,
            with_work=self.delivery.with_work and order.new is None,
            is_renewed=self.delivery.with_hook or order.kind != "session" or not self.delivery.with_work,
            is_behind=bool(behind),
            is_in_one_hook=self.delivery.by_hook and self.spec.is_system_public,
        )
        self.briefing: Briefing = make_briefing(project, occasion)
        self.warnings = [*project.settings.problems, *filter(None, [behind, warning]), *self.briefing.warnings]
        self._files_folder = order.files_folder or project.folder
        self._files: dict[str, str] = {}
        self._in_layers_hook: list[str] = []

    def plan(self) -> Plan:
        project = self.project
        system, message, lasting = self._texts()
        handoff = self.briefing.handoff
        shift = project.recent.clock_shift(time.time())
        return Plan(
            placeholder=self.id,
            handoff_at=handoff["at"] - shift if handoff else 0.0,
            project_folder=project.folder,
            files_folder=self._files_folder,
            git_dir=project.checkout.git_dir,
            header=self._header(shift, lasting),
            system=system,
            message=message,
            with_hook=self.delivery.with_hook,
            files=self._files,
            line=inert(project.home.as_installed(self._line())),
            warnings=self.warnings,
            is_quiet=project.settings.quiet,
            on_limit=project.settings.on_limit,
        )

    def _texts(self) -> tuple[str, str, list[Part]]:
        """The system text, the first message, and the parts that each later conversation has too."""
        delivery = self.delivery
        greeting = self._greeting()
        if delivery.by_hook and not self.spec.is_system_public:
            in_system, in_second_hook = self._beside_the_hook()
            if in_second_hook:
                self._in_layers_hook = [part.kind for part in in_second_hook]
                self._file(f"{self.id}-layers", "")  # Without it, that hook does not even start Python.
            return wrapped(self.id, in_system) if in_system else "", greeting, in_system + in_second_hook
        text = self.briefing.text
        is_argument = self.spec.is_system_public or delivery.by_message
        is_too_long = is_argument and len(text.encode(errors="replace")) > LONGEST_ARGUMENT
        if delivery.as_path or is_too_long:
            pointer = UNLESS_HOOKED if delivery.by_hook else POINTER
            path = inline(self._file(f"{self.id}-full", text))
            text = wrapped(self.id, [Part("notes", "", pointer.format(path))])
        if delivery.by_message:
            greeting = greeting or (READY if self.order.needs_prompt else "")
            return wrapped(self.id, []) if delivery.by_system else "", f"{text}\n{greeting}".strip(), []
        lasts = delivery.by_system and not delivery.by_hook and self.spec.hook != "replaces"
        return text if delivery.by_system else "", greeting, self.briefing.parts if lasts else []

    def _beside_the_hook(self) -> tuple[list[Part], list[Part]]:
        """The parts for the system prompt, and those for the second hook. The first hook gives the rest."""
        is_mode_chosen = bool(self.order.mode or self.project.settings.mode)
        in_system = [part for part in self.briefing.parts if part.kind == "context" and is_mode_chosen]
        own = [part for part in self.briefing.parts if part.is_own and part not in in_system]
        if len(wrapped(self.id, own)) > self.spec.hook_limit:
            return [part for part in self.briefing.parts if part in own or part in in_system], []
        return in_system, own

    def _file(self, name: str, text: str) -> str:
        path = journal.briefing_path(self._files_folder, name)
        self._files[path] = text
        return path

    def _greeting(self) -> str:
        """The user's own prompt replaces it."""
        order = self.order
        if not self.briefing.handoff or order.has_prompt or not order.takes_message:
            return ""
        if order.go:
            return markers.GO
        shakes_hands = order.resume is not None and self.project.settings.handshake
        return markers.WAIT if shakes_hands and order.needs_prompt else ""

    def _header(self, shift: float, lasting: list[Part]) -> Header:
        order = self.order
        checkout = self.project.checkout
        handoff: dict[str, Any] = self.briefing.handoff or {}
        own_workstream = files.new_id() if order.new is not None else ""
        return Header(
            cli=order.cli,
            at=0.0,
            shift=shift,
            directory=order.directory,
            root=checkout.root,
            branch=checkout.label,
            head=checkout.head,
            mode=self.mode,
            deliberate=order.is_deliberate,
            workstream=self.workstream.id if self.workstream else own_workstream,
            name=names.checked(order.new) if order.new else "",
            logs=order.logs,
            forced=not self.project.settings.is_on_in(*checkout.places),
            version=handoff.get("version", 0),
            resumes=order.resumes,
            session=order.session,
            is_interactive=order.kind == "session",
            by_hook=self.delivery.by_hook,
            lasting_parts=[part.kind for part in lasting],
            in_layers_hook=self._in_layers_hook,
            way=self.delivery.way,
        )

    def _line(self) -> str:
        workstream = self.workstream
        handoff = self.briefing.handoff
        if workstream and handoff and self.delivery.with_work:
            sentences = [start_line(self.project, workstream, handoff, self.mode, f"{self.id}-age")]
        else:
            subject = "resuming a session" if handoff else f"starting {self.order.new or 'fresh'}"
            sentences = [f"{subject}, {self.mode} mode.", *surroundings(self.project, workstream)]
        if not choice.starts_apart(self.order) and open_elsewhere(self.project, workstream, self.id):
            sentences.append("It is also running in another terminal; `agent --new` keeps them apart.")
        if workstream and self._resumes_behind():
            command = f"agent --resume {shell_word(workstream.name)} {self.order.cli} {self.id}-args"
            if not self.order.takes_message:
                command += " SESSION_ID"
            sentences.append(f"It will not see the newer work in {workstream.name}. For that, run: {command}")
        return " ".join(sentences)

    def _resumes_behind(self) -> bool:
        workstream = self.workstream
        if not workstream or not self.briefing.handoff or self.delivery.with_work:
            return False
        if self.spec.hook == "adds" or self.delivery.by_hook:
            return False
        if self.order.session:
            return sessions.has_news_for(workstream, session_key(self.order.cli, self.order.session))
        return workstream.cli != self.order.cli or workstream.edited >= workstream.active
