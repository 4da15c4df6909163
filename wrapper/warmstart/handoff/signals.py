"""What can be measured about a sentence: how it is put, where it stands, and what became of it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from math import log1p

from warmstart.handoff.agreements import is_pick
from warmstart.handoff.statements import Statement
from warmstart.handoff.timeline import Exchange
from warmstart.text import terms as words

COMMIT = re.compile(r"(?<![\w/-])(?=[a-f]{0,11}\d)(?=\d{0,11}[a-f])[0-9a-f]{7,12}(?![\w/-])")
_NAME = re.compile(r"`|[a-z][A-Z]|\w_\w|\s--\w")
_PATH = re.compile(r"\w/\w|\w\.[a-z]{2,4}\b")
_REFERENCE = re.compile(r"#\d{2}|/(?:pull|issues)/\d")
_UNDOINGS = 60
_OBJECT_WORDS = 6
_NOTHING: frozenset[str] = frozenset()


class Conversation:
    """The whole conversation, indexed so that a sentence can be measured against it."""

    def __init__(self, timeline: Sequence[Exchange], statements: Sequence[Statement]) -> None:
        self._turns = sorted({said.turn for said in statements})
        self._age = {turn: len(self._turns) - 1 - number for number, turn in enumerate(self._turns)}
        self._worked = {turn for turn in self._turns if timeline[turn].worked}
        self._last_worked = max(self._worked, default=-1)
        changed = {turn: {step.text for step in timeline[turn].steps("changed")} for turn in self._worked}
        self._reworked = {turn for turn, paths in changed.items() if paths & changed.get(turn + 1, _NOTHING)}
        self._last_reply = max((said.turn for said in statements if said.source == "conclusion"), default=-1)
        self._used_in: dict[str, list[int]] = defaultdict(list)
        self._asked: dict[int, frozenset[str]] = {}
        self._answered: dict[int, frozenset[str]] = {}
        self._offered: set[int] = set()
        self._picked_from = {turn - 1 for turn in self._turns if is_pick(timeline[turn].turn.text)} - self._worked
        self._reaction: dict[int, frozenset[str]] = {}
        for said in statements:
            if said.source not in ("narration", "agreement"):
                self._index(said)
        self._reports = [said for said in statements if said.source == "conclusion" and said.turn in self._worked]
        self._undone = [(said.turn, terms) for said in statements for terms in _undone_by(said)][-_UNDOINGS:]

    def _index(self, said: Statement) -> None:
        for term in said.terms:
            if self._used_in[term][-1:] != [said.turn]:
                self._used_in[term].append(said.turn)
        side = self._asked if said.by_user else self._answered
        if not said.pasted:
            side[said.turn] = side.get(said.turn, _NOTHING) | said.terms
        if said.source == "conclusion" and (said.sentence.asks or said.has("offer")):
            self._offered.add(said.turn)
        if said.by_user and said.position == 0:
            # "No" to an offer declines it, and says nothing of the work before it.
            declines = {"objection"} if said.turn - 1 in self._offered else set()
            self._reaction[said.turn - 1] = said.sentence.cues - declines

    def is_accepted(self, said: Statement) -> bool:
        return bool(self._reaction.get(said.turn, _NOTHING) & {"assent", "choice"}) and not self.is_disputed(said)

    def is_disputed(self, said: Statement) -> bool:
        return bool(self._reaction.get(said.turn, _NOTHING) & {"objection", "complaint"})

    def is_refuted(self, said: Statement) -> bool:
        """Whether the user came back with the very thing that it speaks of."""
        complains = "complaint" in self._reaction.get(said.turn, _NOTHING)
        return complains and not said.terms.isdisjoint(self._asked.get(said.turn + 1, _NOTHING))

    def is_option(self, said: Statement) -> bool:
        """Whether it is on a list from which the user then picked. The pick has a line of its own."""
        return (
            said.source == "conclusion"
            and (said.sentence.listed or said.has("proposal"))
            and said.turn in self._picked_from
        )

    def is_in_last_reply(self, said: Statement) -> bool:
        return said.turn == self._last_reply

    def is_in_last_work(self, said: Statement) -> bool:
        return said.source == "conclusion" and said.turn == self._last_worked

    def is_revisited(self, said: Statement) -> bool:
        """Whether later work reports on the same thing. After any later work, a failure may be mended."""
        shared = 0 if said.has("complaint") else min(max(2, 0.3 * len(said.terms)), len(said.terms) / 2)
        return any(later.turn > said.turn and len(said.terms & later.terms) >= shared for later in self._reports)

    def is_undone(self, said: Statement) -> bool:
        return any(turn > said.turn and words.overlap(terms, said.terms) > 0.6 for turn, terms in self._undone)

    def signals(self, said: Statement) -> dict[str, float]:
        text, turn, size = said.text, said.turn, len(said.terms)
        used = [turns for term in said.terms if (turns := self._used_in.get(term))]
        other_side = (self._answered if said.by_user else self._asked).get(turn, _NOTHING)
        signals: dict[str, float] = {
            "age": log1p(self._age[turn]),
            "last_reply": self.is_in_last_reply(said),
            "last_work": turn == self._last_worked,
            "worked": turn in self._worked,
            "repeated": said.repeated,
            "pasted": said.pasted,
            "narration_step": said.source == "narration",
            "agreement": said.source == "agreement",
            "reworked": turn in self._reworked,
            "depth": log1p(said.position),
            "crowd": log1p(said.among),
            "size": log1p(min(size, 16)),
            "asks": said.sentence.asks,
            "name": bool(_NAME.search(text)),
            "path": bool(_PATH.search(text)),
            "reference": bool(_REFERENCE.search(text)),
            "commit": bool(COMMIT.search(text)),
            "central": sum(log1p(len(turns) - 1) for turns in used) / (size + 2) / log1p(len(self._turns)),
            "introduces": sum(turns[0] == turn and len(turns) > 1 for turns in used) / (size + 2),
            "echo": len(said.terms & other_side) / (size + 2),
            "taken_up": len(said.terms & self._asked.get(turn + 1, _NOTHING)) / (size + 2),
            "accepted": self.is_accepted(said),
            "disputed": self.is_disputed(said),
            "undone": said.by_user and self.is_undone(said),
        }
        signals.update(dict.fromkeys(said.sentence.cues, 1.0))
        return signals


def _undone_by(said: Statement) -> Iterator[frozenset[str]]:
    """The things that a sentence says were removed or replaced: what follows the cue, or else what leads up to it."""
    if not said.has("undo", "contrast") or said.has("proposal", "hedge", "question", "ban") or said.pasted:
        return
    tokens = words.tokens(said.text)
    for start, end, names in words.phrases(tokens):
        if "undo" in names or "contrast" in names:
            is_passive = tokens[start - 1 : start] in (["is"], ["are"], ["was"], ["were"], ["been"])
            near = (
                tokens[max(0, start - _OBJECT_WORDS) : start][::-1] if is_passive else tokens[end : end + _OBJECT_WORDS]
            )
            terms = words.terms(list(takewhile(lambda token: token not in (words.BREAK, "with", "from"), near)))
            if len(terms) > 1:
                yield terms
