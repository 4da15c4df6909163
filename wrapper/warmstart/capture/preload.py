"""Goes through a capture's slow parts while the user works, and keeps nothing but warm caches."""

import importlib

from warmstart.adapters import transcripts
from warmstart.handoff.events import Command, Event, Prompt, Reply
from warmstart.handoff.markdown.render import Frame, lines_of, render
from warmstart.handoff.session.record import Record, Session
from warmstart.handoff.session.recording import extend
from warmstart.handoff.state.fold import fold
from warmstart.text import lexicon
from warmstart.text.sentences import pattern

SAMPLE: list[Event] = [Prompt(1, "- Add a test. Never skip it."), Command(2, "make test", 0), Reply(3, "It passes.")]


def preload(cli: str) -> None:
    importlib.import_module("warmstart.capture.intake")
    importlib.import_module("warmstart.capture.upkeep")
    transcripts.load_reader(cli)
    for cue in lexicon.CUES:
        pattern(cue)
    frame = Frame("", 1, "/")
    render(lines_of(fold([Session("", "", extend(Record(), SAMPLE))]), [], frame), frame)
