import gc
import os
import time

import click

from warmstart import adapters
from warmstart.adapters.transcripts import Reading, identify
from warmstart.cli import output, scope
from warmstart.errors import UsageError
from warmstart.handoff.markdown.fields import sections_of
from warmstart.handoff.markdown.page import write
from warmstart.handoff.markdown.render import Frame, lines_of, render
from warmstart.handoff.session.abridging import abridged
from warmstart.handoff.session.record import Record, Session
from warmstart.handoff.session.recording import extend
from warmstart.handoff.state.fold import fold
from warmstart.messages import count, inert
from warmstart.settings import RANGES, Settings
from warmstart.text.redactor import Redactor
from warmstart.text.tokens import estimate


@click.command()
@click.argument("transcript", type=click.Path(readable=False))
@click.option("--budget", type=click.IntRange(*RANGES["budget"]), metavar="TOKENS", help="Instead of the setting.")
@output.json_option
def extract(transcript: str, budget: int | None, as_json: bool) -> None:
    """Print one transcript's handoff. Needs no setup, and stores nothing."""
    gc.disable()  # Reading makes millions of objects and no cycles.
    found = identify(transcript)
    scope.ensure_transcript_in_reach(found)
    settings = Settings(scope.home(), found.cwd)
    if settings.problems:
        raise UsageError(*settings.problems)
    reading = Reading(found)
    redactor = Redactor()
    record = extend(Record(), abridged(reading, redactor), redactor=redactor)
    if reading.cursor.damaged:
        output.note(f"Skipped {count(reading.cursor.damaged, 'damaged line')}.")
    if record.is_empty:
        output.note(f"{found.path} has no message from a user, so there is nothing to hand off.")
    session = Session(found.session, adapters.load(found.cli).title, record)
    frame = Frame(
        name=inert(os.path.basename(found.path).partition(".")[0]),
        version=1,
        root=record.root,
        source=session.source,
        at=record.ended,
        budget=budget or settings.budget,
        cap=settings.cap,
        utc_offset=time.localtime(record.ended).tm_gmtoff,
        branch=record.branch,
        history=inert(found.path),
    )
    text = "" if record.is_empty else write(render(lines_of(fold([session]), [], frame), frame))
    if as_json:
        about = {"cli": found.cli, "session": found.session, "damaged_lines": reading.cursor.damaged}
        output.as_json({**about, "tokens": estimate(text), **sections_of(text), "text": text})
    elif text:
        output.markdown(text)
    gc.freeze()  # Python would otherwise search all those objects for cycles as it exits.
