"""Marks the hits that quote a dropped rule, which an agent would otherwise take for one in force."""

from msgspec.structs import replace

from warmstart.handoff.markdown.page import KINDS
from warmstart.handoff.state.edits import Edit, last_of_each_line
from warmstart.recall.hits import Hit
from warmstart.store import edits
from warmstart.text.sentences import sentences
from warmstart.text.terms import plain


def marked(hits: list[Hit]) -> list[Hit]:
    one_of_each = {hit.workstream.id: hit for hit in hits}
    drops = {key: _drops_of_rules(edits.load(hit.workstream, hit.root)) for key, hit in one_of_each.items()}
    return [_marked(hit, drops[hit.workstream.id]) for hit in hits]


def _drops_of_rules(standing: list[Edit]) -> list[Edit]:
    """Only the user's own, since another person's drop leaves their rules alone."""
    last = last_of_each_line([edit for edit in standing if not edit.author])
    return [edit for edit in last if edit.action == "drop" and KINDS.get(edit.kind, ("", ""))[0] == "Rules"]


def _marked(hit: Hit, drops: list[Edit]) -> Hit:
    if not (gone := {plain(sentence) for drop in drops if drop.at >= hit.at for sentence in sentences(drop.text)}):
        return hit
    said = {plain(sentence) for sentence in sentences(hit.text)}
    if said.isdisjoint(gone):
        return hit
    return replace(hit, dropped="all" if said <= gone else "part")
