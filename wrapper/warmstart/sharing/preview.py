"""A bundle as a person reads it before it is sent or taken. Every text in the bundle is in it."""

from collections.abc import Iterable, Iterator

from warmstart.handoff.markdown.history import session_page
from warmstart.handoff.markdown.page import KINDS, Item, in_order, inline, item, line_of
from warmstart.handoff.session.record import Session
from warmstart.handoff.session.sightings import with_sightings
from warmstart.handoff.session.summary import with_summary
from warmstart.messages import count
from warmstart.sharing.bundle import Bundle, Position, SharedHandoff, SharedSession


def of_bundle(bundle: Bundle) -> str:
    parts = [f"======== {inline(bundle.about.name)}"]
    authors = set()
    for handoff in bundle.handoffs.values():
        machine = ", on another machine" if handoff.author in authors else ""
        parts += [f"# From {inline(handoff.author)}{machine}", *_handoff(handoff)]
        authors.add(handoff.author)
    if bundle.about.position:
        parts.append(_position(bundle.about.position))
    parts += [
        _session(session) for session in sorted(bundle.sessions.values(), key=lambda session: session.record.started)
    ]
    for batch in bundle.edits.values():
        for edit in batch.edits:
            by = ", ".join(filter(None, [batch.author, edit.author]))
            parts.append(inline(f"Edit by {by} ({batch.command}): {edit.action} {edit.kind}: {edit.text}"))
    return "\n\n".join(filter(None, parts))


def of_items(items: Iterable[Item]) -> str:
    lines, section = [], ""
    for shown in in_order(items):
        if shown["section"] != section:
            section = shown["section"]
            lines += ["", f"## {section}"]
        lines.append(f"- {line_of(shown)}")
    return "\n".join(lines).strip()


def _handoff(handoff: SharedHandoff) -> Iterator[str]:
    yield _position(handoff.position)
    yield of_items(item(line.kind if line.kind in KINDS else "progress", line.text) for line in handoff.lines)
    if handoff.dropped:
        yield f"For their own other machines: a checksum of {count(len(handoff.dropped), 'dropped line')}."


def _position(position: Position) -> str:
    facts = {
        "CLI": position.source and f"{position.source} ({position.cli}), {position.mode} mode",
        "Branch": position.branch,
        "Commit": position.head,
        "The work began at": position.base,
        "Uncommitted": ", ".join(position.uncommitted),
    }
    return "\n".join(f"{name}: {inline(value)}" for name, value in facts.items() if value)


def _session(shared: SharedSession) -> str:
    record = with_summary(with_sightings(shared.record, shared.seen), shared.summaries)
    return session_page(Session("", inline(f"{shared.source}, by {shared.author}"), record, inline(shared.mode)))
