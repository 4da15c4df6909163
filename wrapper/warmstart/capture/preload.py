"""Goes through a capture's slow parts while the user works, and keeps nothing but warm caches."""

import importlib
from collections.abc import Iterator

from warmstart import adapters
from warmstart.adapters import transcripts
from warmstart.adapters.hooks import hook_of
from warmstart.adapters.locating import locator
from warmstart.handoff.events import Command, Event, Prompt, Reply
from warmstart.handoff.markdown.render import Frame, lines_of, render
from warmstart.handoff.session.record import Record, Session
from warmstart.handoff.session.recording import extend
from warmstart.handoff.state.fold import fold
from warmstart.text import lexicon
from warmstart.text.patterns import compile_each
from warmstart.text.sentences import pattern

SAMPLE: list[Event] = [Prompt(1, "- Add a test. Never skip it."), Command(2, "make test", 0), Reply(3, "It passes.")]


def preload(cli: str) -> Iterator[object]:
    """In short steps, so that the caller can break off for a hook or an exit."""
    yield importlib.import_module("warmstart.capture.intake")
    yield hook_of(cli)
    for name in adapters.names():  # Telling whose log a file is takes the other CLIs' code too.
        transcripts.load_reader(name)
        yield locator(name)
    yield from map(pattern, [*lexicon.CUES, *lexicon.VERB_SENSES])
    yield from compile_each()
    frame = Frame("", 1, "/")
    yield render(lines_of(fold([Session("", "", extend(Record(), SAMPLE))]), [], frame), frame)
