"""Goes through a capture's slow parts while the user works, and keeps nothing but warm caches."""

import importlib

from warmstart import adapters
from warmstart.handoff.events import Command, Event, Prompt, Reply
from warmstart.handoff.markdown.render import Frame, render
from warmstart.handoff.session.record import Record
from warmstart.handoff.session.recording import extend
from warmstart.handoff.state.fold import Session, fold
from warmstart.store import sessions, workstreams
from warmstart.store.launches import Launch
from warmstart.store.project import Project

SAMPLE: list[Event] = [Prompt(1, "Add a test. Never skip it."), Command(2, "make test", 0), Reply(3, "It passes.")]


def preload(project: Project, launch: Launch) -> None:
    for module in ("warmstart.capture.intake", "warmstart.store.retention"):
        importlib.import_module(module)
    adapters.part(launch.header["cli"], "reader")
    earlier = [Session("", "", extend(Record(), SAMPLE))]
    if workstream := workstreams.load(project.folder, launch.workstream):
        stored = {key: sessions.load(workstream, key) for key in sessions.keys(workstream)}
        earlier += [session.for_fold(key) for key, session in stored.items() if session]
    render(fold(earlier), Frame("", 1, "/"))
